"""A SearXNG instance, which gathers the snippets of general search engines."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from ..settings import Settings
from .protocol import Snippet, UnsupportedError
from .text_index import TextSource
from .web_api import Busy, WebApi, quoted, without_html

_LIMITER = (
    "SearXNG's limiter allows 4 JSON requests an hour. On an instance of your own, add your address to "
    "pass_ip in limiter.toml, or set server.limiter to false."
)
_REMEDIES = {403: "Add json to search.formats in the instance's settings.yml.", 429: _LIMITER, 302: _LIMITER}


class SearxngSource:
    """A `Source` over a SearXNG instance. It has snippets, but no page counts or frequencies."""

    def __init__(
        self, url: str, *, lang: str = "en", max_pages: int = 5, inflected: bool = True, **options: Any
    ) -> None:
        """`max_pages` is of results, for each query."""
        address = url.rstrip("/").removesuffix("/search") + "/search"
        # The limiter refuses a request that names no language.
        self._api = WebApi(address, _REMEDIES, {"Accept-Language": lang}, **options)
        self._engines_with_results: set[str] = set()
        self._lang, self._max_pages, self._inflected = lang, max_pages, inflected

    def page_total(self) -> int:
        _refuse("page counts")

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        _refuse("page counts")

    def term_frequencies(self, first: str, second: str, limit: int) -> list[tuple[int, int]]:
        _refuse("whole pages to count terms in")

    def term_snippets(self, term: str, limit: int) -> list[str]:
        return self._search(quoted(term), limit)

    def pair_snippets(
        self, pairs: Sequence[tuple[str, str]], window: int, limit: int, context: int = Settings.context
    ) -> list[list[Snippet]]:
        return [
            TextSource.of(self._search(quoted(*pair), limit), self._lang, self._inflected).pair_snippets(
                [pair], window, limit, context
            )[0]
            for pair in pairs
        ]

    def _search(self, query: str, limit: int) -> list[str]:
        found: dict[str, str] = {}
        for page in range(1, self._max_pages + 1):
            parameters = {"q": query, "format": "json", "pageno": page, "language": self._lang}
            before = len(found)
            for result in self._api.get(parameters, partial(self._check, page))["results"]:
                if result.get("content"):
                    found.setdefault(result.get("url", ""), without_html(result["content"]))
            if len(found) == before or len(found) >= limit:
                break
        return list(found.values())[:limit]

    def _check(self, page: int, reply: dict[str, Any]) -> None:
        """The reply is an empty list with status 200 both at the end and when every engine fails.

        It names only the engines that failed, so it counts as the end if another has given results before.
        """
        for result in reply["results"]:
            self._engines_with_results.update(result.get("engines", ()))
        if reply["results"] or not (failed := reply.get("unresponsive_engines")):
            return
        known = self._engines_with_results
        has_ended = known - {name for name, _ in failed} if known else page > 1
        if not has_ended:
            raise Busy("; ".join(": ".join(engine) for engine in failed))


def _refuse(what: str) -> NoReturn:
    raise UnsupportedError(f"SearXNG gives no {what}. Choose a measure of snippets alone, or another source.")

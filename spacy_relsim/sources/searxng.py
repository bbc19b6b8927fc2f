"""A SearXNG instance, which gathers the snippets of general search engines."""

from collections.abc import Sequence
from typing import Any, NoReturn

from .protocol import Snippet, UnsupportedError
from .text import TextSource
from .web import Busy, WebApi, quoted, without_html

_NEEDS_JSON = "Add json to search.formats in the instance's settings.yml."


class SearxngSource:
    def __init__(
        self, url: str, *, lang: str = "en", max_pages: int = 5, inflected: bool = True, **options: Any
    ) -> None:
        """`max_pages` is of results, for each query."""
        self._api = WebApi(url.rstrip("/").removesuffix("/search") + "/search", **options)
        self._lang, self._max_pages, self._inflected = lang, max_pages, inflected

    def page_total(self) -> int:
        _refuse("page counts")

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        _refuse("page counts")

    def term_frequencies(self, first: str, second: str, limit: int) -> list[tuple[int, int]]:
        _refuse("whole pages to count terms in")

    def term_snippets(self, term: str, limit: int) -> list[str]:
        return self._search(quoted(term), limit)

    def pair_snippets(self, pairs: Sequence[tuple[str, str]], window: int, limit: int) -> list[list[Snippet]]:
        return [
            TextSource.of(self._search(quoted(*pair), limit), self._lang, self._inflected).pair_snippets(
                [pair], window, limit
            )[0]
            for pair in pairs
        ]

    def _search(self, query: str, limit: int) -> list[str]:
        found: dict[str, str] = {}
        for page in range(1, self._max_pages + 1):
            parameters = {"q": query, "format": "json", "pageno": page, "language": self._lang}
            before = len(found)
            for result in self._api.get(parameters, _check, _NEEDS_JSON)["results"]:
                if result.get("content"):
                    found.setdefault(result.get("url", ""), without_html(result["content"]))
            if len(found) == before or len(found) >= limit:
                break
        return list(found.values())[:limit]


def _check(reply: dict[str, Any]) -> None:
    """When every engine fails, the reply is an empty list with status 200."""
    if not reply["results"] and (failed := reply.get("unresponsive_engines")):
        raise Busy("; ".join(": ".join(engine) for engine in failed))


def _refuse(what: str) -> NoReturn:
    raise UnsupportedError(f"SearXNG gives no {what}. Choose a measure of snippets alone, or another source.")

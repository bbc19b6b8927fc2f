"""A wiki's search API, such as https://en.wikipedia.org/w/api.php."""

import logging
import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any

from ..errors import RelsimError
from ..settings import Settings
from .protocol import Snippet, UnsupportedError
from .text_index import TextSource
from .web_api import Busy, WebApi, quoted, without_html

logger = logging.getLogger("spacy_relsim")

_WIKIMEDIA = re.compile(
    r"(?:.+\.)?(?:wik(?:ipedia|tionary|ibooks|inews|iquote|isource|iversity|ivoyage|idata|imedia|ifunctions)"
    r"|mediawiki)\.org\.?"
)
_WIKIMEDIA_REQUESTS_A_MINUTE = 10  # for a client that gives no contact
_GIVE_CONTACT = "Set RELSIM_CONTACT to an email address or URL where you can be reached."
_REMEDIES = {403: _GIVE_CONTACT, 429: f"{_GIVE_CONTACT} If it is set, lower the rate."}
_PASSING_ERROR = re.compile("maxlag|ratelimited|too-busy|backend-error|timed-out|internal_api_error")
_PARTIAL_RESULT = re.compile("timed.out|partial results", re.IGNORECASE)
_BATCH = 50  # pages with their content; the API gives no more at once
_REFERENCE = re.compile(r"<ref\b[^>]*?(?:/>|>.*?</ref>)")
_CUT_MARKUP = re.compile(r"^.*</ref>|<ref\b.*|\[\[|]]|{{|}}|''+")  # a snippet may end inside some


class MediaWikiSource:
    """A `Source` over a wiki's API.

    A search snippet is one short fragment, so pairs and frequencies are read from whole pages.
    """

    def __init__(
        self, url: str, *, lang: str = "en", max_pages: int = 50, inflected: bool = True, **options: Any
    ) -> None:
        if not find_spec("mwparserfromhell"):
            raise RelsimError(
                "A wiki as a source needs a package. Install it with `pip install 'spacy-relsim[mediawiki]'`."
            )
        self._api, self._max_pages = WebApi(url, _REMEDIES, **options), max_pages
        if _WIKIMEDIA.fullmatch(self._api.host) and not self._api.contact:
            self._api.slow_to(_WIKIMEDIA_REQUESTS_A_MINUTE / 60)
            logger.warning(
                "Keeping to Wikimedia's %d requests a minute. %s", _WIKIMEDIA_REQUESTS_A_MINUTE, _GIVE_CONTACT
            )
        self._lang, self._inflected = lang, inflected

    def page_total(self) -> int:
        statistics = self._get(meta="siteinfo", siprop="statistics")["query"]["statistics"]
        return statistics["articles"] or statistics["pages"]

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        counts = []
        for terms in queries:
            reply = self._get(list="search", srsearch=quoted(*terms), srwhat="text", srlimit=1, srprop="")[
                "query"
            ]
            if "totalhits" not in reply.get("searchinfo", {}):
                raise UnsupportedError(
                    "This wiki's search gives no page counts. Choose a measure of snippets."
                )
            counts.append(reply["searchinfo"]["totalhits"])
        return counts

    def term_snippets(self, term: str, limit: int) -> list[str]:
        found: list[str] = []
        for reply in self._continued(
            list="search", srsearch=quoted(term), srwhat="text", srlimit=min(limit, 500)
        ):
            found += [_plain(without_html(hit["snippet"])) for hit in reply["search"]]
            if len(found) >= limit:
                break
        return found[:limit]

    def pair_snippets(
        self, pairs: Sequence[tuple[str, str]], window: int, limit: int, context: int = Settings.context
    ) -> list[list[Snippet]]:
        return [
            self._source(self._pages(pair, self._max_pages), pair).pair_snippets(
                [pair], window, limit, context
            )[0]
            for pair in pairs
        ]

    def term_frequencies(self, first: str, second: str, limit: int) -> list[tuple[int, int]]:
        pages: dict[int, str] = {}
        for terms in ((first,), (second,), (first, second)):
            pages |= self._pages(terms, min(limit, self._max_pages))
        counts = self._source(pages, (first, second)).counts_by_page(first, second)
        return list(map(tuple, counts[counts.any(axis=1)].tolist()))

    def _source(self, pages: dict[int, str], terms: Sequence[str]) -> TextSource:
        """Parsing markup is slow, so only paragraphs that may hold a term are parsed."""
        stems = [
            word[: max(3, len(word) - 2)] for term in terms for word in re.findall(r"\w+", term.casefold())
        ]

        def relevant(page: str) -> str:
            return "\n".join(
                _plain(line) for line in page.splitlines() if any(s in line.casefold() for s in stems)
            )

        return TextSource.of(map(relevant, pages.values()), self._lang, self._inflected)

    def _pages(self, terms: Sequence[str], limit: int) -> dict[int, str]:
        pages = {}
        search = {
            "generator": "search",
            "gsrsearch": quoted(*terms),
            "gsrwhat": "text",
            "gsrlimit": min(limit, _BATCH),
        }
        for reply in self._continued(**search, prop="revisions", rvprop="content", rvslots="main"):
            for page in reply.get("pages", ()):
                if "revisions" in page:  # a batch that is too large comes in parts
                    pages[page["pageid"]] = page["revisions"][0]["slots"]["main"].get("content", "")
            if len(pages) >= limit:
                break
        return dict(list(pages.items())[:limit])

    def _continued(self, **parameters: Any) -> Iterator[dict[str, Any]]:
        more: dict[str, Any] | None = {}
        while more is not None:
            reply = self._get(**parameters, **more)
            yield reply.get("query", {})
            more = reply.get("continue")

    def _get(self, **parameters: Any) -> Any:
        parameters |= {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        return self._api.get(parameters, self._check)

    def _check(self, reply: dict[str, Any]) -> None:
        """The API reports its errors with status 200, and a search that timed out as a warning."""
        if error := reply.get("error"):
            if _PASSING_ERROR.search(error["code"]):
                raise Busy(error["code"])
            raise RelsimError(f"{self._api.url} refused the search: {error['info']} ({error['code']})")
        if _PARTIAL_RESULT.search(str(reply.get("warnings", ""))):
            raise Busy("its search timed out")
        if not reply.keys() & {"query", "batchcomplete"}:
            raise ValueError("no query result")


def _plain(wikitext: str) -> str:
    import mwparserfromhell

    return _CUT_MARKUP.sub("", mwparserfromhell.parse(_REFERENCE.sub("", wikitext)).strip_code()).strip()

"""A live index as a source. The cluster searches, and snippets are cut from what it finds."""

import time
from collections.abc import Sequence
from typing import Any

from spacy_relsim import RelsimError
from spacy_relsim.sources.protocol import Snippet
from spacy_relsim.sources.text import TextSource

from .backend.scroll import strings_in
from .backend.server import Server, batches
from .backend.transport import check_complete
from .dsl.clauses import Query

_COUNTS_AT_ONCE = 200
_SEARCHES_AT_ONCE = 10
_WAITS = (0, 0.5, 1, 2, 4, 8)  # before each try of searches that the cluster turns away one by one


class IndexSource:
    """A document is a page. Set `inflected` to False for fields without a stemmer, to read as they do."""

    def __init__(
        self,
        client: Any,
        index: str,
        fields: Sequence[str] = ("*",),
        *,
        lang: str = "en",
        inflected: bool = True,
    ) -> None:
        self._server, self._index, self._lang, self._inflected = Server(client), index, lang, inflected
        self._fields = self._server.text_fields(index, [fields] if isinstance(fields, str) else list(fields))
        if without := [name for name, field in self._fields.items() if not field.has_positions]:
            raise RelsimError(f"The field {without[0]} is indexed without positions. Name other fields.")

    def page_total(self) -> int:
        return self._count([{"match_all": {}}])[0]

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        return self._count([self._all_of(terms) for terms in queries])

    def term_snippets(self, term: str, limit: int) -> list[str]:
        return self._text(self._search([self._all_of([term])], limit)[0]).term_snippets(term, limit)

    def pair_snippets(self, pairs: Sequence[tuple[str, str]], window: int, limit: int) -> list[list[Snippet]]:
        found = []
        for batch in batches(pairs, _SEARCHES_AT_ONCE):
            for pair, pages in zip(
                batch, self._search([self._near(pair, window) for pair in batch], limit), strict=True
            ):
                found += self._text(pages).pair_snippets([pair], window, limit)
        return found

    def term_frequencies(self, first: str, second: str, limit: int) -> list[tuple[int, int]]:
        one, other, both = self._search(
            [self._all_of(terms) for terms in ([first], [second], [first, second])], limit
        )
        counts = self._text(one | other | both).counts_by_page(first, second)
        return list(map(tuple, counts[counts.any(axis=1)].tolist()))

    def _text(self, pages: dict[tuple[str, str], str]) -> TextSource:
        return TextSource.of(pages.values(), self._lang, self._inflected)

    def _all_of(self, terms: Sequence[str]) -> Query:
        return {"bool": {"must": [self._in_any_field("match_phrase", term) for term in terms]}}

    def _near(self, pair: tuple[str, str], window: int) -> Query:
        """The cluster counts no punctuation and knows no sentences, so it finds a few pages too many."""
        phrases = [{"match": {"query": term, "ordered": True, "max_gaps": 0}} for term in pair]
        return self._in_any_field("intervals", {"all_of": {"max_gaps": window, "intervals": phrases}})

    def _in_any_field(self, kind: str, body: Any) -> Query:
        clauses = []
        for name, field in self._fields.items():
            query = {kind: {name: body}}
            clauses.append(
                {"nested": {"path": field.nested_path, "query": query}} if field.nested_path else query
            )
        return {"bool": {"should": clauses}}

    def _count(self, queries: Sequence[Query]) -> list[int]:
        return [
            n for batch in batches(queries, _COUNTS_AT_ONCE) for n in self._server.counts(self._index, batch)
        ]

    def _search(self, queries: Sequence[Query], size: int) -> list[dict[tuple[str, str], str]]:
        """The text of each query's best documents. `_msearch` answers 200 even when its items fail."""
        bodies = [
            {"query": query, "size": min(size, 10_000), "fields": list(self._fields), "_source": False}
            for query in queries
        ]
        for wait in _WAITS:
            time.sleep(wait)
            lines: list[Query] = [line for body in bodies for line in ({}, body)]
            replies = self._server.ask("msearch", index=self._index, body=lines)["responses"]
            if not any(reply.get("status") == 429 for reply in replies):
                break
        if failed := next((reply for reply in replies if "error" in reply), None):
            cause = (failed["error"].get("root_cause") or [failed["error"]])[0].get("reason")
            raise RelsimError(
                f"A search of {self._index} failed ({failed['status']}: {cause}). Check the cluster."
            )
        return [
            {
                (hit["_index"], hit["_id"]): "\n".join(
                    dict.fromkeys(text for _, text in strings_in(hit.get("fields")))
                )
                for hit in check_complete(reply)["hits"]["hits"]
            }
            for reply in replies
        ]

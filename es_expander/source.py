"""A live index as a source. The cluster searches, and snippets are cut from what it finds."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spacy_relsim import RelsimError
from spacy_relsim.settings import Settings
from spacy_relsim.sources.protocol import Snippet
from spacy_relsim.sources.text_index import TextSource

from .backend.server import Server, batches
from .dsl.clauses import Query, in_nested
from .dsl.hits import hit_texts
from .dsl.schema import Field

_COUNTS_AT_ONCE = 200
_SEARCHES_AT_ONCE = 10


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
        self._fetched = self._server.schema(index).holders_of(self._fields)

    def page_total(self) -> int:
        return self._count([{"match_all": {}}])[0]

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        return self._count([self._all_of(terms) for terms in queries])

    def term_snippets(self, term: str, limit: int) -> list[str]:
        return self._text(self._search([self._all_of([term])], limit)[0]).term_snippets(term, limit)

    def pair_snippets(
        self, pairs: Sequence[tuple[str, str]], window: int, limit: int, context: int = Settings.context
    ) -> list[list[Snippet]]:
        found = []
        for batch in batches(pairs, _SEARCHES_AT_ONCE):
            for pair, pages in zip(
                batch, self._search([self._near(pair, window) for pair in batch], limit), strict=True
            ):
                found += self._text(pages).pair_snippets([pair], window, limit, context)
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
        return {"bool": {"must": [self._in_any_field(partial(_phrase, term)) for term in terms]}}

    def _near(self, pair: tuple[str, str], window: int) -> Query:
        """The cluster counts no punctuation and knows no sentences, so it finds a few pages too many."""

        def near(name: str, field: Field) -> Query:
            if not field.has_intervals:  # the slop must also allow for the reverse order
                text = " ".join(pair)
                sloppy = {"match_phrase": {name: {"query": text, "slop": window + len(text.split())}}}
                return {"bool": {"must": sloppy, "filter": [_phrase(term, name, field) for term in pair]}}
            phrases = [{"match": {"query": term, "ordered": True, "max_gaps": 0}} for term in pair]
            return {"intervals": {name: {"all_of": {"max_gaps": window, "intervals": phrases}}}}

        return self._in_any_field(near)

    def _in_any_field(self, query_of: Callable[[str, Field], Query]) -> Query:
        clauses = [
            in_nested(field.nested_path, query_of(name, field)) for name, field in self._fields.items()
        ]
        return {"bool": {"should": clauses}}

    def _count(self, queries: Sequence[Query]) -> list[int]:
        return [
            n for batch in batches(queries, _COUNTS_AT_ONCE) for n in self._server.counts(self._index, batch)
        ]

    def _search(self, queries: Sequence[Query], size: int) -> list[dict[tuple[str, str], str]]:
        """The text of each query's best documents."""
        options = {"size": min(size, 10_000), "fields": self._fetched, "_source": False}
        bodies = [{"query": query, **options} for query in queries]
        found = [own["hits"] for own in self._server.search_each(self._index, bodies)]
        pages = [{(hit["_index"], hit["_id"]): "\n".join(hit_texts(hit)) for hit in hits} for hits in found]
        if any(own and not any(own.values()) for own in pages):
            raise RelsimError(
                f"{self._index} finds documents but returns no text in {', '.join(self._fields)}. "
                "Name fields that are in _source, and for a copy_to target those that are copied to it."
            )
        return pages


def _phrase(term: str, name: str, field: Field) -> Query:
    return {"match_phrase": {name: term}}

"""The searches behind the page: plain and expanded hits, and those that each added term brings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..backend.transport import msearch_request, read_msearch, send
from ..dsl.clauses import Query
from ..dsl.hits import hit_texts
from ..evaluation.changes import changing_terms
from ..rewriters.query import Expansion

_TIMEOUT = 10.0
_HITS, _SAMPLE_HITS = 10, 3
_SHOWN_CHARS = 160

Found = dict[str, Any]  # `total` and `hits`


@dataclass(frozen=True)
class HitFinder:
    """Searches one index. Each method makes one request, and raises `RequestError`."""

    client: Any
    index: str
    shown_fields: Callable[[], list[str]]
    holding: Callable[[str], Query]  # the query for the documents with all the words of a term

    def side_by_side(self, plain: Query, expanded: Query) -> list[Found]:
        """The best hits of both. An expanded one `is_added` if the plain query does not find it."""
        named = {"constant_score": {"filter": plain, "boost": 0, "_name": "plain"}}
        return self._search(
            [{"bool": {"must": query, "should": named}} for query in (plain, expanded)], _HITS
        )

    def brought(self, terms: Sequence[tuple[Query, Query, Sequence[str]]]) -> list[Found]:
        """For each plain query, its expansion and the forms of an added term: the added hits with that term.

        Where there are none, `total` is 0 and the hits are other documents that hold the term.
        """
        queries: list[Query] = []
        for plain, expanded, forms in terms:
            holders = {"bool": {"should": list(map(self.holding, forms))}}
            queries.append({"bool": {"must": expanded, "filter": holders, "must_not": plain}})
            queries.append({"bool": {"must": holders, "should": plain}})
        found = self._search(queries, _SAMPLE_HITS)
        return [
            new if new["total"] else old | {"total": 0}
            for new, old in zip(found[::2], found[1::2], strict=True)
        ]

    def changing(self, plain: Query, expansion: Expansion) -> set[str]:
        """The added terms that a searcher would notice."""
        return changing_terms(self._search_each, self.holding, plain, expansion)

    def count(self, term: str) -> int:
        """The documents that a search for all the term's words finds."""
        return self._search([self.holding(term)], 0)[0]["total"]

    def _search(self, queries: list[Query], size: int) -> list[Found]:
        if not queries:
            return []
        options = {
            "size": size,
            "track_total_hits": True,
            "_source": False,
            "fields": self.shown_fields(),
        }
        found = self._search_each([{"query": query, **options} for query in queries])
        return [{"total": own["total"]["value"], "hits": list(map(_shown, own["hits"]))} for own in found]

    def _search_each(self, bodies: list[Query]) -> list[dict[str, Any]]:
        reply = send(self.client, msearch_request(self.index, bodies), _TIMEOUT)
        return list(map(read_msearch, reply["responses"]))


def _shown(hit: dict[str, Any]) -> dict[str, Any]:
    text = " | ".join(hit_texts(hit))
    return {
        "id": hit["_id"],
        "text": text[:_SHOWN_CHARS] + "…" * (len(text) > _SHOWN_CHARS),
        "is_added": "plain" not in hit.get("matched_queries", ()),
    }

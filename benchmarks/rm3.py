"""RM3 feedback (Abdul-Jaleel et al. 2004) on a live index, as a peer."""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple

from es_expander.backend.server import Server
from es_expander.dsl.clauses import Query
from es_expander.evaluation.compare import FIELD, plain_query

_MAX_DOCUMENT_SHARE = 0.1  # a commoner term counts as a stop word


class Setting(NamedTuple):
    documents: int
    terms: int
    query_weight: float


GRID = [Setting(*values) for values in product((3, 10, 20), (10, 30), (0.3, 0.5, 0.7, 0.85))]


class RM3:
    """Works on the index's own terms, from its term vectors."""

    def __init__(self, server: Server, index: str) -> None:
        self._server, self._index = server, index
        self._first_search, self._terms_of = cache(self._search), cache(self._term_shares)

    def expand(self, setting: Setting, text: str) -> Query:
        typed, hits = self._first_search(text)
        relevance = Counter[str]()
        for document, score in hits[: setting.documents]:
            relevance.update({term: score * share for term, share in self._terms_of(document).items()})
        best = dict(relevance.most_common(setting.terms))
        weights = {term: (1 - setting.query_weight) * own / sum(best.values()) for term, own in best.items()}
        for term in typed:
            weights[term] = weights.get(term, 0) + setting.query_weight / len(typed)
        clauses = [{"term": {FIELD: {"value": term, "boost": weight}}} for term, weight in weights.items()]
        return {"bool": {"should": clauses}} if clauses else plain_query(text)

    def _search(self, text: str) -> tuple[list[str], list[tuple[str, float]]]:
        tokens = self._server.ask("indices.analyze", index=self._index, body={"field": FIELD, "text": text})
        body = {"query": plain_query(text), "size": max(one.documents for one in GRID), "_source": False}
        hits = self._server.ask("search", index=self._index, body=body)["hits"]["hits"]
        return [token["token"] for token in tokens["tokens"]], [(hit["_id"], hit["_score"]) for hit in hits]

    def _term_shares(self, document: str) -> dict[str, float]:
        body = {"fields": [FIELD], "term_statistics": True, "positions": False, "offsets": False}
        vector = self._server.ask("termvectors", index=self._index, id=document, body=body)["term_vectors"][
            FIELD
        ]
        most = _MAX_DOCUMENT_SHARE * vector["field_statistics"]["doc_count"]
        counts = {
            term: about["term_freq"] for term, about in vector["terms"].items() if about["doc_freq"] <= most
        }
        total = sum(counts.values())
        return {term: count / total for term, count in counts.items() if len(term) > 1}

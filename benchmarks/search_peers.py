"""What relsim's search is compared with: RM3, a stock query, hybrid search, and synonym rules."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np

from es_expander.backend.server import Server
from es_expander.dsl.clause_count import tokens_in
from es_expander.dsl.clauses import Query
from es_expander.evaluation.beir import Collection
from es_expander.evaluation.compare import DEPTH, FIELD, Run, plain_query, scratch_index, search_all
from spacy_relsim.embeddings.space import unit

_MAX_DOCUMENT_SHARE = 0.1  # a commoner term counts as a stop word
_FILTERS = ["possessive", "lowercase", "rules", "stop", "porter_stem"]  # the english analyzer, with rules
# Tuned on the development queries.
_ALL_WORDS_BOOST, _PHRASE_BOOST, _FUZZY_BOOST = 0.5, 0.5, 0.3
_RM3_DOCUMENTS, _RM3_TERMS, _RM3_QUERY_WEIGHT = 3, 30, 0.85
_DENSE_SHARE = 0.4
_FUSED_HITS = 1000


class RM3:
    """Feedback (Abdul-Jaleel et al. 2004) on the index's own terms, from its term vectors."""

    def __init__(self, server: Server, index: str) -> None:
        self._server, self._index = server, index
        self._terms_of = cache(self._term_shares)

    def expand(self, text: str) -> Query:
        typed, hits = self._search(text)
        relevance = Counter[str]()
        for document, score in hits:
            relevance.update({term: score * share for term, share in self._terms_of(document).items()})
        best = dict(relevance.most_common(_RM3_TERMS))
        weights = {term: (1 - _RM3_QUERY_WEIGHT) * own / sum(best.values()) for term, own in best.items()}
        for term in typed:
            weights[term] = weights.get(term, 0) + _RM3_QUERY_WEIGHT / len(typed)
        clauses = [{"term": {FIELD: {"value": term, "boost": weight}}} for term, weight in weights.items()]
        return {"bool": {"should": clauses}} if clauses else plain_query(text)

    def _search(self, text: str) -> tuple[list[str], list[tuple[str, float]]]:
        tokens = self._server.ask("indices.analyze", index=self._index, body={"field": FIELD, "text": text})
        body = {"query": plain_query(text), "size": _RM3_DOCUMENTS, "_source": False}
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


def stock_query(text: str) -> Query:
    """As engineers write it: any word, with more for all the words, the phrase and near spellings."""
    words = max(1, len(tokens_in(text)))
    fuzzy = {"fuzziness": "AUTO", "prefix_length": 1, "max_expansions": min(10, max(1, 200 // words))}
    clauses = (
        {"type": "cross_fields"},
        {"type": "cross_fields", "operator": "and", "boost": _ALL_WORDS_BOOST},
        {"type": "phrase", "boost": _PHRASE_BOOST},
        {**fuzzy, "boost": _FUZZY_BOOST},
    )
    return {
        "bool": {"should": [{"multi_match": {"query": text, "fields": [FIELD], **own}} for own in clauses]}
    }


def hybrid_run(
    server: Server, index: str, collection: Collection, queries: np.ndarray, documents: np.ndarray
) -> Run:
    """The server's BM25 and exact cosines of these vectors, each scaled from 0 to 1 and then averaged."""
    keys, run = [key for key, _ in collection.documents()], {}
    for (key, text), cosines in zip(
        collection.queries.items(), unit(queries) @ unit(documents).T, strict=True
    ):
        body = {"query": plain_query(text), "size": _FUSED_HITS, "_source": False}
        lexical = {
            hit["_id"]: hit["_score"] for hit in server.ask("search", index=index, body=body)["hits"]["hits"]
        }
        dense = {keys[row]: cosines[row] for row in np.argsort(-cosines)[:_FUSED_HITS]}
        fused = Counter[str]()
        for scores, share in ((lexical, 1 - _DENSE_SHARE), (dense, _DENSE_SHARE)):
            low, high = min(scores.values(), default=0), max(scores.values(), default=0)
            fused.update(
                {
                    hit: share * ((own - low) / (high - low) if high > low else 1)
                    for hit, own in scores.items()
                }
            )
        run[key] = [hit for hit, _ in fused.most_common(DEPTH)]
    return run


def run_with_rules(server: Server, collection: Collection, lines: Iterable[object]) -> Run:
    analysis = {
        "filter": {
            "possessive": {"type": "stemmer", "language": "possessive_english"},
            "rules": {"type": "synonym_graph", "synonyms": list(map(str, lines))},
        },
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": _FILTERS}},
    }
    mapping = {"analyzer": "english", "search_analyzer": "expanding"}
    with scratch_index(server, collection, mapping, analysis) as index:
        return search_all(server, index, collection, plain_query)

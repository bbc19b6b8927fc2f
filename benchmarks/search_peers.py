"""What relsim's search is compared with: RM3, fuzziness, hybrid search, and synonym rules."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from es_expander.backend.server import Server
from es_expander.dsl.clause_count import tokens_in
from es_expander.dsl.clauses import Query
from es_expander.evaluation.beir import Collection
from es_expander.evaluation.compare import DEPTH, FIELD, Run, plain_query, scratch_index, search_all
from es_expander.ranking.query_builders import constant
from spacy_relsim import Model
from spacy_relsim.embeddings.space import unit
from spacy_relsim.lang import get_language

from . import wordnet

_MAX_DOCUMENT_SHARE = 0.1  # a commoner term counts as a stop word
_FILTERS = ["possessive", "lowercase", "rules", "stop", "porter_stem"]  # the english analyzer, with rules
# Tuned on the development queries.
_WORD_BONUS = 2.5
_DENSE_SHARE = 0.4
_FUSED_HITS = 1000


class Setting(NamedTuple):
    documents: int
    terms: int
    query_weight: float


RM3_SETTINGS = {"nDCG@10": Setting(3, 30, 0.85), "recall@100": Setting(20, 30, 0.3)}


class RM3:
    """Feedback (Abdul-Jaleel et al. 2004) on the index's own terms, from its term vectors."""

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
        size = max(one.documents for one in RM3_SETTINGS.values())
        body = {"query": plain_query(text), "size": size, "_source": False}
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


def fuzzy_query(text: str) -> Query:
    """Stock fuzziness, and a bonus for each word that a hit holds."""
    words = [
        word for word in tokens_in(text.lower()) if word not in get_language("en").analyzer_stop_words
    ] or [text]
    options = {"fuzziness": "AUTO", "prefix_length": 1, "max_expansions": min(50, 450 // len(words))}
    matches = [{"match": {FIELD: {"query": own, **options}}} for own in (text, *words)]
    return {"bool": {"must": matches[0], "should": [constant(match, _WORD_BONUS) for match in matches[1:]]}}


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
        dense = {keys[row]: cosines[row] for row in np.argpartition(-cosines, _FUSED_HITS)[:_FUSED_HITS]}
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


def run_with_rules(
    server: Server, collection: Collection, lines: Iterable[object], lenient: bool = False
) -> Run:
    analysis = {
        "filter": {
            "possessive": {"type": "stemmer", "language": "possessive_english"},
            "rules": {"type": "synonym_graph", "synonyms": list(map(str, lines)), "lenient": lenient},
        },
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": _FILTERS}},
    }
    mapping = {"analyzer": "english", "search_analyzer": "expanding"}
    with scratch_index(server, collection, mapping, analysis) as index:
        return search_all(server, index, collection, plain_query)


def wordnet_rules(collection: Collection, model: Model) -> set[str]:
    """The synsets of the queries' words. All of WordNet would not fit in an index's settings."""
    typed = {
        model.vocabulary.key(word.strip(".,?"))
        for text in collection.queries.values()
        for word in text.split()
    }
    return {", ".join(words) for words in wordnet.synsets() if words[1:] and not typed.isdisjoint(words)}

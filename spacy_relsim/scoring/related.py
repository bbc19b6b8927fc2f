"""The words that go with a query in the user's documents, from the model alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import RelsimError
from ..model import bm25
from ..model.related_tables import ENCODER_PROBE, RelatedTables, content_keys, words_of
from ..model.storage import unpack_strings
from ..model.vocabulary import Vocabulary

# Tuned on the development queries that docs/benchmarks.md names.
_DOCUMENTS = 15
_WORD_MATCH_SHARE = 0.5  # of a document's fit, beside its vector's
_TEMPERATURE = 0.07  # the drop in fit at which a document counts 1/e as much
_COMMONNESS_POWER = 0.15
_WORDS = 25  # of each of the two kinds
_TOPIC_BOOST = 2.0  # of all the topic's words together, for a query of one word
_BOOST_WITHOUT_VECTORS = 1.1
_ENCODER_WEIGHT = 1.5  # of its vector of the query, against the sum of the words' vectors
_TAPER = 0.7  # the share of its weight that the last word loses, so that the cut is not abrupt
# Not tuned.
_LEAST_TRUST_IN_A_SAMPLE = 0.3
_SHORTLIST = 300
_FITTED_WORDS = (80, 50, _WORDS, _WORDS)  # that are left in each round
_SAME_ENCODER_FROM = 0.95  # a cosine that quantised weights of one model reach


class RelatedFinder:
    """Finds words of two kinds: those of the query's topic, and those that tell its best documents apart."""

    def __init__(
        self,
        tables: RelatedTables,
        vocabulary: Vocabulary,
        encoder: Callable[[Sequence[str]], np.ndarray] | None = None,
    ) -> None:
        """`encoder` reads the queries. It must be the one that the tables were distilled from."""
        self._tables, self._vocabulary, self._encoder = tables, vocabulary, encoder
        self._forms = unpack_strings(tables.forms)
        self._rows = {key: row for row, key in enumerate(unpack_strings(tables.keys))}
        self._term_vectors = tables.term_vectors.astype(np.float32)
        sizes = np.diff(tables.document_starts)
        holders = np.bincount(tables.document_terms, minlength=len(self._forms))
        self._idfs = bm25.idfs(holders, len(sizes))
        self._usefulness = self._idfs * holders.astype(np.float32) ** _COMMONNESS_POWER
        by_term = np.argsort(tables.document_terms, kind="stable")
        self._term_starts = np.concatenate([[0], np.cumsum(holders)])
        self._holders = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[by_term]
        self._holder_weights = tables.document_weights[by_term]
        self._usual_weight = float(tables.document_weights.mean()) / 255
        # The words of a title say less of its topic than those of an article.
        self._trust = (min(float(sizes.mean()), 100) / 50) ** 0.25
        # A sample often lacks the document that is sought, and then points to others.
        self._trust *= max(float(tables.coverage[0]) ** 0.5, _LEAST_TRUST_IN_A_SAMPLE)
        if encoder:
            _check_encoder(encoder, tables.encoder_probe)

    def find(self, text: str) -> dict[str, float]:
        """What each word adds to the BM25 score of a hit that holds it, the highest first.

        The text's own words are among them, weighed like any other.
        """
        keys = dict.fromkeys(content_keys(words_of(text), self._vocabulary))
        rows = [self._rows[key] for key in keys if key in self._rows]
        vector = self._vector(text, rows) if keys else None
        shortlist = self._shortlist([row for row in rows if row < len(self._forms)], vector)
        weights = self._shared_words(shortlist) if shortlist else np.zeros(len(self._forms), np.float32)
        if vector is not None:
            weights += _scaled(self._term_vectors @ vector)
        boost = (_BOOST_WITHOUT_VECTORS if vector is None else _TOPIC_BOOST) * len(keys) ** 0.5
        rewards = boost * self._usual_weight * self._idfs * self._best_shares(weights)
        if shortlist and vector is not None:
            terms, fitted = self._telling_words(shortlist)
            rewards[terms] += shortlist.top_score * fitted
        rewards *= self._trust
        return {self._forms[term]: float(rewards[term]) for term in _highest(rewards, 2 * _WORDS).tolist()}

    def _vector(self, text: str, rows: list[int]) -> np.ndarray | None:
        tables = self._tables
        if not (tables.query_vectors.size and (rows or self._encoder)):
            return None
        vector = _unit(tables.query_vectors[rows].sum(axis=0, dtype=np.float32))
        if self._encoder:
            encoded = _unit(np.asarray(self._encoder([text]), np.float32)[0])
            vector += _ENCODER_WEIGHT * _unit(encoded @ tables.encoder_axes - tables.encoder_mean)
        return _unit(vector)

    def _shortlist(self, terms: list[int], vector: np.ndarray | None) -> "_Shortlist | None":
        tables = self._tables
        scores = np.zeros(len(tables.document_starts) - 1, np.float32)
        for term in terms:
            own = slice(*self._term_starts[term : term + 2])
            scores[self._holders[own]] += self._idfs[term] / 255 * self._holder_weights[own]
        if not len(documents := _highest(scores, _SHORTLIST)):
            return None
        starts = tables.document_starts[documents]
        sizes = tables.document_starts[documents + 1] - starts
        cells = np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        closeness = np.zeros(len(documents))
        if vector is not None:
            closeness = tables.document_vectors[documents] @ vector / 127
        return _Shortlist(
            float(scores[documents[0]]),
            _scaled(scores[documents]),
            closeness,
            np.repeat(np.arange(len(documents)), sizes),
            tables.document_terms[cells].astype(np.intp),
            tables.document_weights[cells],
        )

    def _shared_words(self, shortlist: "_Shortlist") -> np.ndarray:
        """Pseudo-relevance feedback on the sample. A word that only one document holds does not count."""
        fits = _WORD_MATCH_SHARE * shortlist.matches + shortlist.closeness
        shares = np.exp((fits - fits.max()) / _TEMPERATURE)
        is_best = np.zeros(len(shares), bool)
        is_best[_highest(shares, _DOCUMENTS)] = True
        cells = np.flatnonzero(is_best[shortlist.rows])
        terms, size = shortlist.terms[cells], len(self._forms)
        weights = np.bincount(terms, shares[shortlist.rows[cells]] * shortlist.weights[cells], size)
        return _scaled(weights * (np.bincount(terms, minlength=size) > 1))

    def _best_shares(self, weights: np.ndarray) -> np.ndarray:
        """The weights of the most useful terms, which add up to 1."""
        values, shares = weights * self._usefulness, np.zeros_like(weights)
        if len(best := _highest(values, _WORDS)):
            shares[best] = weights[best] * (1 - _TAPER * values[best[-1]] / values[best])
            shares /= shares.sum()
        return shares

    def _telling_words(self, shortlist: "_Shortlist") -> tuple[np.ndarray, np.ndarray]:
        """Terms whose weights add up to about each document's closeness, by ridge regression.

        With them the server orders its hits nearly as if it had the documents' vectors.
        """
        fits = shortlist.matches + 1.5 * shortlist.closeness
        emphasis = 0.15 + np.exp(4 * (fits - fits.max()))  # errors matter most at the top
        targets = shortlist.closeness - np.average(shortlist.closeness, weights=emphasis)
        size, rows = len(self._forms), shortlist.rows
        covariances = np.bincount(shortlist.terms, (emphasis * targets)[rows], size)
        masses = np.bincount(shortlist.terms, emphasis[rows], size)
        terms = _highest(covariances / np.sqrt(masses * (1 - masses / emphasis.sum()) + 1), _FITTED_WORDS[0])
        columns = np.full(size, len(terms))  # the last is for all other terms
        columns[terms] = np.arange(len(terms))
        held = np.zeros((len(fits), len(terms) + 1))
        held[rows, columns[shortlist.terms]] = 1
        held = held[:, :-1] - masses[terms] / emphasis.sum()
        gram = held.T @ (held * emphasis[:, None]) + np.eye(len(terms))
        kept = np.arange(len(terms))
        for count in _FITTED_WORDS[1:]:
            weights = np.linalg.solve(gram[np.ix_(kept, kept)], covariances[terms[kept]])
            best = _highest(weights * np.sqrt(gram[kept, kept]), count)
            kept, weights = kept[best], weights[best]
        return terms[kept], weights


class _Shortlist(NamedTuple):
    """The sampled documents that match a query's words best."""

    top_score: float
    matches: np.ndarray  # each one's BM25, as a share of the top score
    closeness: np.ndarray  # of its vector to the query's
    rows: np.ndarray  # these three list the terms of each
    terms: np.ndarray
    weights: np.ndarray


def _check_encoder(encoder: Callable[[Sequence[str]], np.ndarray], expected: np.ndarray) -> None:
    found = np.asarray(encoder([ENCODER_PROBE]), np.float32)[0]
    if found.shape != expected.shape or not _unit(found) @ _unit(expected) >= _SAME_ENCODER_FROM:
        raise RelsimError(
            "The model was trained with another encoder. Give that one, which its card names, "
            "or train again with this one."
        )


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest values above 0, in order."""
    places = np.flatnonzero(values > 0)
    if len(places) > count:
        places = np.sort(places[np.argpartition(-values[places], count)[:count]])
    return places[np.argsort(-values[places], kind="stable")]


def _scaled(values: np.ndarray) -> np.ndarray:
    return values / max(values.max(), 1e-9)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)

"""The words that go with a query in its best hits."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..model import bm25
from ..model.related_tables import content_keys, prose_words, usual_forms
from ..model.relations import Relation
from .model import StoredModel
from .topics import Encoder, TopicVectors

# Tuned on the development queries that docs/benchmarks.md names.
_DOCUMENTS = 15
_WORD_MATCH_SHARE = 0.8  # of a hit's fit, beside its vector's
_TEMPERATURE = 0.07  # the drop in fit at which a hit counts 1/e as much
_COMMONNESS_POWER = 0.15
_WORDS = 25  # of each of the two kinds
_TOPIC_BOOST = 1.9  # of all the topic's words together, for a query of one word
_BOOST_WITHOUT_VECTORS = 1.1
_TELLING_BOOST = 0.9  # of the best BM25 score, for a cosine of 1
_TAPER = 0.7  # the share of its weight that the last word loses, so that the cut is not abrupt
_RIDGE = 0.5
_LONE_SHARE = 0.2  # what a word counts that only one hit holds, since that may be a stray
# Not tuned.
_FITTED_WORDS = (80, 50, _WORDS, _WORDS)  # that are left in each round
_UNWANTED = (Relation.ANTONYM, Relation.SIBLING)
_CACHED_PAIRS = 100_000


class _Hits(NamedTuple):
    weights: np.ndarray  # BM25 without IDF, for each hit and word
    matches: np.ndarray  # each hit's BM25, as a share of the highest
    closeness: np.ndarray  # of its vector to the query's


class RelatedFinder:
    """Finds words of two kinds: those of the query's topic, and those that tell its best hits apart.

    Without distilled vectors it finds only the first, and is plain pseudo-relevance feedback.
    """

    def __init__(self, model: StoredModel, encoder: Encoder | None = None) -> None:
        """`encoder` reads the queries. It must be the one that the model was trained with."""
        self._model, self._vocabulary = model, model.vocabulary
        self._topics = TopicVectors(model.parts.related, encoder) if model.parts.related or encoder else None
        self._is_unwanted = lru_cache(_CACHED_PAIRS)(self._opposes)

    def find(
        self, text: str, hits: Sequence[str], holders_of: Callable[[list[str]], np.ndarray], documents: int
    ) -> dict[str, float]:
        """What each of the hits' words adds to the BM25 score of a hit that holds it, the highest first.

        `holders_of` tells about how many of the index's `documents` hold each base form.
        """
        uses = [Counter(prose_words(hit, self._vocabulary)) for hit in hits]
        forms = usual_forms(Counter(chain.from_iterable(uses)), self._vocabulary)
        keys, typed = (
            list(forms),
            dict.fromkeys(content_keys(prose_words(text, self._vocabulary), self._vocabulary)),
        )
        if not keys or not typed:
            return {}
        weights = self._saturated(uses, keys)
        holders = np.maximum(holders_of(keys), np.count_nonzero(weights, axis=0))
        idfs = bm25.idfs(holders, max(documents, int(holders.max())))
        scores = weights @ (idfs * np.array([key in typed for key in keys]))
        topics = self._topics
        vector = topics.of_query(text, typed) if topics else None
        if topics and vector is not None:
            of_words, of_hits = topics.of_words_and_texts(keys, weights)
            best = _Hits(weights, _scaled(scores), of_hits @ vector)
            topic, boost = _shared_words(best) + _scaled(of_words @ vector), _TOPIC_BOOST
            rewards = _TELLING_BOOST * scores.max() * _telling_words(best, holders > 1)
        else:
            topic, boost = (
                _shared_words(_Hits(weights, _scaled(scores), np.zeros(len(hits)))),
                _BOOST_WITHOUT_VECTORS,
            )
            rewards = np.zeros(len(keys))
        shares = _best_shares(topic, idfs * holders**_COMMONNESS_POWER)
        rewards += boost * len(typed) ** 0.5 * weights[weights > 0].mean() * idfs * shares
        # The words of a title say less of its topic than those of an article.
        rewards *= (min(np.count_nonzero(weights) / len(hits), 100) / 50) ** 0.25
        found = {forms[keys[word]]: float(rewards[word]) for word in _highest(rewards, 2 * _WORDS).tolist()}
        return {word: found[word] for word in self._wanted(found, text)}

    def topic_words(self, text: str) -> list[str]:
        """From the vectors alone, the nearest first. They may come from any document of training."""
        typed = dict.fromkeys(content_keys(prose_words(text, self._vocabulary), self._vocabulary))
        if not self._topics or (vector := self._topics.of_query(text, typed)) is None:
            return []
        words = [
            self._topics.forms[term] for term in _highest(self._topics.nearness(vector), _WORDS).tolist()
        ]
        return self._wanted([word for word in words if self._vocabulary.key(word) not in typed], text)

    def _saturated(self, uses: list[Counter[str]], keys: list[str]) -> np.ndarray:
        columns, bases = dict(zip(keys, range(len(keys)), strict=True)), self._vocabulary.inflections
        counts = np.zeros((len(uses), len(keys)), np.float32)
        for row, own in zip(counts, uses, strict=True):
            words = [word for word in own if word not in self._vocabulary.stop_words]
            np.add.at(row, [columns[bases.get(word, word)] for word in words], [own[word] for word in words])
        lengths = counts.sum(axis=1, keepdims=True)
        return bm25.saturated(counts, lengths / lengths.mean())

    def _wanted(self, words: Iterable[str], text: str) -> list[str]:
        """The text's own words, and those others that none of them opposes."""
        key, stop_words = self._vocabulary.key, self._vocabulary.stop_words
        typed = {word: key(word) for word in prose_words(text, self._vocabulary) if word not in stop_words}
        return [
            word
            for word in words
            if key(word) in typed.values() or not any(self._is_unwanted(own, word) for own in typed)
        ]

    def _opposes(self, typed: str, word: str) -> bool:
        model = self._model
        relation = model.pair_scorer.relation(model.resolver.resolve(typed), model.resolver.resolve(word))
        return relation in _UNWANTED or model.is_offensive(word, typed)


def _shared_words(hits: _Hits) -> np.ndarray:
    """By their weights in the hits that fit best."""
    fits = _WORD_MATCH_SHARE * hits.matches + hits.closeness
    shares = np.exp((fits - fits.max()) / _TEMPERATURE)
    best = _highest(shares, _DOCUMENTS)
    is_shared = np.count_nonzero(hits.weights[best], axis=0) > 1
    return _scaled(shares[best] @ hits.weights[best] * np.where(is_shared, 1, _LONE_SHARE))


def _best_shares(weights: np.ndarray, usefulness: np.ndarray) -> np.ndarray:
    """The weights of the most useful words, which add up to 1."""
    values, shares = weights * usefulness, np.zeros_like(weights)
    if len(best := _highest(values, _WORDS)):
        shares[best] = weights[best] * (1 - _TAPER * values[best[-1]] / values[best])
        shares /= shares.sum()
    return shares


def _telling_words(hits: _Hits, is_usable: np.ndarray) -> np.ndarray:
    """Weights of a few words that add up to about each hit's closeness, by ridge regression.

    With them the server orders its hits nearly as if it had their vectors.
    """
    fits = hits.matches + 1.5 * hits.closeness
    emphasis = 0.15 + np.exp(4 * (fits - fits.max()))  # errors matter most at the top
    targets = hits.closeness - np.average(hits.closeness, weights=emphasis)
    is_held = (hits.weights > 0) & is_usable
    covariances, masses = (emphasis * targets) @ is_held, emphasis @ is_held
    words = _highest(covariances / np.sqrt(masses * (1 - masses / emphasis.sum()) + 1), _FITTED_WORDS[0])
    for count in _FITTED_WORDS[1:]:
        held = is_held[:, words] - masses[words] / emphasis.sum()
        gram = held.T @ (held * emphasis[:, None]) + _RIDGE * np.eye(len(words))
        fitted = np.linalg.solve(gram, covariances[words])
        best = _highest(fitted * np.sqrt(gram.diagonal()), count)
        words, fitted = words[best], fitted[best]
    return np.bincount(words, fitted, len(masses)).astype(float)


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest values above 0, in order."""
    places = np.flatnonzero(values > 0)
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _scaled(values: np.ndarray) -> np.ndarray:
    return values / max(values.max(), 1e-9)

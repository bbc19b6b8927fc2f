"""The words that go with a query in its best hits."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..model import bm25
from ..model.related_tables import content_keys, prose_words, usual_forms
from ..model.relations import Relation
from .model import StoredModel
from .term import Term
from .topics import Encoder, TopicVectors

# Tuned on the development queries that docs/benchmarks.md names.
_DOCUMENTS = 15
_WORD_MATCH_SHARE = 0.8  # of a hit's fit, beside its vector's
_TEMPERATURE = 0.07  # the drop in fit at which a hit counts 1/e as much
_COMMONNESS_POWER = 0.15
_WORDS = 25  # of each of the two kinds
_TOPIC_BOOST = 1.7  # of all the topic's words together, for a query of one word
_BOOST_WITHOUT_VECTORS = 1.1
_TELLING_BOOST = 1.3  # of the best BM25 score, for a cosine of 1
_TAPER = 0.7  # the share of its weight that the last word loses, so that the cut is not abrupt
_RIDGE = 0.5
_LONE_SHARE = 0.2  # what a word counts that only one hit holds, since that may be a stray
# Not tuned.
_FITTED_WORDS = (80, 50, _WORDS, _WORDS)  # that are left in each round
_UNWANTED = (Relation.ANTONYM, Relation.SIBLING)
_CACHED_HITS = 1000
_SHORTLIST = 60  # words that are counted in the index
_FULL_PERCENTILE, _SHORT_SHARE = 75, 0.4  # a hit is short under this share of a full one's length


class Reading(NamedTuple):
    """A query and its best hits."""

    text: str
    typed: list[str]  # its keys
    forms: dict[str, str]  # of each key of the hits
    weights: np.ndarray  # BM25 without IDF, for each hit and key
    lengths: np.ndarray
    vector: np.ndarray | None  # of the query


class Rewards(NamedTuple):
    """What is added to BM25 scores."""

    words: dict[str, float]  # for holding each, the highest first
    top_ups: list[float]  # for each hit. One that is only a title has had no chance to hold the words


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
        self._uses = lru_cache(_CACHED_HITS)(self._count_uses)

    def read(self, text: str, hits: Sequence[str]) -> Reading | None:
        """None if the text or the hits have no word that tells anything."""
        vocabulary, uses = self._vocabulary, list(map(self._uses, hits))
        forms = usual_forms(Counter(chain.from_iterable(words for words, _, _ in uses)), vocabulary)
        typed = dict.fromkeys(content_keys(prose_words(text, vocabulary), vocabulary))
        if not forms or not typed:
            return None
        columns, counts = (
            dict(zip(forms, range(len(forms)), strict=True)),
            np.zeros((len(hits), len(forms)), np.float32),
        )
        rows = np.repeat(np.arange(len(hits)), [len(keys) for _, keys, _ in uses])
        counts[rows, [columns[key] for _, keys, _ in uses for key in keys]] = [
            n for _, _, own in uses for n in own
        ]
        lengths = counts.sum(axis=1, keepdims=True)
        vector = self._topics.of_query(text, typed) if self._topics else None
        return Reading(
            text, list(typed), forms, bm25.saturated(counts, lengths / lengths.mean()), lengths[:, 0], vector
        )

    def doubtful(self, reading: Reading, counts: Mapping[str, int], documents: int) -> list[str]:
        """The likely words, whose counts are worth asking the index for. Distilled tables have their own."""
        if self._topics:
            return []
        rewards = self._rewards(reading, self._holders(reading, counts, documents), documents, _SHORTLIST)
        forms = list(reading.forms.values())
        return [forms[word] for word in _highest(rewards, _SHORTLIST).tolist()]

    def find(self, reading: Reading, counts: Mapping[str, int], documents: int) -> Rewards:
        """`counts` has how many of the index's `documents` hold the typed words, and the `doubtful` ones."""
        forms, holders = list(reading.forms.values()), self._holders(reading, counts, documents)
        if not self._topics:
            holders[[form not in counts for form in forms]] = documents
        rewards = self._rewards(reading, holders, documents, _WORDS)
        best = {forms[word]: word for word in _highest(rewards, 2 * _WORDS).tolist()}
        best = {form: best[form] for form in self._wanted(best, reading.text)}
        own = rewards[places := list(best.values())]
        earned, usual = (
            (reading.weights[:, places] > 0) @ own,
            np.percentile(reading.lengths, _FULL_PERCENTILE),
        )
        lacking = (1 - reading.lengths / max(_SHORT_SHARE * usual, 1)).clip(0)
        top_ups = lacking * (np.percentile(earned, _FULL_PERCENTILE) - earned).clip(0)
        return Rewards(dict(zip(best, own.tolist(), strict=True)), top_ups.tolist())

    def _rewards(self, reading: Reading, holders: np.ndarray, documents: int, count: int) -> np.ndarray:
        _, typed, forms, weights, _, vector = reading
        idfs = bm25.idfs(holders, max(documents, int(holders.max())))
        scores = weights @ (idfs * np.array([key in typed for key in forms]))
        if self._topics and vector is not None:
            of_words, of_hits = self._topics.of_words_and_texts(list(forms), weights)
            best = _Hits(weights, _scaled(scores), of_hits @ vector)
            topic, boost = _shared_words(best) + _scaled(of_words @ vector), _TOPIC_BOOST
            rewards = _TELLING_BOOST * scores.max() * _telling_words(best, holders > 1)
        else:
            topic = _shared_words(_Hits(weights, _scaled(scores), np.zeros(len(weights))))
            boost, rewards = _BOOST_WITHOUT_VECTORS, np.zeros(len(forms))
        shares = _best_shares(topic, idfs * holders**_COMMONNESS_POWER, count)
        rewards += boost * len(typed) ** 0.5 * weights[weights > 0].mean() * idfs * shares
        # The words of a title say less of its topic than those of an article.
        return rewards * (min(np.count_nonzero(weights) / len(weights), 100) / 50) ** 0.25

    def _holders(self, reading: Reading, counts: Mapping[str, int], documents: int) -> np.ndarray:
        """For a word that was not counted, as in the documents of training, or else in the language."""
        keys, vocabulary = list(reading.forms), self._vocabulary
        if self._topics:
            shares = self._topics.shares(keys)
        else:
            terms = np.array([vocabulary.id_of_key(key, -1) for key in keys])
            uses = vocabulary.counts[terms] * (terms >= 0) / self._model.metadata.counts["tokens"]
            shares = -np.expm1(-uses * reading.lengths.mean())
        counted = np.array([counts.get(form, -1) for form in reading.forms.values()])
        return np.maximum(
            np.where(counted < 0, shares * documents, counted), np.count_nonzero(reading.weights, axis=0)
        )

    def topic_words(self, text: str) -> list[str]:
        """From the vectors alone, the nearest first. They may come from any document of training."""
        typed = dict.fromkeys(content_keys(prose_words(text, self._vocabulary), self._vocabulary))
        if not self._topics or (vector := self._topics.of_query(text, typed)) is None:
            return []
        words = [
            self._topics.forms[term] for term in _highest(self._topics.nearness(vector), _WORDS).tolist()
        ]
        return self._wanted([word for word in words if self._vocabulary.key(word) not in typed], text)

    def _count_uses(self, hit: str) -> tuple[list[str], list[str], list[int]]:
        """Its distinct words, and its content keys with their counts."""
        words = prose_words(hit, self._vocabulary)
        counts = Counter(content_keys(words, self._vocabulary))
        return list(dict.fromkeys(words)), list(counts), list(counts.values())

    def _wanted(self, words: Iterable[str], text: str) -> list[str]:
        """The text's own words, and those others that none of them opposes."""
        vocabulary, resolve = self._vocabulary, self._model.resolver.resolve
        own = {word for word in prose_words(text, vocabulary) if word not in vocabulary.stop_words}
        keys, typed = set(map(vocabulary.key, own)), list(map(resolve, own))
        return [
            word
            for word in words
            if (key := vocabulary.key(word)) in keys or not self._is_unwanted(word, key, resolve(word), typed)
        ]

    def _is_unwanted(self, word: str, key: str, term: Term, typed: Iterable[Term]) -> bool:
        scorer = self._model.pair_scorer
        for one in typed:
            # Two terms of the vocabulary are opposed only in a stored pair, which is quick to look for.
            may_be_opposed = min(one.id, term.id) < 0 or scorer.table.find(one.id, term.id) is not None
            if may_be_opposed and scorer.relation(one, term) in _UNWANTED:
                return True
            if scorer.is_offensive(key, one.key) or (word != key and scorer.is_offensive(word, one.key)):
                return True
        return False


def _shared_words(hits: _Hits) -> np.ndarray:
    """By their weights in the hits that fit best."""
    fits = _WORD_MATCH_SHARE * hits.matches + hits.closeness
    shares = np.exp((fits - fits.max()) / _TEMPERATURE)
    best = _highest(shares, _DOCUMENTS)
    is_shared = np.count_nonzero(hits.weights[best], axis=0) > 1
    return _scaled(shares[best] @ hits.weights[best] * np.where(is_shared, 1, _LONE_SHARE))


def _best_shares(weights: np.ndarray, usefulness: np.ndarray, count: int) -> np.ndarray:
    """The weights of the most useful words, which add up to 1."""
    values, shares = weights * usefulness, np.zeros_like(weights)
    if len(best := _highest(values, count)):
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

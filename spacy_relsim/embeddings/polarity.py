"""Tells synonyms from opposites by their vectors, for the many pairs that no pattern tells apart.

A linear map is learned under which synonyms point the same way and opposites do not.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..labels.labelled import Labelled
from ..labels.splits import FOLDS, folds_of
from ..model.pair_keys import Pairs
from ..model.relations import Relation
from ..work import Work
from .space import cosines, unit

# Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
MIN_PAIRS = 500  # of synonyms, and of opposites
_DIMENSIONS = 48
_STEPS, _BATCH = 400, 512
_RATE, _DECAY = 0.006, 0.5
_SLOPE, _BIAS = 5.5, -1.5  # from a cosine to the log-odds of a synonym
_SHARES = {Relation.ANTONYM: 0.5, Relation.NEAR_SYNONYM: 0.17, Relation.SYNONYM: 0.33}


@dataclass(frozen=True)
class Polarity:
    """A space for each fold of the pairs, learned from the others, so that no map scores a pair it saw."""

    spaces: list[np.ndarray]
    seed: int

    def cosines(self, pairs: Pairs) -> np.ndarray:
        folds, result = folds_of(pairs.keys, self.seed), np.empty(len(pairs.rarer), np.float32)
        for fold, space in enumerate(self.spaces):
            result[folds == fold] = cosines(space, pairs.take(folds == fold))
        return result


def has_enough_opposites(train_pairs: Labelled) -> bool:
    counts = np.bincount(train_pairs.relations, minlength=len(Relation))
    return bool(min(counts[Relation.ANTONYM], counts[Relation.NEAR_SYNONYM :].sum()) >= MIN_PAIRS)


def learn_polarity(space: np.ndarray, train_pairs: Labelled, seed: int, work: Work) -> Polarity:
    """Returns `space` as each fold's map projects it."""

    def learn(fold: int) -> np.ndarray:
        return unit(space @ _fit(space, train_pairs.take(folds_of(train_pairs.keys, seed) != fold), seed))

    return Polarity(list(work.map("Learning opposites", learn, range(FOLDS))), seed)


def _fit(space: np.ndarray, train_pairs: Labelled, seed: int) -> np.ndarray:
    """By AdamW, at a rate that falls to 0."""
    random, pairs = np.random.default_rng(seed), train_pairs.pairs
    shares = np.array([_SHARES.get(relation, 0) for relation in Relation])
    totals = np.bincount(train_pairs.relations, train_pairs.weights, len(Relation)).clip(1e-9)
    chances = train_pairs.weights * (shares / totals)[train_pairs.relations]
    weights = random.standard_normal((space.shape[1], _DIMENSIONS), np.float32) * 0.3 / _DIMENSIONS**0.5
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step, rows in enumerate(random.choice(len(chances), (_STEPS, _BATCH), p=chances / chances.sum()), 1):
        is_synonym = train_pairs.relations[rows] != Relation.ANTONYM
        slope = gradient(weights, space[pairs.rarer[rows]], space[pairs.commoner[rows]], is_synonym)
        mean += 0.1 * (slope - mean)
        square += 0.001 * (slope**2 - square)
        move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        weights -= _RATE * (1 - step / _STEPS) * (move + _DECAY * weights)
    return weights


def gradient(
    weights: np.ndarray, first: np.ndarray, second: np.ndarray, is_synonym: np.ndarray
) -> np.ndarray:
    """Of the mean logistic loss on the cosines of the mapped pairs."""
    one, other = first @ weights, second @ weights
    one_length, other_length = (np.linalg.norm(side, axis=1, keepdims=True) + 1e-9 for side in (one, other))
    one, other = one / one_length, other / other_length
    cosine = (one * other).sum(axis=1, keepdims=True)
    error = (expit(_SLOPE * cosine + _BIAS) - is_synonym[:, None]) * _SLOPE / len(cosine)
    return first.T @ (error * (other - cosine * one) / one_length) + second.T @ (
        error * (one - cosine * other) / other_length
    )

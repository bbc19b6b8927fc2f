"""The relational model of Bollegala et al. 2009, Eq. 3: sim(a, b) = xᵀ Λ σ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..patterns.clusters import cluster_patterns
from ..patterns.relational import relational_similarity, relational_weights

# Tuned on MEN and SimVerb.
_PRIOR_PAGES, _CHANCE_POWER = 100, 1.5
_HALFWAY = 0.25  # of the median synonym pair's score


def rates(frequencies: sparse.csr_array, pages: np.ndarray) -> sparse.csr_array:
    """Frequencies for each chance that the terms had to meet. `pages` has a row with those of both terms.

    The paper had 1,000 snippets of every pair. In a corpus, counts would measure how common the terms are.
    """
    chances = (np.sqrt(pages.prod(axis=1, dtype=float)) + _PRIOR_PAGES) ** _CHANCE_POWER
    return sparse.csr_array(sparse.diags_array(1 / chances) @ frequencies)


def halfway_score(synonym_scores: np.ndarray) -> float:
    """The score that `bounded` turns into one half."""
    return _HALFWAY * float(np.median(synonym_scores[synonym_scores > 0]))


def bounded(scores: np.ndarray, halfway: np.ndarray) -> np.ndarray:
    """From 0 to 1, in the same order. Rates span orders of magnitude, and people's ratings do not."""
    return scores / (scores + halfway)


class ThetaTrial(NamedTuple):
    """What clustering gave at one θ."""

    theta: float
    mean_similarity: float  # of the synonym pairs: the paper's Figure 2
    sparsity: float  # the share of clusters with one pattern: its Figure 3


def try_thetas(frequencies: sparse.csr_array) -> list[ThetaTrial]:
    """Returns a trial for each θ, given the pattern frequencies of synonym pairs."""
    trials = []
    for theta in np.linspace(0, 1, 11).round(1).tolist():
        clusters = cluster_patterns(frequencies, theta)
        features = clusters.features(frequencies)
        scores = relational_similarity(
            features, relational_weights(clusters.centroids(frequencies), features)
        )
        trials.append(
            ThetaTrial(theta, float(scores.mean()), float((np.bincount(clusters.of_pattern) == 1).mean()))
        )
    return trials


def best_theta(trials: Sequence[ThetaTrial]) -> float:
    """Eq. 8: argmax over θ of 1/|W| Σ sim(a, b)."""
    return max(trials, key=lambda trial: trial.mean_similarity).theta

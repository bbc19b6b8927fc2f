"""Bollegala et al. 2009, Eq. 8: the θ at which synonyms have the highest Eq. 3."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..patterns.clusters import cluster_patterns
from ..patterns.relational import relational_similarity, relational_weights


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

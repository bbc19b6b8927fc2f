"""The relational model of Bollegala et al. 2009, Eq. 3: sim(a, b) = xᵀ Λ σ."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..clusters import cluster_patterns


def relational_weights(centroids: sparse.csr_array, synonym_features: sparse.csr_array) -> np.ndarray:
    """Λσ, where Λ holds the cosines between clusters and σ is the centroid of the synonym pairs' features."""
    return weights_from_blocks([centroids], synonym_features.sum(axis=0) / max(1, synonym_features.shape[0]))


def weights_from_blocks(centroids: Iterable[sparse.csr_array], sigma: np.ndarray) -> np.ndarray:
    """With the clusters' centroids at unit length as the columns of C, Λ is CᵀC, and need never be built.

    C comes in blocks of rows, which are read twice.
    """
    squares = sum(np.bincount(rows.indices, rows.data.astype(float) ** 2, len(sigma)) for rows in centroids)
    lengths = np.sqrt(squares).clip(1e-12)
    scaled = sigma / lengths
    return (sum(rows.T @ (rows @ scaled) for rows in centroids) / lengths).astype(np.float32)


def relational_similarity(features: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    return features @ weights


class ThetaTrial(NamedTuple):
    theta: float
    mean_similarity: float  # of the synonym pairs: the paper's Figure 2
    sparsity: float  # the share of clusters with one pattern: its Figure 3


def try_thetas(frequencies: sparse.csr_array) -> list[ThetaTrial]:
    """For the pattern frequencies of synonym pairs."""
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

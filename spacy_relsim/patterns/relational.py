"""The relational model of Bollegala et al. 2009, Eq. 3: sim(a, b) = xᵀ Λ σ."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..scoring.model import StoredModel
from .clusters import Clusters
from .extraction import PatternSet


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
    """Returns Eq. 3 for each row of cluster features, given Λσ."""
    return features @ weights


@dataclass(frozen=True)
class PatternModel:
    patterns: PatternSet
    clusters: Clusters
    relational_weights: np.ndarray  # Λσ of Eq. 3
    cues: np.ndarray | None = None  # as in `PatternSection`

    @classmethod
    def from_model(cls, model: StoredModel, patterns: PatternSet) -> "PatternModel":
        """Takes a model, and its patterns in the words of the text that is to be read."""
        saved = model.parts.patterns
        clusters = Clusters(saved.clusters.astype(np.int32), saved.mu)
        return cls(patterns, clusters, model.parts.clusters.relational_weights, saved.cues)


def either_order(rows: sparse.csr_array) -> sparse.csr_array:
    """Add up the two rows that each pair has, one for each order of its terms."""
    return rows[0::2] + rows[1::2]

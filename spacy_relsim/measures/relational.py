"""The relational model of Bollegala et al. 2009, Eq. 3: sim(a, b) = xᵀ Λ σ."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize


def relational_weights(centroids: sparse.csr_array, synonym_features: sparse.csr_array) -> np.ndarray:
    """Λσ, where Λ holds the cosines between clusters and σ is the centroid of the synonym pairs' features.

    With the clusters' centroids at unit length as the columns of C, Λ is CᵀC, and need never be built.
    """
    unit = normalize(centroids, axis=0)
    sigma = synonym_features.sum(axis=0) / max(1, synonym_features.shape[0])
    return (unit.T @ (unit @ sigma)).astype(np.float32)


def relational_similarity(features: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    return features @ weights

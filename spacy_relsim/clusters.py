"""Pattern clusters and their features: Bollegala et al. 2009, Algorithm 1 and Eq. 5 to 7."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy import sparse


@dataclass(frozen=True)
class Clusters:
    of_pattern: np.ndarray
    mu: np.ndarray  # Eq. 5: μ(p) = Σ f(a, b, p) over all pairs

    def __len__(self) -> int:
        return int(self.of_pattern.max()) + 1

    @cached_property
    def pattern_weights(self) -> np.ndarray:
        """Eq. 6: w_ij = μ(p_i) / Σ μ(q) over the patterns q of cluster c_j."""
        return (self.mu / np.bincount(self.of_pattern, self.mu)[self.of_pattern]).astype(np.float32)

    @cached_property
    def leading_weights(self) -> np.ndarray:
        """The largest w_ij of each cluster."""
        largest = np.zeros(len(self), np.float32)
        np.maximum.at(largest, self.of_pattern, self.pattern_weights)
        return largest

    def features(self, frequencies: sparse.csr_array) -> sparse.csr_array:
        """Eq. 7: x_j = Σ w_ij f(a, b, p_i), for each row of pattern frequencies."""
        return frequencies @ self._weight_matrix

    def centroids(self, frequencies: sparse.csr_array) -> sparse.csr_array:
        """c_j = Σ p over the patterns of the cluster, as a column."""
        return frequencies @ self._membership(np.ones(len(self.mu), np.float32))

    @cached_property
    def _weight_matrix(self) -> sparse.csr_array:
        return self._membership(self.pattern_weights)

    def _membership(self, values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, self.of_pattern, np.arange(len(values) + 1, dtype=np.int32)))


def cluster_patterns(frequencies: sparse.csr_array, theta: float) -> Clusters:
    """Algorithm 1, for a row of frequencies a pair and a column a pattern."""
    by_pattern = frequencies.tocsc()
    mu = by_pattern.sum(axis=0, dtype=np.int64)
    order = np.argsort(-mu, kind="stable")
    slabs = frequencies.indptr.astype(np.int64)
    return Clusters(
        _cluster(
            order, by_pattern.indptr, by_pattern.indices, by_pattern.data.astype(np.int32), slabs, theta
        ),
        mu,
    )


@njit(cache=True, nogil=True)
def _cluster(
    order: np.ndarray,
    starts: np.ndarray,
    pairs: np.ndarray,
    counts: np.ndarray,
    slabs: np.ndarray,
    theta: float,
) -> np.ndarray:
    """A cluster that shares no pair with a pattern has cosine 0, so each pair lists the clusters it is in.

    Those lists are the centroids. They lie in slabs, each with room for all the patterns of its pair.
    """
    of_pattern = np.empty(len(order), np.int32)
    listed_cluster, listed_count = np.empty(len(pairs), np.int32), np.empty(len(pairs), np.int32)
    slab_ends = slabs[:-1].copy()
    dots, squared_norms = np.zeros(len(order), np.int64), np.zeros(len(order), np.int64)
    touched = np.empty(len(order), np.int32)
    cluster_count = 0
    for pattern in order:
        squared_norm = touched_count = 0
        for entry in range(starts[pattern], starts[pattern + 1]):
            count = int(counts[entry])
            squared_norm += count * count
            for place in range(slabs[pairs[entry]], slab_ends[pairs[entry]]):
                cluster = listed_cluster[place]
                if dots[cluster] == 0:
                    touched[touched_count] = cluster
                    touched_count += 1
                dots[cluster] += count * listed_count[place]

        best, best_cosine = 0, 0.0 if cluster_count else -np.inf
        for cluster in touched[:touched_count]:
            cosine = dots[cluster] / np.sqrt(float(squared_norm) * squared_norms[cluster])
            if cosine > best_cosine or (cosine == best_cosine and cluster < best):
                best, best_cosine = cluster, cosine
        is_new = best_cosine < theta
        if is_new:
            best = cluster_count
            cluster_count += 1
        of_pattern[pattern] = best
        squared_norms[best] += 2 * dots[best] + squared_norm
        for cluster in touched[:touched_count]:
            dots[cluster] = 0

        for entry in range(starts[pattern], starts[pattern + 1]):
            pair = pairs[entry]
            place = slab_ends[pair] if is_new else slabs[pair]
            while place < slab_ends[pair] and listed_cluster[place] != best:
                place += 1
            if place == slab_ends[pair]:
                listed_cluster[place], listed_count[place] = best, 0
                slab_ends[pair] += 1
            listed_count[place] += counts[entry]
    return of_pattern

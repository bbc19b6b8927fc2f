"""Pattern clusters and their features: Bollegala et al. 2009, Algorithm 1 and Eq. 5 to 7."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..util.compiled import compiled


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
    mu = frequencies.sum(axis=0, dtype=np.float64).astype(np.int64)
    order = np.argsort(-mu, kind="stable")
    columns = frequencies.tocsc()[:, order]
    entries = np.column_stack([columns.indices, columns.data]).astype(np.int32)
    starts, slabs = columns.indptr.astype(np.int64), frequencies.indptr.astype(np.int64)
    return Clusters(_cluster(order, starts, entries, slabs, np.zeros_like(entries), theta), mu)


def cluster_vectors(vectors: np.ndarray, mu: np.ndarray, theta: float, limit: int) -> Clusters:
    """Algorithm 1 on a unit vector for each pattern. Past `limit` clusters, each joins the nearest."""
    totals, directions = np.zeros((2, limit, vectors.shape[1]), np.float32)
    of_pattern, count = np.empty(len(mu), np.int32), 0
    for pattern in np.argsort(-mu, kind="stable").tolist():
        cosines = directions[:count] @ vectors[pattern]
        is_new = not count or (count < limit and cosines.max() < theta)
        of_pattern[pattern] = best = count if is_new else cosines.argmax()
        totals[best] += vectors[pattern]
        directions[best] = totals[best] / (np.linalg.norm(totals[best]) or 1)
        count += is_new
    return Clusters(of_pattern, mu)


@compiled
def _cluster(
    order: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    slabs: np.ndarray,
    listed: np.ndarray,
    theta: float,
) -> np.ndarray:
    """A cluster that shares no pair with a pattern has cosine 0, so each pair lists the clusters it is in.

    Those lists are the centroids. They lie in slabs, each with room for all the patterns of its pair.
    `entries` has rows of a pair and a count, and `listed` rows of a cluster and a count.
    """
    of_pattern = np.empty(len(order), np.int32)
    slab_ends = slabs[:-1].copy()
    dots, squared_norms = np.zeros(len(order), np.int64), np.zeros(len(order), np.int64)
    touched = np.empty(len(order) + 1, np.uint32)
    cluster_count = 0
    for rank, pattern in enumerate(order):
        squared_norm, touched_count = 0, np.uint64(0)
        for entry in range(starts[rank], starts[rank + 1]):
            pair, count = entries[entry, 0], int(entries[entry, 1])
            squared_norm += count * count
            # Unsigned, and without a branch, this loop is twice as fast.
            for place in range(np.uint64(slabs[pair]), np.uint64(slab_ends[pair])):
                cluster = np.uint32(listed[place, 0])
                touched[touched_count] = cluster
                touched_count += np.uint64(dots[cluster] == 0)
                dots[cluster] += count * listed[place, 1]

        best, best_cosine, best_dot = 0, 0.0 if cluster_count else -np.inf, 0
        least = 0.99 * theta**2 * squared_norm  # spares the root where the cosine is surely too low
        for cluster in touched[:touched_count]:
            dot, dots[cluster] = dots[cluster], 0
            if float(dot) ** 2 >= least * squared_norms[cluster]:
                cosine = dot / np.sqrt(float(squared_norm) * squared_norms[cluster])
                if cosine > best_cosine or (cosine == best_cosine and cluster < best):
                    best, best_cosine, best_dot = int(cluster), cosine, dot
        is_new = best_cosine < theta
        if is_new:
            best, best_dot = cluster_count, 0
            cluster_count += 1
        of_pattern[pattern] = best
        squared_norms[best] += 2 * best_dot + squared_norm

        for entry in range(starts[rank], starts[rank + 1]):
            pair = entries[entry, 0]
            spot = slab_ends[pair] if is_new else slabs[pair]
            while spot < slab_ends[pair] and listed[spot, 0] != best:
                spot += 1
            if spot == slab_ends[pair]:
                listed[spot, 0] = best
                slab_ends[pair] += 1
            listed[spot, 1] += entries[entry, 1]
    return of_pattern

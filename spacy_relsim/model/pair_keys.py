"""A pair of term ids as one integer, and searches among sorted keys."""

from typing import NamedTuple

import numpy as np


class Pairs(NamedTuple):
    """Distinct pairs of term ids, sorted by the rarer term and then the commoner."""

    rarer: np.ndarray
    commoner: np.ndarray

    @classmethod
    def from_keys(cls, keys: np.ndarray) -> "Pairs":
        return cls((keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32))

    @property
    def keys(self) -> np.ndarray:
        return pair_keys(self.rarer, self.commoner)

    def starts(self, term_count: int) -> np.ndarray:
        """The pairs whose rarer term is t are rows starts[t]:starts[t + 1]."""
        return np.searchsorted(self.rarer, np.arange(term_count + 1)).astype(np.int32)

    def take(self, rows: np.ndarray | slice) -> "Pairs":
        return Pairs(self.rarer[rows], self.commoner[rows])


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for a pair in either order, which sorts as `Pairs` are sorted."""
    return (np.maximum(first, second).astype(np.int64) << 32) | np.minimum(first, second)


def rows_within(sorted_keys: np.ndarray, terms: range) -> slice:
    """Where the pairs lie whose rarer term is among these."""
    return slice(*np.searchsorted(sorted_keys, [terms.start << 32, terms.stop << 32]).tolist())


def distinct(keys: np.ndarray) -> np.ndarray:
    # Without the counts, np.unique takes a route that is many times slower on keys like these.
    return np.unique(keys, return_counts=True)[0]


def rows_of(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each key is, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    rows = np.searchsorted(sorted_keys, keys)
    return np.where(sorted_keys.take(rows, mode="clip") == keys, rows, -1)


def contains(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return rows_of(sorted_keys, keys) >= 0

"""The pairs worth scoring: those that the text connects, and those whose vectors are near."""

from dataclasses import dataclass

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import Pairs, cooccurring_pairs, pair_keys
from ..work import Work, blocks
from .space import cosines

# The fewer snippets a pair has, the nearer its vectors must be for them to change its score.
_MIN_COSINE_BY_SNIPPETS = np.array([np.inf, 0.2, 0.1, 0.05, 0.0, -np.inf], np.float32)
OCCURRENCES_PER_TASK = 150_000


@dataclass(frozen=True)
class Candidates:
    keys: np.ndarray  # sorted
    is_near: np.ndarray


def find_candidates(
    index: Index, space: np.ndarray, nearest: np.ndarray, window: int, work: Work
) -> Candidates:
    def cooccurring(terms: range) -> np.ndarray:
        pairs, counts = cooccurring_pairs(index, terms, window)
        return pairs.keys[cosines(space, pairs) >= _MIN_COSINE_BY_SNIPPETS.take(counts, mode="clip")]

    near = distinct(pair_keys(np.arange(len(nearest))[:, None], nearest))
    parts = work.map("Finding pairs", cooccurring, blocks(index.counts, OCCURRENCES_PER_TASK))
    keys = distinct(np.concatenate([near, *parts]))
    return Candidates(keys, contains(near, keys))


def pair_blocks(index: Index, pairs: Pairs) -> list[slice]:
    """Runs of pairs of about equal work. All the pairs of one rarer term stay together."""
    pair_counts = np.bincount(pairs.rarer, minlength=len(index))
    starts = np.concatenate([[0], np.cumsum(pair_counts)])
    costs = np.where(pair_counts > 0, index.counts + pair_counts, 0)
    runs = (slice(starts[terms.start], starts[terms.stop]) for terms in blocks(costs, OCCURRENCES_PER_TASK))
    return [run for run in runs if run.stop > run.start]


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

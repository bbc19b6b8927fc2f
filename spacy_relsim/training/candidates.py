"""The pairs worth scoring: those that the text connects, and those whose vectors are near."""

from dataclasses import dataclass

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import Pairs, cooccurring_pairs, pair_keys
from ..work import Results, Work, blocks
from .space import cosines

# The fewer snippets a pair has, the nearer its vectors must be for them to change its score.
_MIN_COSINE_BY_SNIPPETS = np.array([np.inf, 0.2, 0.1, 0.05, 0.0, -np.inf], np.float32)
OCCURRENCES_PER_TASK = 150_000
_OCCURRENCES_PER_NEAR_PAIR = 2  # that cost a task as much


@dataclass(frozen=True)
class Candidates:
    terms: list[range]  # the rarer terms of each block
    blocks: Results[np.ndarray]  # sorted keys
    near: np.ndarray  # those that their vectors alone make candidates

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def contain(self, sorted_keys: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [
                contains(own, sorted_keys[rows_within(sorted_keys, terms)])
                for terms, own in zip(self.terms, self.blocks, strict=True)
            ]
        )


def find_candidates(
    index: Index, space: np.ndarray, nearest: np.ndarray, window: int, work: Work
) -> Candidates:
    near = work.quiet().once(
        "near pairs", lambda _: distinct(pair_keys(np.arange(len(nearest))[:, None], nearest))
    )

    def find(terms: range) -> np.ndarray:
        pairs, counts = cooccurring_pairs(index, terms, window)
        met = pairs.keys[cosines(space, pairs) >= _MIN_COSINE_BY_SNIPPETS.take(counts, mode="clip")]
        return distinct(np.concatenate([met, near[rows_within(near, terms)]]))

    ranges = blocks(index.costs + _OCCURRENCES_PER_NEAR_PAIR * nearest.shape[1], OCCURRENCES_PER_TASK)
    return Candidates(ranges, work.map("Finding pairs", find, ranges), near)


def pair_blocks(index: Index, pairs: Pairs) -> list[slice]:
    """Runs of pairs of about equal work. All the pairs of one rarer term stay together."""
    pair_counts = np.bincount(pairs.rarer, minlength=len(index))
    starts = np.concatenate([[0], np.cumsum(pair_counts)])
    costs = np.where(pair_counts > 0, index.costs + pair_counts, 0)
    runs = (slice(starts[terms.start], starts[terms.stop]) for terms in blocks(costs, OCCURRENCES_PER_TASK))
    return [run for run in runs if run.stop > run.start]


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

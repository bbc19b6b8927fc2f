"""The pairs worth scoring: those that the text connects, and those whose vectors are near."""

from dataclasses import dataclass

import numpy as np

from ..corpus import snippets
from ..corpus.index import Index
from ..corpus.snippets import cooccurring_pairs
from ..embeddings.space import cosines
from ..model.pair_keys import contains, distinct, pair_keys, rows_within
from ..work import Results, Work, blocks

# Not tuned. The fewer snippets a pair has, the nearer its vectors must be for them to change its score.
_MIN_COSINE_BY_SNIPPETS = np.array([np.inf, 0.2, 0.1, 0.05, 0.0, -np.inf], np.float32)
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
    """Returns each term with its `nearest`, and the pairs that meet within `window` words."""
    near = work.quiet().checkpoint(
        "near pairs", lambda _: distinct(pair_keys(np.arange(len(nearest))[:, None], nearest))
    )

    def find(terms: range) -> np.ndarray:
        pairs, counts = cooccurring_pairs(index, terms, window)
        met = pairs.keys[cosines(space, pairs) >= _MIN_COSINE_BY_SNIPPETS.take(counts, mode="clip")]
        return distinct(np.concatenate([met, near[rows_within(near, terms)]]))

    ranges = blocks(
        index.costs + _OCCURRENCES_PER_NEAR_PAIR * nearest.shape[1], snippets.OCCURRENCES_PER_TASK
    )
    return Candidates(ranges, work.map("Finding pairs", find, ranges), near)

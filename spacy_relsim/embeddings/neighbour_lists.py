"""Keeps each term's best neighbours as scored pairs stream by."""

import numpy as np

from ..model.pair_keys import Pairs
from ..util.compiled import compiled

NEIGHBOURS = 16


class NeighbourLists:
    """The best terms offered so far, one of each variant group, and then -1. Of equals, the first wins."""

    def __init__(self, variant_groups: np.ndarray) -> None:
        self._groups = np.array(variant_groups, np.int32)
        self.terms = np.full((len(variant_groups), NEIGHBOURS), -1, np.int32)
        self._scores = np.full(self.terms.shape, -np.inf, np.float32)

    def offer(
        self, pairs: Pairs, scores: np.ndarray, offer_rarer: np.ndarray, offer_commoner: np.ndarray
    ) -> None:
        """Takes scored pairs, and whether each one's rarer and commoner term may be the other's neighbour."""
        is_offered = np.column_stack([offer_commoner, offer_rarer])
        owners, others = np.column_stack(pairs), np.column_stack(pairs[::-1])
        offers = owners[is_offered], others[is_offered], scores.astype(np.float32)[is_offered.nonzero()[0]]
        _insert(*offers, self._groups, self.terms, self._scores)


@compiled
def _insert(
    owners: np.ndarray,
    others: np.ndarray,
    scores: np.ndarray,
    groups: np.ndarray,
    terms: np.ndarray,
    best: np.ndarray,
) -> None:
    for owner, other, score in zip(owners, others, scores):  # noqa: B905 (Numba has no `strict`)
        if score <= best[owner, -1]:
            continue
        place = 0  # of the term that gives way: one of the same group, or else the last
        while (
            place < NEIGHBOURS - 1
            and terms[owner, place] >= 0
            and groups[terms[owner, place]] != groups[other]
        ):
            place += 1
        if score <= best[owner, place]:
            continue
        while place > 0 and best[owner, place - 1] < score:
            terms[owner, place], best[owner, place] = terms[owner, place - 1], best[owner, place - 1]
            place -= 1
        terms[owner, place], best[owner, place] = other, score

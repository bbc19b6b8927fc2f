"""Labelled pairs, as arrays of term ids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.pair_keys import Pairs, pair_keys
from ..model.relations import INVERSES
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair


@dataclass(frozen=True)
class Labelled:
    """Pairs by sorted key. A relation is what the commoner term is to the rarer."""

    keys: np.ndarray
    relations: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, pairs: Sequence[LabelledPair], vocabulary: Vocabulary) -> "Labelled":
        """The pairs whose terms are known and differ. Of rows that fold to one pair, the heaviest counts."""
        first, second = term_ids([pair[:2] for pair in pairs], vocabulary)
        relations = np.array([pair.relation for pair in pairs], np.uint8)
        relations = np.where(first > second, relations, np.array(INVERSES, np.uint8)[relations])
        weights = np.array([pair.weight for pair in pairs], np.float32)
        usable = np.flatnonzero((first >= 0) & (second >= 0) & (first != second))
        order = usable[np.lexsort((relations[usable], -weights[usable]))]
        keys, heaviest = np.unique(pair_keys(first, second)[order], return_index=True)
        return cls(keys, relations[order[heaviest]], weights[order[heaviest]])

    @property
    def pairs(self) -> Pairs:
        return Pairs.from_keys(self.keys)

    def take(self, rows: np.ndarray | slice) -> "Labelled":
        return Labelled(self.keys[rows], self.relations[rows], self.weights[rows])


def term_ids(pairs: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """Returns the ids of the pairs' first and second terms, with -1 for an unknown one."""
    ids = vocabulary.find_many([text for pair in pairs for text in pair])
    return ids[0::2], ids[1::2]

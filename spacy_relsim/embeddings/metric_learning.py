"""Linear metric learning: the space shrinks where synonyms differ, and stretches where only opposites do."""

import numpy as np
from scipy import linalg

from ..labels.labelled import Labelled
from ..model.relations import Relation
from .space import principal_axes, unit

# Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
_STRETCH, _SHRINK = 0.33, 0.27  # powers of the spreads
_RIDGE = 0.3  # of the synonyms' mean spread
_PAIRS_AT_ONCE = 8192


def reshaped(wide: np.ndarray, train_pairs: Labelled, dimensions: int) -> np.ndarray:
    """Returns the space to store, by generalised eigenvectors of the opposites' and synonyms' spreads."""
    synonyms = _spread(wide, train_pairs.take(train_pairs.relations >= Relation.NEAR_SYNONYM))
    opposites = _spread(wide, train_pairs.take(train_pairs.relations == Relation.ANTONYM))
    ridge = np.eye(len(synonyms)) * _RIDGE * np.trace(synonyms) / len(synonyms)
    ratios, directions = linalg.eigh(opposites + ridge, synonyms + ridge)
    stretch = directions * ratios.clip(1) ** _STRETCH @ np.linalg.inv(directions)
    spreads, axes = np.linalg.eigh(synonyms + ridge)
    mapping = (stretch @ (axes * spreads**-_SHRINK) @ axes.T).astype(np.float32)
    return unit(
        wide @ (mapping @ principal_axes(lambda rows: wide[rows] @ mapping, dimensions)), in_place=True
    )


def _spread(space: np.ndarray, labelled: Labelled) -> np.ndarray:
    """The weighted mean outer product of the pairs' differences."""
    total, pairs = np.zeros((space.shape[1],) * 2), labelled.pairs
    for start in range(0, len(labelled.keys), _PAIRS_AT_ONCE):
        rows = slice(start, start + _PAIRS_AT_ONCE)
        differences = space[pairs.rarer[rows]] - space[pairs.commoner[rows]]
        total += differences.T @ (differences * labelled.weights[rows, None])
    return total / labelled.weights.sum()

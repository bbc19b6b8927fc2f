"""Softmax regression on very sparse rows. AdaGrad lets a rare cluster learn as fast as a common one,
and takes a second where scikit-learn's solvers take a minute."""

from typing import NamedTuple

import numpy as np

from ..util.compiled import compiled

_RATE = 0.6
_DAMPING = 0.3  # keeps the weights of a column with few examples near 0
_EPOCHS = 2


class SparseRows(NamedTuple):
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def fit_softmax(
    rows: SparseRows,
    width: int,
    chosen: np.ndarray,
    classes: np.ndarray,
    importance: np.ndarray,
    class_count: int,
    seed: int,
) -> np.ndarray:
    """A weight for each column and class, from the chosen rows."""
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(chosen) for _ in range(_EPOCHS)])
    weights = np.zeros((width, class_count), np.float32)
    _descend(*rows, classes, importance, order, weights)
    return weights


@compiled
def log_odds(rows: SparseRows, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = np.zeros((len(chosen), weights.shape[1]), np.float32)
    for place, row in enumerate(chosen):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            for kind in range(weights.shape[1]):
                odds[place, kind] += weights[rows.columns[entry], kind] * rows.values[entry]
    return odds


@compiled
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
) -> None:
    squared_slopes = np.full(weights.shape, _DAMPING, np.float32)
    errors = np.empty(weights.shape[1], np.float64)
    for row in order:
        errors[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            for kind in range(len(errors)):
                errors[kind] += weights[columns[entry], kind] * values[entry]
        errors[:] = np.exp(errors - errors.max())
        errors /= errors.sum()
        errors[classes[row]] -= 1
        for entry in range(starts[row], starts[row + 1]):
            for kind in range(len(errors)):
                slope = importance[row] * errors[kind] * values[entry]
                squared_slopes[columns[entry], kind] += slope * slope
                weights[columns[entry], kind] -= _RATE * slope / np.sqrt(squared_slopes[columns[entry], kind])

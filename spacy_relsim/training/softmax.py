"""Softmax regression on very sparse rows. AdaGrad lets a rare cluster learn as fast as a common one,
and takes a second where scikit-learn's solvers take a minute."""

import numpy as np
from numba import njit
from scipy import sparse

_RATE = 0.6
_DAMPING = 0.3  # keeps the weights of a column with few examples near 0
_EPOCHS = 2


def fit_softmax(
    rows: sparse.csr_array, classes: np.ndarray, importance: np.ndarray, class_count: int, seed: int
) -> np.ndarray:
    """A weight for each column and class."""
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(classes)) for _ in range(_EPOCHS)])
    weights = np.zeros((rows.shape[1], class_count), np.float32)
    _descend(rows.indptr, rows.indices, rows.data, classes, importance, order, weights)
    return weights


@njit(cache=True, nogil=True)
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

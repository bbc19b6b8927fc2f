"""Ridge regression, for many targets at once."""

import numpy as np
from scipy import sparse


def ridge(features: np.ndarray, targets: np.ndarray, strength: float = 1.0) -> np.ndarray:
    """Returns the W that minimises |features W - targets|² + strength |W|²."""
    gram = features.T @ features + strength * np.eye(features.shape[1], dtype=np.float32)
    return np.linalg.solve(gram, features.T @ targets)


def sparse_ridge(features: sparse.csr_array, targets: np.ndarray, strength: float, steps: int) -> np.ndarray:
    """As `ridge`, by preconditioned conjugate gradients. SciPy's solvers take one target at a time."""
    transposed = features.T.tocsr()
    inverse = 1 / (transposed.power(2).sum(axis=1) + strength).astype(np.float32)[:, None]
    residual = transposed @ targets
    weights, direction = np.zeros_like(residual), residual * inverse
    size = np.einsum("ij,ij->j", residual, direction)
    for _ in range(steps):
        moved = transposed @ (features @ direction) + strength * direction
        step = size / (np.einsum("ij,ij->j", direction, moved) + 1e-20)
        weights += step * direction
        residual -= step * moved
        scaled, previous = residual * inverse, size
        size = np.einsum("ij,ij->j", residual, scaled)
        direction = scaled + size / (previous + 1e-20) * direction
    return weights

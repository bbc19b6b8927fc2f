"""The SVD of a sparse matrix that is too large to hold at once."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import linalg, sparse

from ..util.compiled import compiled

_SPARE_DIMENSIONS = 16
_POWER_STEPS = 2


def leading_axes(
    read_blocks: Callable[[], Iterable[sparse.csr_array]], width: int, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The greatest singular values, and their right vectors as columns, of a matrix that comes in blocks of
    rows. This is randomised SVD. scikit-learn's needs the whole matrix in memory."""
    product = np.random.default_rng(seed).standard_normal((width, count + _SPARE_DIMENSIONS), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = np.ascontiguousarray(linalg.qr(product, mode="economic", check_finite=False)[0])
        product = np.zeros_like(basis)
        for rows in read_blocks():
            _add_gram_product(rows.indptr, rows.indices, rows.data, basis, product)
    # Nyström's approximation of AᵀA is product @ inverse(basisᵀ product) @ productᵀ.
    values, turns = np.linalg.eigh((basis.T @ product).astype(np.float64))
    is_real = values > values[-1] * 1e-6
    root = product @ (turns * np.where(is_real, values, np.inf) ** -0.5).astype(np.float32)
    squares, turns = np.linalg.eigh((root.T @ root).astype(np.float64))
    strengths = np.sqrt(squares[::-1][:count].clip(1e-12))
    return strengths, root @ (turns[:, ::-1][:, :count] / strengths.clip(strengths[0] * 1e-3)).astype(
        np.float32
    )


@compiled(fastmath=True)
def add_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, result: np.ndarray
) -> None:
    """result += A @ dense, for the sparse A."""
    for row in range(len(starts) - 1):
        total = result[row]
        for entry in range(starts[row], starts[row + 1]):
            value, other = values[entry], dense[columns[entry]]
            for axis in range(len(total)):
                total[axis] += value * other[axis]


@compiled(fastmath=True)
def _add_gram_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, result: np.ndarray
) -> None:
    """result += Aᵀ @ A @ dense, for the sparse A."""
    image = np.zeros((len(starts) - 1, dense.shape[1]), np.float32)
    add_product(starts, columns, values, dense, image)
    for row in range(len(starts) - 1):
        own = image[row]
        for entry in range(starts[row], starts[row + 1]):
            value, total = values[entry], result[columns[entry]]
            for axis in range(len(total)):
                total[axis] += value * own[axis]

"""The one vector space that a model keeps, and nearness in it."""

from collections.abc import Mapping

import numpy as np
from numba import njit

from ..corpus.snippets import Pairs
from ..work import Work
from .vectors import unit

DIMENSIONS = 256
COMMON_TERMS = 60_000  # only these are near others on vectors alone; rarer terms' vectors are too noisy
_SHARES = {"topic": 1.0, "slot": 0.25, "pretrained": 3.0}
_ROWS_PER_TASK = 512


def joint_space(vectors: Mapping[str, np.ndarray]) -> np.ndarray:
    return principal_part(np.hstack([vectors[kind] * _SHARES[kind] ** 0.5 for kind in vectors]))


def principal_part(vectors: np.ndarray) -> np.ndarray:
    common = vectors[: COMMON_TERMS // 2]
    _, axes = np.linalg.eigh(common.T @ common)
    return unit(vectors @ axes[:, ::-1][:, :DIMENSIONS])


def nearest_terms(space: np.ndarray, count: int, work: Work) -> tuple[np.ndarray, np.ndarray]:
    """For each term, the nearest other common terms and their cosines, nearest first."""
    common = space[:COMMON_TERMS]
    count = min(count, len(common) - 1)

    def search(start: int) -> tuple[np.ndarray, np.ndarray]:
        return _highest(space[start : start + _ROWS_PER_TASK] @ common.T, start, count)

    parts = list(work.map("Finding near terms", search, range(0, len(space), _ROWS_PER_TASK)))
    terms, values = (np.vstack(column) for column in zip(*parts, strict=True))
    return terms, values


@njit(cache=True, nogil=True)
def _highest(similarities: np.ndarray, first_term: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    terms = np.zeros((len(similarities), count), np.int32)
    values = np.full(terms.shape, -np.inf, np.float32)
    for row in range(len(similarities)):
        floor = values[row, -1]
        for term in range(similarities.shape[1]):
            value = similarities[row, term]
            if value > floor and term != first_term + row:
                place = count - 1
                while place > 0 and values[row, place - 1] < value:
                    terms[row, place], values[row, place] = terms[row, place - 1], values[row, place - 1]
                    place -= 1
                terms[row, place], values[row, place] = term, value
                floor = values[row, -1]
    return terms, values


@njit(cache=True, nogil=True, fastmath=True)
def cosines(space: np.ndarray, pairs: Pairs) -> np.ndarray:
    result = np.empty(len(pairs.rarer), np.float32)
    for row in range(len(result)):
        first, second = space[pairs.rarer[row]], space[pairs.commoner[row]]
        total = np.float32(0)
        for axis in range(len(first)):
            total += first[axis] * second[axis]
        result[row] = total
    return result

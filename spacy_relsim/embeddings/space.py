"""The one vector space that a model keeps, and nearness in it."""

from collections.abc import Callable, Mapping

import numpy as np
from sklearn.preprocessing import normalize

from ..model.pair_keys import Pairs
from ..util.compiled import compiled
from ..work import Work
from ..work.merging import concatenated

# Tuned on SimVerb and MEN.
DIMENSIONS = 256
COMMON_TERMS = 60_000  # only these are near others on vectors alone; rarer terms' vectors are too noisy
WIDE_DIMENSIONS = 512  # of the space from which maps are learned
_SHARES = {"topic": 1.0, "slot": 0.4, "defined": 1.0, "linked": 0.7, "pretrained": 2.5, "encoded": 3.0}
_ROWS_PER_TASK = 2048
_ROWS_AT_ONCE = 256


def joint_space(vectors: Mapping[str, np.ndarray], dimensions: int = DIMENSIONS) -> np.ndarray:
    """Returns the principal components of all spaces side by side, the strongest first."""

    def side_by_side(rows: slice) -> np.ndarray:
        return np.hstack([vectors[kind][rows] * _SHARES[kind] ** 0.5 for kind in vectors])

    axes = principal_axes(side_by_side, dimensions)
    space = np.empty((len(vectors["topic"]), axes.shape[1]), np.float32)
    for rows in _slices(len(space), _ROWS_PER_TASK):
        space[rows] = unit(side_by_side(rows) @ axes)
    return space


def principal_axes(vectors_of: Callable[[slice], np.ndarray], count: int) -> np.ndarray:
    """Of the common terms, as columns. `vectors_of` gives the rows of a run of terms."""
    parts = (vectors_of(rows) for rows in _slices(COMMON_TERMS // 2, _ROWS_PER_TASK))
    _, axes = np.linalg.eigh(sum(part.T @ part for part in parts))
    return np.ascontiguousarray(axes[:, ::-1][:, :count])


def _slices(stop: int, size: int, start: int = 0) -> list[slice]:
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def nearest_terms(space: np.ndarray, count: int, work: Work) -> tuple[np.ndarray, np.ndarray]:
    """For each term, the nearest other common terms and their cosines, nearest first."""
    common = space[:COMMON_TERMS]
    count = min(count, len(common) - 1)

    def search(run: slice) -> tuple[np.ndarray, ...]:
        steps = _slices(run.stop, _ROWS_AT_ONCE, run.start)
        return concatenated(_highest(space[rows] @ common.T, rows.start, count) for rows in steps)

    terms, values = concatenated(work.map("Finding near terms", search, _slices(len(space), _ROWS_PER_TASK)))
    return terms, values


@compiled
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


@compiled(fastmath=True)
def cosines(space: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Returns the cosine of each pair, in a space of unit vectors."""
    result = np.empty(len(pairs.rarer), np.float32)
    for row in range(len(result)):
        first, second = space[pairs.rarer[row]], space[pairs.commoner[row]]
        total = np.float32(0)
        for axis in range(len(first)):
            total += first[axis] * second[axis]
        result[row] = total
    return result


def unit(vectors: np.ndarray, *, in_place: bool = False) -> np.ndarray:
    """Returns the rows at length 1."""
    vectors = vectors.astype(np.float32, copy=False)
    return normalize(vectors, copy=not in_place) if len(vectors) else vectors

"""The stored vectors, which score any pair that the table lacks."""

import numpy as np

UNIT = 127  # the length of a vector in its int8 steps
CURVE_STEPS = 1024  # points of the curve for each unit of cosine
_DOT_PER_STEP = 16
_ROWS_AT_ONCE = 512  # which stay in the processor's cache


def curve_cosines() -> np.ndarray:
    """The cosine at each point of the curve. Rounding can carry a stored cosine a little past 1."""
    return np.arange(-2 * CURVE_STEPS, 2 * CURVE_STEPS) * _DOT_PER_STEP / UNIT**2


class Vectors:
    """Sums of int8 products are exact in int16 and float32, so every route gives the same score."""

    def __init__(self, values: np.ndarray, curve: np.ndarray) -> None:
        self.values, self.curve = values, curve
        self._by_step = np.roll(
            curve.astype(np.float64), 2 * CURVE_STEPS
        )  # a negative step counts from the end
        self._curve_list: list[float] = self._by_step.tolist()

    def score(self, first: int, second: int) -> float:
        return self.score_of_dot(self.dot(self.values[first], self.values[second]))

    @staticmethod
    def dot(first: np.ndarray, second: np.ndarray) -> int:
        return int(first.astype(np.float32).dot(second.astype(np.float32)))

    def score_of_dot(self, dot: int) -> float:
        return self._curve_list[dot // _DOT_PER_STEP]

    def scores(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        dots = np.empty(len(first), np.int32)
        for start in range(0, len(first), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            one, other = self.values.take(first[rows], axis=0), self.values.take(second[rows], axis=0)
            dots[rows] = np.einsum("ij,ij->i", one, other, dtype=np.int16)
        return self.scores_of_dots(dots)

    def scores_of_dots(self, dots: np.ndarray) -> np.ndarray:
        return self._by_step.take(dots // _DOT_PER_STEP)

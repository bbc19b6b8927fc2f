"""Semantic Word Distance: Menaha and Anupriya, Eq. 3 to 5."""

from collections.abc import Sequence


def word_ratio(frequencies: Sequence[tuple[int, int]]) -> float:
    """Wr(x, y) = 1/M Σ max(I(x), I(y)) (f(x) + 1) / (f(y) + 1), over M pages."""
    return sum((x + 1) / (y + 1) for x, y in frequencies if x or y) / len(frequencies)


def swd(frequencies: Sequence[tuple[int, int]]) -> float:
    """|(Wr(x, y) + Wr(y, x)) / 2 - 1|, or -1 if neither word occurs. 0 is the closest."""
    if not any(map(any, frequencies)):
        return -1.0
    return abs((word_ratio(frequencies) + word_ratio([(y, x) for x, y in frequencies])) / 2 - 1)

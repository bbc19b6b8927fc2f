"""Where the marks of a plot go, in SVG's coordinates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LEFT, RIGHT, TOP, BOTTOM = 56, 388, 12, 236


class Plot(NamedTuple):
    """What the page's template needs to draw one plot."""

    title: str
    x_label: str
    y_label: str
    points: list[tuple[float, float, str]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    is_line: bool


def plot(
    title: str,
    x_label: str,
    y_label: str,
    xs: Sequence[float],
    ys: Sequence[float],
    names: Sequence[str] = (),
) -> Plot:
    """A line, or with `names` a point for each."""
    (x_places, x_ticks), (y_places, y_ticks) = _axis(xs, LEFT, RIGHT), _axis(ys, BOTTOM, TOP)
    labels = names or [f"{x:g}: {y:.3g}" for x, y in zip(xs, ys, strict=True)]
    return Plot(
        title,
        x_label,
        y_label,
        list(zip(x_places, y_places, labels, strict=True)),
        x_ticks,
        y_ticks,
        not names,
    )


def _axis(values: Sequence[float], start: int, end: int) -> tuple[list[float], list[tuple[float, str]]]:
    low, high = min(0, *values), max(1e-9, *values)
    power = 10 ** np.floor(np.log10((high - low) / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= (high - low) * 0.999)
    ticks = step * np.arange(np.floor(low / step), np.ceil(high / step - 1e-6) + 1)

    def places(numbers: Sequence[float] | np.ndarray) -> list[float]:
        return [round(float(np.interp(number, ticks[[0, -1]], [start, end])), 1) for number in numbers]

    return places(values), list(zip(places(ticks), (f"{tick:g}" for tick in ticks), strict=True))

"""The small networks that weigh a word's readings. `benchmarks/fit_*.py` fit them to labels."""

import json
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

Features = Mapping[str, float]


class Network(NamedTuple):
    names: Sequence[str]  # of the features
    first: np.ndarray
    biases: np.ndarray
    second: np.ndarray
    bias: float

    def odds(self, rows: Sequence[Features]) -> np.ndarray:
        """Of each row against none."""
        values = np.array(list(map(itemgetter(*self.names), rows)), float).reshape(-1, len(self.names))
        return np.exp(np.tanh(values.dot(self.first) + self.biases).dot(self.second) + self.bias)

    def chances(self, rows: Sequence[Features]) -> list[float]:
        """Of each row on its own."""
        return [odds / (1 + odds) for odds in self.odds(rows).tolist()]


def read_network(path: Path) -> Network:
    saved = json.loads(path.read_bytes())
    return Network(**saved | {part: np.array(saved[part]) for part in ("first", "biases", "second")})

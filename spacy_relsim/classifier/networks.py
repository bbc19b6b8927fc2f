"""The forward pass of the two networks that give a pair's relation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..model.storage import Section


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """A column for each relation."""
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            rows = np.maximum(rows @ weights + biases, 0)
        return softmax(rows @ self.weights[-1] + self.biases[-1], axis=1)

    @classmethod
    def from_section(cls, section: Section, name: str) -> "Network":
        layers = range(sum(array.startswith(f"{name}_weights_") for array in section))
        return cls(
            *([section[f"{name}_{kind}_{layer}"] for layer in layers] for kind in ("weights", "biases"))
        )

    def to_section(self, name: str) -> Section:
        return {
            f"{name}_{kind}_{layer}": array
            for kind, arrays in (("weights", self.weights), ("biases", self.biases))
            for layer, array in enumerate(arrays)
        }


_FIRST_OPINION = 0.35
_LEANINGS = np.array([1, 1, 3, 3, 1.5, 1.5, 1.5, 1.5], np.float32)  # a missed opposite or sibling costs most


@dataclass(frozen=True)
class Networks:
    first: Network
    second: Network

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        odds = (self.first.probabilities(rows) + 1e-4) ** _FIRST_OPINION * _LEANINGS
        odds *= (self.second.probabilities(rows) + 1e-5) ** (1 - _FIRST_OPINION)
        return odds / odds.sum(axis=1, keepdims=True)

    @classmethod
    def from_section(cls, section: Section) -> "Networks":
        return cls(Network.from_section(section, "first"), Network.from_section(section, "second"))

    def to_section(self) -> Section:
        return self.first.to_section("first") | self.second.to_section("second")

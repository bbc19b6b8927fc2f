"""The forward pass of the two networks that give a pair's relation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..model.format import Layers


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """A column for each relation."""
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            rows = np.maximum(rows @ weights + biases, 0)
        return softmax(rows @ self.weights[-1] + self.biases[-1], axis=1)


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
    def of(cls, saved: dict[str, Layers]) -> "Networks":
        return cls(Network(*saved["first"]), Network(*saved["second"]))

    def layers(self) -> dict[str, Layers]:
        return {name: Layers(network.weights, network.biases) for name, network in vars(self).items()}

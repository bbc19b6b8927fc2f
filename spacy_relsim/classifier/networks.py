"""The forward pass of a multilayer perceptron."""

import numpy as np
from scipy.special import softmax

from ..model.format import Layers


def forward(network: Layers, rows: np.ndarray) -> np.ndarray:
    """Takes a row of features for each pair, and returns a row of probabilities, one for each relation."""
    for weights, biases in zip(network.weights[:-1], network.biases[:-1], strict=True):
        rows = np.maximum(rows @ weights + biases, 0)
    return softmax(rows @ network.weights[-1] + network.biases[-1], axis=1)

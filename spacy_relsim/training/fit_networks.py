"""The default scorer: a small network from a pair's evidence, counts and cosines to its relation."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ..classifier.networks import Network
from ..labels.labelled import Labelled
from ..model.relations import Relation

_HIDDEN_LAYERS = (64, 32)
_BATCH = 512
_EPOCHS = 10
_MIN_STEPS, _MAX_STEPS = 600, 14_000
_IMPOSSIBLE = -30.0  # the log-odds of a relation that no example has


def importance_of(examples: Labelled, balance: float) -> np.ndarray:
    """How much each example counts. At a balance of 1 a rare relation counts as much as a common one."""
    importance = examples.weights * np.bincount(examples.relations)[examples.relations] ** -balance
    return (importance / importance.mean()).astype(np.float32)


def fit_network(rows: np.ndarray, relations: np.ndarray, importance: np.ndarray, seed: int) -> Network:
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    rows = rows - mean
    scale = np.maximum(np.sqrt(np.einsum("ij,ij->j", rows, rows) / len(rows)), 0.05)
    rows /= scale
    batch = min(_BATCH, len(rows))
    epochs = max(min(_EPOCHS, _MAX_STEPS * batch // len(rows)), _MIN_STEPS * batch // len(rows))
    classifier = MLPClassifier(
        _HIDDEN_LAYERS,
        alpha=max(0.01, 300 / len(rows)),
        batch_size=batch,
        learning_rate_init=0.002,
        max_iter=epochs,
        random_state=seed,
    )
    with warnings.catch_warnings():
        # Stopping early is what keeps it from overfitting.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # scikit-learn takes Ctrl-C to mean "good enough", and only warns.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            classifier.fit(rows, relations, sample_weight=importance)
        except UserWarning:
            raise KeyboardInterrupt from None

    weights, biases = list(classifier.coefs_), list(classifier.intercepts_)
    weights[0] = weights[0] / scale[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    last_weights = np.zeros((len(weights[-1]), len(Relation)), np.float32)
    last_biases = np.full(len(Relation), _IMPOSSIBLE, np.float32)
    last_biases[classifier.classes_] = 0
    outputs = classifier.classes_[-len(biases[-1]) :]  # two classes share one output
    last_weights[:, outputs], last_biases[outputs] = weights[-1], biases[-1]
    return Network([*weights[:-1], last_weights], [*biases[:-1], last_biases])

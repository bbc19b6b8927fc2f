"""Fits a small network from a pair's evidence, counts and cosines to its relation."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ..classifier.features import JOINT_COSINE, Features
from ..classifier.predict import RelationClassifier
from ..labels.labelled import Labelled
from ..model.format import Layers
from ..model.relations import Relation

# Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
_HIDDEN_LAYERS = (64, 32)
_BATCH = 512
_EPOCHS = 10
_MIN_STEPS, _MAX_STEPS = 600, 14_000
_CORRECTING_STEPS = 10
_IMPOSSIBLE = -30.0  # the log-odds of a relation that no example has


def importance_of(examples: Labelled, balance: float) -> np.ndarray:
    """How much each example counts. At a balance of 1 a rare relation counts as much as a common one."""
    importance = examples.weights * np.bincount(examples.relations)[examples.relations] ** -balance
    return (importance / importance.mean()).astype(np.float32)


def fit_network(rows: np.ndarray, relations: np.ndarray, importance: np.ndarray, seed: int) -> Layers:
    """Returns a network for rows of features as they are: their standardising is folded into it."""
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
    last_biases[classifier.classes_] += _corrections(classifier.predict_proba(rows), relations, importance)
    return Layers([*weights[:-1], last_weights], [*biases[:-1], last_biases])


def _corrections(probabilities: np.ndarray, relations: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Log-odds that make each relation as common as it is. The last steps can leave a rare one twice that."""
    wanted, factors = (
        np.bincount(relations, importance)[np.unique(relations)],
        np.ones(probabilities.shape[1]),
    )
    for _ in range(_CORRECTING_STEPS):
        factors = wanted / ((importance / (probabilities @ factors)) @ probabilities).clip(1e-12)
    return np.log(factors)


def for_one_space(classifier: RelationClassifier, examples: Features) -> RelationClassifier:
    """Returns the classifier for new text, whose terms have a cosine in the joint space alone.

    The other cosines are imputed by ridge regression, which is folded into each network's first layer.
    """
    names = classifier.features
    kept = [name for name in names if name == JOINT_COSINE or not name.endswith(" cosine")]
    mean = examples.rows.mean(axis=0, dtype=np.float64)
    centred = examples.rows - mean.astype(np.float32)
    products, places = (centred.T @ centred).astype(np.float64), [names.index(name) for name in kept]
    mapping = np.linalg.solve(products[np.ix_(places, places)] + np.eye(len(kept)), products[places])
    mapping[:, places] = np.eye(len(kept))

    def folded(weights: list[np.ndarray], biases: list[np.ndarray]) -> Layers:
        own = mapping @ weights[0], biases[0] + (mean - mean[places] @ mapping) @ weights[0]
        return Layers([own[0].astype(np.float32), *weights[1:]], [own[1].astype(np.float32), *biases[1:]])

    networks = {name: folded(*network) for name, network in classifier.networks.items()}
    return replace(classifier, networks=networks, features=kept)

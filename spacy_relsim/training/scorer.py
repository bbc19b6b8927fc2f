"""The default scorer: a small network from a pair's evidence, counts and cosines to its relation."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ..corpus.snippets import Pairs
from ..relations import Relation
from ..storage import Section
from ..vocabulary import Vocabulary
from .examples import Labelled
from .polarity import Polarity
from .space import cosines

_HIDDEN_LAYERS = (64, 32)
_BATCH = 512
_EPOCHS = 10
_MIN_STEPS, _MAX_STEPS = 600, 14_000
_IMPOSSIBLE = -30.0  # the log-odds of a relation that no example has


@dataclass(frozen=True)
class Describer:
    """Lays out what the network sees of a pair."""

    term_facts: np.ndarray
    spaces: Sequence[np.ndarray]
    polarity: Polarity | None = None

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        spaces: Sequence[np.ndarray],
        crowding: np.ndarray,
        polarity: Polarity | None = None,
    ) -> "Describer":
        describer = cls.of_terms(vocabulary.counts, vocabulary.names, vocabulary.keys, spaces, crowding)
        return replace(describer, polarity=polarity)

    @classmethod
    def of_terms(
        cls,
        counts: np.ndarray,
        names: Sequence[str],
        keys: Sequence[str],
        spaces: Sequence[np.ndarray],
        crowding: np.ndarray,
    ) -> "Describer":
        """`crowding`, a term's mean cosine with its nearest terms, says what a high cosine is there."""
        facts = [
            np.log1p(counts),
            [name[0].isupper() for name in names],
            [" " in key for key in keys],
            crowding,
        ]
        return cls(np.column_stack(facts).astype(np.float32), spaces)

    def describe(self, pairs: Pairs, evidence: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [
                evidence,
                evidence[:, 0] > 0,
                self.term_facts[pairs.rarer],
                self.term_facts[pairs.commoner],
                *([self.polarity.cosines(pairs)] if self.polarity else []),
                *(cosines(space, pairs) for space in self.spaces),
            ]
        )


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

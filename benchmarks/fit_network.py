"""Fits a network that chooses one row of a list, or none."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from es_expander.synonyms.networks import FOLDER, network
from spacy_relsim.util.network import Features, Network


class Example(NamedTuple):
    rows: Sequence[Features]
    right: Sequence[float]  # how far each row is; what is left of 1 goes to none
    source: str


def fitted(examples: Sequence[Example], hidden: int, decay: float, seed: int = 0) -> Network:
    names = list(examples[0].rows[0])
    values = np.array([[row[name] for name in names] for one in examples for row in one.rows], float)
    mean, spread = values.mean(axis=0), values.std(axis=0).clip(0.3)
    values, right = (values - mean) / spread, np.concatenate([one.right for one in examples])
    owners = np.repeat(np.arange(len(examples)), [len(one.rows) for one in examples])

    def parts(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        first, biases, second, bias = np.split(weights, np.cumsum([len(names) * hidden, hidden, hidden]))
        return first.reshape(-1, hidden), biases, second, bias[0]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        first, biases, second, bias = parts(weights)
        inner = np.tanh(values @ first + biases)
        odds = np.exp(scores := inner @ second + bias)
        totals = 1 + np.bincount(owners, odds)
        errors = odds / totals[owners] - right
        back = np.outer(errors, second) * (1 - inner**2)
        slopes = np.concatenate([(values.T @ back).ravel(), back.sum(axis=0), errors @ inner, [errors.sum()]])
        return np.log(totals).sum() - right @ scores + decay * weights @ weights / 2, slopes + decay * weights

    start = np.random.default_rng(seed).normal(0, 0.1, (len(names) + 2) * hidden + 1)
    first, biases, second, bias = parts(
        minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 400}).x
    )
    return Network(names, first / spread[:, None], biases - mean / spread @ first, second, bias)


def averaged(fits: Sequence[Network]) -> Network:
    """One network with the mean of their log odds, which depends less on where each fit started."""
    names, first, biases, second, bias = zip(*fits, strict=True)
    return Network(
        names[0], np.hstack(first), np.hstack(biases), np.hstack(second) / len(fits), sum(bias) / len(fits)
    )


def save(name: str, fit: Network, folder: Path = FOLDER) -> None:
    parts = {
        part: own if part == "names" else np.round(own, 4).tolist() for part, own in fit._asdict().items()
    }
    (folder / f"{name}.json").write_text(json.dumps(parts) + "\n")
    network.cache_clear()

"""Softmax regression on very sparse rows. AdaGrad lets a rare cluster learn as fast as a common one,
and takes a second where scikit-learn's solvers take a minute."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..classifier.features import LinearWeights, SparseFeatureExtractor, SparseFeatures
from ..corpus.snippets import pair_blocks
from ..labels.labelled import Labelled
from ..labels.splits import FOLDS, folds_of
from ..model.relations import Relation
from ..util.compiled import compiled
from ..work import Results, Work
from ..work.merging import concatenated


class Step(NamedTuple):
    rate: float
    damping: float  # keeps the weights of a column with few examples near 0


_CLUSTER_STEP = Step(0.33, 1.0)  # tuned on the loss on held-out training pairs
_EDIT_STEP = Step(0.6, 0.3)  # not tuned
_EPOCHS = 2


class SparseRows(NamedTuple):
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def fit_softmax(
    rows: SparseRows,
    width: int,
    chosen: np.ndarray,
    classes: np.ndarray,
    importance: np.ndarray,
    class_count: int,
    step: Step,
    seed: int,
) -> np.ndarray:
    """A weight for each column and class, from the chosen rows."""
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(chosen) for _ in range(_EPOCHS)])
    weights = np.zeros((width, class_count), np.float32)
    _descend(*rows, classes, importance, order, step, weights)
    return weights


@compiled
def log_odds(rows: SparseRows, chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns the chosen rows times the weights."""
    odds = np.zeros((len(chosen), weights.shape[1]), np.float32)
    for place, row in enumerate(chosen):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            for kind in range(weights.shape[1]):
                odds[place, kind] += weights[rows.columns[entry], kind] * rows.values[entry]
    return odds


@compiled
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    step: Step,
    weights: np.ndarray,
) -> None:
    squared_slopes = np.full(weights.shape, step.damping, np.float32)
    errors = np.empty(weights.shape[1], np.float64)
    for row in order:
        errors[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            for kind in range(len(errors)):
                errors[kind] += weights[columns[entry], kind] * values[entry]
        errors[:] = np.exp(errors - errors.max())
        errors /= errors.sum()
        errors[classes[row]] -= 1
        for entry in range(starts[row], starts[row + 1]):
            for kind in range(len(errors)):
                slope = importance[row] * errors[kind] * values[entry]
                squared_slopes[columns[entry], kind] += slope * slope
                weights[columns[entry], kind] -= (
                    step.rate * slope / np.sqrt(squared_slopes[columns[entry], kind])
                )


def learn_votes(
    reader: SparseFeatureExtractor, examples: Labelled, importance: np.ndarray, work: Work
) -> tuple[LinearWeights, np.ndarray]:
    """The votes, and each example's evidence by votes that never saw it, as new pairs will have."""
    pairs = examples.pairs

    def read(run: slice) -> tuple[np.ndarray, list[sparse.csr_array]]:
        plain, features = reader.read(pairs.take(run))
        # These two columns soak up the priors and the effect of the count, and are then dropped.
        baseline = sparse.csr_array(np.column_stack([np.ones_like(plain[:, 0]), plain[:, 0] / 4]))
        return plain, [sparse.hstack([rows, baseline], format="csr") for rows in features]

    parts = work.map("Reading examples", read, pair_blocks(reader.index, pairs))
    (plain,) = concatenated(part[:1] for part in parts)
    features = [_stacked(parts, kind, work) for kind in range(len(SparseFeatures._fields))]
    is_narrower = examples.relations == Relation.NARROWER
    undirected = np.where(is_narrower, Relation.BROADER, examples.relations).astype(np.uint8)
    has_snippets = plain[:, 0] > 0
    problems = [
        (undirected, has_snippets, len(Relation)),
        (is_narrower.astype(np.uint8), has_snippets & (undirected == Relation.BROADER), 2),
        (undirected, np.ones(len(plain), bool), len(Relation)),
    ]
    widths = [parts[0][1][kind].shape[1] for kind in range(len(problems))]
    seed = reader.settings.seed
    folds = folds_of(examples.keys, seed)

    def fit(job: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        problem, fold = job
        (classes, is_usable, class_count), rows = problems[problem], features[problem]
        chosen = np.flatnonzero(is_usable & (folds != fold))
        step = _EDIT_STEP if SparseFeatures._fields[problem] == "edits" else _CLUSTER_STEP
        weights = fit_softmax(rows, widths[problem], chosen, classes, importance, class_count, step, seed)
        weights -= weights.mean(axis=1, keepdims=True)
        weights[-2:] = 0
        return weights[:-2], log_odds(rows, np.flatnonzero(folds == fold), weights)

    jobs = list(product(range(len(problems)), range(FOLDS)))
    votes = [
        np.zeros((width - 2, count), np.float32) for width, (*_, count) in zip(widths, problems, strict=True)
    ]
    unseen = [np.zeros((len(plain), count), np.float32) for *_, count in problems]
    for (problem, fold), (weights, odds) in zip(jobs, work.map("Weighing clusters", fit, jobs), strict=True):
        votes[problem] += weights / FOLDS
        unseen[problem][folds == fold] = odds
    return LinearWeights(*votes), np.hstack([plain, *unseen])


def _stacked(parts: Results[tuple[np.ndarray, list[sparse.csr_array]]], kind: int, work: Work) -> SparseRows:
    """On disk. SciPy would copy the arrays into memory."""
    sizes = np.concatenate([[0], *(np.diff(rows[kind].indptr) for _, rows in parts)])
    return SparseRows(
        np.cumsum(sizes, dtype=np.int64),
        work.joined(f"columns {kind}", (rows[kind].indices for _, rows in parts), np.int32),
        work.joined(f"values {kind}", (rows[kind].data for _, rows in parts), np.float32),
    )

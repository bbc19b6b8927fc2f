"""What the text says of a pair, boiled down to a few numbers by linear models over its sparse features."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..clusters import Clusters
from ..corpus.index import Index
from ..corpus.snippets import Pairs, Snippets, read_snippets
from ..relations import Relation
from ..settings import Settings
from ..work import Results, Work
from ..work.merging import concatenated
from .candidates import pair_blocks
from .examples import FOLDS, Labelled, folds_of
from .mining import Mined, either_order
from .softmax import SparseRows, fit_softmax, log_odds
from .spelling import MEASURES, Spellings

_PLAIN_COLUMNS = 3 + len(MEASURES)
CLUSTER_VOTES = slice(_PLAIN_COLUMNS, _PLAIN_COLUMNS + len(Relation))  # their columns in the evidence


class SparseFeatures(NamedTuple):
    clusters: sparse.csr_array  # Eq. 7, whichever term comes first
    direction: sparse.csr_array  # Eq. 7 with the rarer term first, less that with the commoner first
    edits: sparse.csr_array


class Votes(NamedTuple):
    """For each kind of sparse feature, a matrix from features to log-odds."""

    clusters: np.ndarray  # a column for each relation; BROADER stands for NARROWER too
    direction: np.ndarray  # columns for BROADER and NARROWER
    edits: np.ndarray


@dataclass(frozen=True)
class Reader:
    index: Index
    mined: Mined
    spellings: Spellings
    settings: Settings

    def read(self, pairs: Pairs, snippets: Snippets | None = None) -> tuple[np.ndarray, SparseFeatures]:
        """Counts and spelling measures, with the log of the snippet count first, and the sparse features."""
        index, snippets = (
            (self.index, snippets) if snippets else read_snippets(self.index, pairs, self.settings)
        )
        frequencies = self.mined.patterns.frequencies(index, snippets)
        if not self.settings.use_clusters:
            frequencies = sparse.csr_array(frequencies.shape, dtype=np.float32)
        features = cluster_counts(self.mined.clusters, frequencies)
        together = either_order(features)
        together.data, features.data = np.log1p(together.data), np.log1p(features.data)
        measures, edits = self.spellings.compare(pairs)
        counts = np.log1p(np.column_stack([snippets.counts, np.diff(snippets.starts).reshape(-1, 2)]))
        sparse_features = SparseFeatures(
            _unit_rows(together), _unit_rows(features[0::2] - features[1::2]), edits
        )
        return np.hstack([counts, measures], dtype=np.float32), sparse_features

    def evidence(self, pairs: Pairs, votes: Votes, snippets: Snippets | None = None) -> np.ndarray:
        plain, features = self.read(pairs, snippets)
        return np.hstack([plain, *(rows @ weights for rows, weights in zip(features, votes, strict=True))])


def _unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    return normalize(rows, copy=False) if rows.shape[0] else rows  # a block of function words has no pair


def cluster_counts(clusters: Clusters, frequencies: sparse.csr_array) -> sparse.csr_array:
    """Eq. 7, in units of each cluster's leading pattern, so that a large cluster is not a faint one."""
    features = clusters.features(frequencies)
    features.data /= clusters.leading_weights[features.indices]
    return features


def learn_votes(
    reader: Reader, examples: Labelled, importance: np.ndarray, work: Work
) -> tuple[Votes, np.ndarray]:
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
        weights = fit_softmax(rows, widths[problem], chosen, classes, importance, class_count, seed)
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
    return Votes(*votes), np.hstack([plain, *unseen])


def _stacked(parts: Results[tuple[np.ndarray, list[sparse.csr_array]]], kind: int, work: Work) -> SparseRows:
    """On disk. SciPy would copy the arrays into memory."""
    sizes = np.concatenate([[0], *(np.diff(rows[kind].indptr) for _, rows in parts)])
    return SparseRows(
        np.cumsum(sizes, dtype=np.int64),
        work.joined(f"columns {kind}", (rows[kind].indices for _, rows in parts), np.int32),
        work.joined(f"values {kind}", (rows[kind].data for _, rows in parts), np.float32),
    )

"""What the text says of a pair, boiled down to a few numbers by linear models over its sparse features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..clusters import Clusters
from ..corpus.index import Index
from ..corpus.snippets import Pairs, Snippets, find_snippets
from ..relations import Relation
from ..settings import Settings
from ..work import Work
from .candidates import pair_blocks
from .examples import Labelled, lots
from .mining import Mined, either_order
from .softmax import fit_softmax
from .spelling import MEASURES, Spellings

_FOLDS = 4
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
        snippets = snippets or find_snippets(self.index, pairs, self.settings)
        frequencies = self.mined.patterns.frequencies(self.index, snippets)
        if not self.settings.use_clusters:
            frequencies = sparse.csr_array(frequencies.shape, dtype=np.float32)
        features = cluster_counts(self.mined.clusters, frequencies)
        together = either_order(features)
        together.data, features.data = np.log1p(together.data), np.log1p(features.data)
        measures, edits = self.spellings.compare(pairs)
        counts = np.log1p(np.column_stack([snippets.counts, np.diff(snippets.starts).reshape(-1, 2)]))
        sparse_features = SparseFeatures(
            normalize(together, copy=False), normalize(features[0::2] - features[1::2], copy=False), edits
        )
        return np.hstack([counts, measures], dtype=np.float32), sparse_features

    def evidence(self, pairs: Pairs, votes: Votes, snippets: Snippets | None = None) -> np.ndarray:
        plain, features = self.read(pairs, snippets)
        return np.hstack([plain, *(rows @ weights for rows, weights in zip(features, votes, strict=True))])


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
    parts = list(
        work.map(
            "Reading examples", lambda run: reader.read(pairs.take(run)), pair_blocks(reader.index, pairs)
        )
    )
    plain = np.vstack([part[0] for part in parts])
    features = [
        sparse.vstack(column, format="csr") for column in zip(*(part[1] for part in parts), strict=True)
    ]
    del parts
    is_narrower = examples.relations == Relation.NARROWER
    undirected = np.where(is_narrower, Relation.BROADER, examples.relations).astype(np.uint8)
    has_snippets = plain[:, 0] > 0
    problems = [
        (undirected, has_snippets, len(Relation)),
        (is_narrower.astype(np.uint8), has_snippets & (undirected == Relation.BROADER), 2),
        (undirected, np.ones(len(plain), bool), len(Relation)),
    ]
    folds = (lots(examples.keys, reader.settings.seed + 3) * _FOLDS).astype(int)
    # These two columns soak up the priors and the effect of the count, and are then dropped.
    baseline = sparse.csr_array(np.column_stack([np.ones_like(plain[:, 0]), plain[:, 0] / 4]))

    def fit(problem: int) -> tuple[np.ndarray, np.ndarray]:
        rows, (classes, is_usable, class_count) = features[problem], problems[problem]
        with_baseline = sparse.hstack([rows, baseline], format="csr")
        mean_weights = np.zeros((rows.shape[1], class_count), np.float32)
        unseen = np.zeros((len(plain), class_count), np.float32)
        for fold in range(_FOLDS):
            chosen = is_usable & (folds != fold)
            weights = fit_softmax(
                with_baseline[chosen], classes[chosen], importance[chosen], class_count, reader.settings.seed
            )[:-2]
            weights -= weights.mean(axis=1, keepdims=True)
            unseen[folds == fold] = rows[folds == fold] @ weights
            mean_weights += weights / _FOLDS
        return mean_weights, unseen

    weights, unseen = zip(*work.map("Weighing clusters", fit, range(len(problems))), strict=True)
    return Votes(*weights), np.hstack([plain, *unseen])

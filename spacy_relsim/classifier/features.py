"""What the text says of a pair, boiled down to a few numbers by linear models over its sparse features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpus.index import Index
from ..corpus.snippets import Snippets, read_snippets
from ..embeddings.polarity import Polarity
from ..embeddings.space import cosines
from ..model.pair_keys import Pairs
from ..model.relations import Relation
from ..model.vocabulary import Vocabulary
from ..patterns.clusters import Clusters
from ..patterns.relational import PatternModel, either_order
from ..settings import Settings
from .spelling_features import MEASURES, Spellings

_PLAIN_COLUMNS = 3 + len(MEASURES)
CLUSTER_VOTES = slice(_PLAIN_COLUMNS, _PLAIN_COLUMNS + len(Relation))  # their columns in the evidence


class SparseFeatures(NamedTuple):
    clusters: sparse.csr_array  # Eq. 7, whichever term comes first
    direction: sparse.csr_array  # Eq. 7 with the rarer term first, less that with the commoner first
    edits: sparse.csr_array


class LinearWeights(NamedTuple):
    """For each kind of sparse feature, a matrix from features to log-odds."""

    clusters: np.ndarray  # a column for each relation; BROADER stands for NARROWER too
    direction: np.ndarray  # columns for BROADER and NARROWER
    edits: np.ndarray


@dataclass(frozen=True)
class SparseFeatureExtractor:
    index: Index
    pattern_model: PatternModel
    spellings: Spellings
    settings: Settings

    def read(self, pairs: Pairs, snippets: Snippets | None = None) -> tuple[np.ndarray, SparseFeatures]:
        """Counts and spelling measures, with the log of the snippet count first, and the sparse features."""
        index, snippets = (
            (self.index, snippets) if snippets else read_snippets(self.index, pairs, self.settings)
        )
        frequencies = self.pattern_model.patterns.frequencies(index, snippets)
        if not self.settings.use_clusters:
            frequencies = sparse.csr_array(frequencies.shape, dtype=np.float32)
        features = cluster_counts(self.pattern_model.clusters, frequencies)
        together = either_order(features)
        together.data, features.data = np.log1p(together.data), np.log1p(features.data)
        measures, edits = self.spellings.compare(pairs)
        counts = np.log1p(np.column_stack([snippets.counts, np.diff(snippets.starts).reshape(-1, 2)]))
        sparse_features = SparseFeatures(
            _unit_rows(together), _unit_rows(features[0::2] - features[1::2]), edits
        )
        return np.hstack([counts, measures], dtype=np.float32), sparse_features

    def evidence(self, pairs: Pairs, votes: LinearWeights, snippets: Snippets | None = None) -> np.ndarray:
        plain, features = self.read(pairs, snippets)
        return np.hstack([plain, *(rows @ weights for rows, weights in zip(features, votes, strict=True))])


def _unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    return normalize(rows, copy=False) if rows.shape[0] else rows  # a block of function words has no pair


def cluster_counts(clusters: Clusters, frequencies: sparse.csr_array) -> sparse.csr_array:
    """Eq. 7, in units of each cluster's leading pattern, so that a large cluster is not a faint one."""
    features = clusters.features(frequencies)
    features.data /= clusters.leading_weights[features.indices]
    return features


@dataclass(frozen=True)
class DenseFeatureExtractor:
    """Lays out what the network sees of a pair."""

    term_facts: np.ndarray
    spaces: Sequence[np.ndarray]
    polarity: Polarity | None = None

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        spaces: Sequence[np.ndarray],
        hubness: np.ndarray,
        polarity: Polarity | None = None,
    ) -> "DenseFeatureExtractor":
        describer = cls.of_terms(vocabulary.counts, vocabulary.names, vocabulary.keys, spaces, hubness)
        return replace(describer, polarity=polarity)

    @classmethod
    def of_terms(
        cls,
        counts: np.ndarray,
        names: Sequence[str],
        keys: Sequence[str],
        spaces: Sequence[np.ndarray],
        hubness: np.ndarray,
    ) -> "DenseFeatureExtractor":
        """`hubness`, a term's mean cosine with its nearest terms, says what a high cosine is there."""
        facts = [
            np.log1p(counts),
            [name[0].isupper() for name in names],
            [" " in key for key in keys],
            hubness,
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

"""A pair's named features: counts, spelling, linear models' votes on its sparse features, and cosines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
from ..patterns.clusters import Clusters
from ..patterns.relational import PatternModel, either_order
from ..scoring.model import StoredModel
from ..settings import Settings
from .spelling_features import MEASURES, Spellings

# Models save these names. Counts are logarithms.
SNIPPETS, RELATIONAL, JOINT_COSINE = "snippets", "relational score", "joint cosine"
CLUSTER_VOTES = [f"cluster vote for {relation.label}" for relation in Relation]
_TEXT_FEATURES = [
    *(SNIPPETS, "snippets with the rarer first", "snippets with the commoner first"),
    *MEASURES,
    RELATIONAL,
    *CLUSTER_VOTES,
    *("direction vote for broader", "direction vote for narrower"),
    *(f"edit vote for {relation.label}" for relation in Relation),
    "has snippets",
]
_TERM_FEATURES = ["count", "is name", "is phrase", "hubness"]


def feature_names(spaces: Iterable[str]) -> list[str]:
    """Returns the names of all features, given those of the vector spaces."""
    of_terms = [f"{side} {name}" for side in ("rarer", "commoner") for name in _TERM_FEATURES]
    return [*_TEXT_FEATURES, *of_terms, *(f"{space} cosine" for space in spaces)]


class Features(NamedTuple):
    names: Sequence[str]
    rows: np.ndarray  # one for each pair

    def columns(self, names: Sequence[str]) -> np.ndarray:
        """Returns the rows with only these features, in this order."""
        return self.rows.take([self.names.index(name) for name in names], axis=1)

    @property
    def snippet_counts(self) -> np.ndarray:
        return np.expm1(self.columns([SNIPPETS])[:, 0]).round()


class SparseFeatures(NamedTuple):
    clusters: sparse.csr_array  # Eq. 7, whichever term comes first
    direction: sparse.csr_array  # Eq. 7 with the rarer term first, less that with the commoner first
    edits: sparse.csr_array


class LinearWeights(NamedTuple):
    """For each kind of sparse feature, a matrix from features to log-odds."""

    clusters: np.ndarray  # a column for each relation; BROADER stands for NARROWER too
    direction: np.ndarray  # columns for BROADER and NARROWER
    edits: np.ndarray

    @classmethod
    def from_model(cls, model: StoredModel) -> "LinearWeights":
        parts = model.parts
        saved = parts.clusters.votes, parts.clusters.direction_votes, parts.classifier.edit_votes
        return cls(*(array.astype(np.float32) for array in saved))


@dataclass(frozen=True)
class SparseFeatureExtractor:
    index: Index
    pattern_model: PatternModel
    spellings: Spellings
    settings: Settings

    def read(self, pairs: Pairs, snippets: Snippets | None = None) -> tuple[np.ndarray, SparseFeatures]:
        """Returns the plain features, which start with the log of the snippets, and the sparse ones."""
        index, snippets = (
            (self.index, snippets) if snippets else read_snippets(self.index, pairs, self.settings)
        )
        frequencies = self.pattern_model.patterns.frequencies(index, snippets)
        if not self.settings.use_clusters:
            frequencies = sparse.csr_array(frequencies.shape, dtype=np.float32)
        measures, edits = self.spellings.compare(pairs)
        counts = np.log1p(np.column_stack([snippets.counts, np.diff(snippets.starts).reshape(-1, 2)]))
        together, direction = cluster_features(self.pattern_model.clusters, frequencies)
        relational = self.pattern_model.scores(frequencies, pairs, self.index.counts)
        plain = np.column_stack([counts, measures, relational]).astype(np.float32)
        return plain, SparseFeatures(together, direction, edits)

    def evidence(self, pairs: Pairs, votes: LinearWeights, snippets: Snippets | None = None) -> np.ndarray:
        """Returns the plain features of `read`, and then the votes on each kind of sparse feature."""
        plain, features = self.read(pairs, snippets)
        return np.hstack([plain, *(rows @ weights for rows, weights in zip(features, votes, strict=True))])


def cluster_features(clusters: Clusters, frequencies: sparse.csr_array) -> list[sparse.csr_array]:
    """Returns `SparseFeatures.clusters` and `direction`, for pattern frequencies with two rows a pair."""
    features = clusters.features(frequencies)
    # In units of each cluster's leading pattern, so that a large cluster is not a faint one.
    features.data /= clusters.leading_weights[features.indices]
    together = either_order(features)
    together.data, features.data = np.log1p(together.data), np.log1p(features.data)
    both = [together, features[0::2] - features[1::2]]
    # A block of function words has no pair.
    return [normalize(rows, copy=False) if rows.shape[0] else rows for rows in both]


def term_features(
    counts: np.ndarray, names: Sequence[str], keys: Sequence[str], hubness: np.ndarray
) -> np.ndarray:
    """Returns a row for each term. `hubness` is its mean cosine with its nearest terms."""
    columns = [np.log1p(counts), [name[0].isupper() for name in names], [" " in key for key in keys], hubness]
    return np.column_stack(columns).astype(np.float32)


@dataclass(frozen=True)
class DenseFeatureExtractor:
    terms: np.ndarray  # from `term_features`
    spaces: Mapping[str, np.ndarray]
    polarity: Polarity | None = None

    @property
    def names(self) -> list[str]:
        return feature_names([*(["polarity"] if self.polarity else []), *self.spaces])

    def features(self, pairs: Pairs, evidence: np.ndarray) -> Features:
        """Returns all that the networks see of some pairs, given their evidence from the text."""
        columns = [evidence, evidence[:, 0] > 0, self.terms[pairs.rarer], self.terms[pairs.commoner]]
        columns += [self.polarity.cosines(pairs)] if self.polarity else []
        columns += [cosines(space, pairs) for space in self.spaces.values()]
        return Features(self.names, np.column_stack(columns))

"""The relational model of Bollegala et al. 2009, Eq. 3: sim(a, b) = xᵀ Λ σ."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..model.pair_keys import Pairs
from ..scoring.model import StoredModel
from .clusters import Clusters
from .extraction import PatternSet

# Tuned on MEN and SimVerb.
_PRIOR_PAGES, _CHANCE_POWER = 100, 1.5
_HALFWAY = 0.25  # of the median synonym pair's score
USES_PER_PAGE = 2.5  # by which a count of uses stands for one of pages


def relational_weights(centroids: sparse.csr_array, synonym_features: sparse.csr_array) -> np.ndarray:
    """Λσ, where Λ holds the cosines between clusters and σ is the centroid of the synonym pairs' features.

    With the clusters' centroids at unit length as the columns of C, Λ is CᵀC, and need never be built.
    """
    sigma = synonym_features.sum(axis=0) / max(1, synonym_features.shape[0])
    columns = normalize(centroids.astype(np.float64), axis=0)
    return (columns.T @ (columns @ sigma)).astype(np.float32)


def chances(pages: np.ndarray) -> np.ndarray:
    """That two terms had to meet, given a row with the pages of both. A rate is a frequency over this.

    The paper had 1,000 snippets of every pair. In a corpus, counts would measure how common the terms are.
    """
    return (np.sqrt(pages.prod(axis=1, dtype=float)) + _PRIOR_PAGES) ** _CHANCE_POWER


def rate_weights(
    clusters: Clusters, synonyms: sparse.csr_array, pages: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Λσ from the rates of synonym pairs, and the score that `bounded` turns into one half."""
    rates = sparse.csr_array(sparse.diags_array(1 / chances(pages)) @ synonyms)
    weights = relational_weights(clusters.centroids(rates), features := clusters.features(rates))
    scores = features @ weights
    return weights, np.array([_HALFWAY * np.median(scores[scores > 0]) if scores.any() else 1])


def bounded(scores: np.ndarray, pages: np.ndarray, halfway: np.ndarray) -> np.ndarray:
    """Eq. 3 as a rate, from 0 to 1. Rates span orders of magnitude, and people's ratings do not."""
    return scores / (scores + halfway * chances(pages))


def relational_similarity(features: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Returns Eq. 3 for each row of cluster features, given Λσ."""
    return features @ weights


@dataclass(frozen=True)
class PatternModel:
    patterns: PatternSet
    clusters: Clusters
    relational_weights: np.ndarray  # Λσ of Eq. 3
    halfway: np.ndarray | None  # None for a model that was trained on counts
    cues: np.ndarray | None = None  # as in `PatternSection`

    @classmethod
    def from_model(cls, model: StoredModel, patterns: PatternSet) -> "PatternModel":
        """Takes a model, and its patterns in the words of the text that is to be read."""
        saved = model.parts.patterns
        clusters = Clusters(saved.clusters.astype(np.int32), saved.mu)
        own = model.parts.clusters
        return cls(patterns, clusters, own.relational_weights, own.halfway, saved.cues)

    def scores(self, frequencies: sparse.csr_array, pairs: Pairs, counts: np.ndarray) -> np.ndarray:
        """Eq. 3, for pattern frequencies with two rows a pair. `counts` has the uses of each term."""
        per_pattern = self.clusters.pattern_weights * self.relational_weights[self.clusters.of_pattern]
        scores = (frequencies @ per_pattern).reshape(-1, 2).sum(axis=1)
        pages = counts[np.column_stack(pairs)] / USES_PER_PAGE
        return scores if self.halfway is None else bounded(scores, pages, self.halfway)


def either_order(rows: sparse.csr_array) -> sparse.csr_array:
    """Add up the two rows that each pair has, one for each order of its terms."""
    return rows[0::2] + rows[1::2]

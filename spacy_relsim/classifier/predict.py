"""The one relation classifier."""

import numpy as np

from ..model.base import StoredModel
from ..model.relations import Relation
from ..patterns.clusters import Clusters
from ..patterns.extraction import PatternSet
from ..patterns.relational import PatternModel
from .features import CLUSTER_VOTES, LinearWeights

_MIN_MARGIN = 2.5  # log-odds for a synonym over a sibling or opposite


def without_doubtful_synonyms(probabilities: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Two rare terms in a list look much like synonyms to the networks, so the patterns alone must agree."""
    votes, alike = evidence[:, CLUSTER_VOTES], slice(Relation.NEAR_SYNONYM, None)
    rival = votes[:, [Relation.SIBLING, Relation.ANTONYM]].max(axis=1)
    is_doubtful = votes[:, alike].max(axis=1) - rival < _MIN_MARGIN
    probabilities[is_doubtful, Relation.RELATED] += probabilities[is_doubtful, alike].sum(axis=1)
    probabilities[is_doubtful, alike] = 0
    return probabilities


def knowledge_of(base: StoredModel, pattern_set: PatternSet) -> tuple[PatternModel, LinearWeights]:
    patterns, clusters = base.parts.patterns, base.parts.clusters
    pattern_model = PatternModel(
        pattern_set, Clusters(patterns.clusters, patterns.mu), clusters.relational_weights
    )
    votes = clusters.votes, clusters.direction_votes, base.parts.classifier.edit_votes
    return pattern_model, LinearWeights(*(array.astype(np.float32) for array in votes))


# What the base believes counts as this many telling snippets: more if it has evidence, or a lexicon's word.
_PRIOR_SNIPPETS = 1.0


def weight_of_text(snippets: np.ndarray, confidence: np.ndarray, prior: np.ndarray | float = 0) -> np.ndarray:
    strength = snippets * confidence**2
    return strength / (strength + _PRIOR_SNIPPETS + prior)

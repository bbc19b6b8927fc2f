"""Moves each vector towards its synonyms and away from its opposites, so that pairs which the text
never connects gain from those that it does."""

import numpy as np
from scipy import sparse

from ..corpus.snippets import Pairs
from ..relations import Relation
from .space import COMMON_TERMS
from .vectors import unit

_ATTRACTION = 1.6
_REPULSION = 1.0
_LIKENESS = np.zeros(len(Relation), np.float32)
_LIKENESS[[Relation.SYNONYM, Relation.NEAR_SYNONYM, Relation.BROADER, Relation.NARROWER]] = 1, 1, 0.3, 0.3
_MIN_PROBABILITY = 0.3
_INERTIA = 0.3  # a term with only doubtful links hardly moves


def specialise(space: np.ndarray, pairs: Pairs, probabilities: np.ndarray) -> np.ndarray:
    def centre_of(strengths: np.ndarray) -> np.ndarray:
        strong = strengths > _MIN_PROBABILITY
        links = sparse.csr_array(
            (strengths[strong].astype(np.float32) ** 4, pairs.take(strong)), shape=(len(space), len(space))
        )
        links += links.T
        return (links @ space) / (links.sum(axis=1) + _INERTIA)[:, None]

    moved = unit(
        space
        + _ATTRACTION * centre_of(probabilities @ _LIKENESS)
        - _REPULSION * centre_of(probabilities[:, Relation.ANTONYM])
    )
    return unit(moved - moved[: COMMON_TERMS // 2].mean(axis=0))


def cosine_once_linked(cosines: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """What `specialise` would make of each pair's cosine, were it the only link of its two terms."""
    link = (probabilities @ _LIKENESS) ** 4
    pull = _ATTRACTION * link / (link + _INERTIA)
    return (2 * pull + cosines * (1 + pull**2)) / (1 + pull**2 + 2 * pull * cosines)

"""Moves each vector towards its synonyms and away from its opposites, so that pairs which the text
never connects gain from those that it does."""

import numpy as np
from scipy import sparse

from ..model.pair_keys import Pairs
from ..model.relations import Relation
from .space import COMMON_TERMS, unit

_ATTRACTION = 1.4
_REPULSION = 0.5
_LIKENESS = np.zeros(len(Relation), np.float32)
_LIKENESS[[Relation.SYNONYM, Relation.NEAR_SYNONYM, Relation.BROADER, Relation.NARROWER]] = 1, 1, 0.3, 0.3
_MIN_PROBABILITY = 0.3
_INERTIA = 0.4  # a term with only doubtful links hardly moves


def links_of(keys: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs that are likely alike or opposed, and the probability of each."""
    likeness, opposition = probabilities @ _LIKENESS, probabilities[:, Relation.ANTONYM].astype(np.float32)
    is_link = np.maximum(likeness, opposition) > _MIN_PROBABILITY
    return keys[is_link], likeness[is_link], opposition[is_link]


def specialise(
    space: np.ndarray, keys: np.ndarray, likeness: np.ndarray, opposition: np.ndarray
) -> np.ndarray:
    def averaging(strengths: np.ndarray) -> sparse.csr_array:
        strong = strengths > _MIN_PROBABILITY
        links = sparse.csr_array(
            (strengths[strong] ** 4, Pairs.from_keys(keys[strong])), shape=(len(space),) * 2
        )
        links += links.T
        return sparse.diags_array(1 / (links.sum(axis=1) + _INERTIA)) @ links

    moved = (_ATTRACTION * averaging(likeness) - _REPULSION * averaging(opposition)) @ space
    moved += space
    moved = unit(moved, in_place=True)
    moved -= moved[: COMMON_TERMS // 2].mean(axis=0)
    return unit(moved, in_place=True)


def cosine_once_linked(cosines: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """What `specialise` would make of each pair's cosine, were it the only link of its two terms."""
    link = (probabilities @ _LIKENESS) ** 4
    pull = _ATTRACTION * link / (link + _INERTIA)
    return (2 * pull + cosines * (1 + pull**2)) / (1 + pull**2 + 2 * pull * cosines)

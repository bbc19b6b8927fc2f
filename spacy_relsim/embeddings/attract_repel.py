"""Moves each vector towards its synonyms and away from its opposites, so that pairs which the text never
connects gain from those that it does. This is the aim of Attract-Repel (Mrkšić et al. 2017), in one step."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..model.pair_keys import Pairs
from ..model.relations import Relation
from .space import COMMON_TERMS, unit


@dataclass(frozen=True)
class AttractRepel:
    """Tuned on SimVerb and MEN. The defaults are those of format 1: see `classifier.tuning`."""

    attraction: float = 1.4
    repulsion: float = 0.5
    likeness: tuple[float, ...] = (0, 0, 0, 0, 0.3, 0.3, 1, 1)  # of each relation
    min_probability: float = 0.3
    power: float = 4  # of a link's probability
    inertia: float = 0.4  # a term with only doubtful links hardly moves

    def links(self, keys: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the pairs that are likely alike or opposed, and the probability of each."""
        likeness = probabilities @ np.array(self.likeness, np.float32)
        opposition = probabilities[:, Relation.ANTONYM].astype(np.float32)
        is_link = np.maximum(likeness, opposition) > self.min_probability
        return keys[is_link], likeness[is_link], opposition[is_link]

    def specialise(
        self, space: np.ndarray, keys: np.ndarray, likeness: np.ndarray, opposition: np.ndarray
    ) -> np.ndarray:
        """Returns the space as these `links` move it."""

        def averaging(strengths: np.ndarray) -> sparse.csr_array:
            strong = strengths > self.min_probability
            links = sparse.csr_array(
                (strengths[strong] ** self.power, Pairs.from_keys(keys[strong])), shape=(len(space),) * 2
            )
            links += links.T
            return sparse.diags_array(1 / (links.sum(axis=1) + self.inertia)) @ links

        moved = (self.attraction * averaging(likeness) - self.repulsion * averaging(opposition)) @ space
        moved += space
        moved = unit(moved, in_place=True)
        moved -= moved[: COMMON_TERMS // 2].mean(axis=0)
        return unit(moved, in_place=True)

    def cosine_once_linked(self, cosines: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Returns what `specialise` would make of each pair's cosine, were it its terms' only link."""
        link = (probabilities @ np.array(self.likeness, np.float32)) ** self.power
        pull = self.attraction * link / (link + self.inertia)
        return (2 * pull + cosines * (1 + pull**2)) / (1 + pull**2 + 2 * pull * cosines)

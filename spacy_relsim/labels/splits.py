"""Which pairs are for training, which are reserved for calibration, and their cross-validation folds."""

from dataclasses import dataclass, replace

import numpy as np

from ..model.pair_keys import Pairs, contains
from ..util.compiled import compiled
from ..util.hashtable import mix
from .labelled import Labelled

# Not tuned.
FOLDS = 4  # of cross-validation
_MIN_WEIGHT_FOR_MAPS = 0.15
_COMMON_COUNT = 2_000
_RESERVED_SHARE = 0.1  # of all pairs, for calibration
_MIN_PAIRS_TO_RESERVE = 2_000


@dataclass(frozen=True)
class Split:
    """The listed pairs, and which of all pairs may be learned from."""

    listed: Labelled
    held_out: np.ndarray
    seed: int

    def may_train_on(self, keys: np.ndarray) -> np.ndarray:
        return ~contains(self.held_out, keys) & ~self._is_drawn(keys)

    def is_reserved(self, keys: np.ndarray) -> np.ndarray:
        """For calibration: an unbiased sample of the pairs that are not held out."""
        return ~contains(self.held_out, keys) & self._is_drawn(keys)

    def training_pairs(self, counts: np.ndarray) -> Labelled:
        """The listed pairs from which maps of the vectors are learned, weighted towards common terms."""
        own = self.listed.take(
            self.may_train_on(self.listed.keys) & (self.listed.weights >= _MIN_WEIGHT_FOR_MAPS)
        )
        return replace(own, weights=own.weights * emphasis_of(own.keys, counts))

    def _is_drawn(self, keys: np.ndarray) -> np.ndarray:
        share = _RESERVED_SHARE if len(self.listed.keys) >= _MIN_PAIRS_TO_RESERVE else 0.0
        return hash_uniform(keys, self.seed) < share


def folds_of(keys: np.ndarray, seed: int) -> np.ndarray:
    """Returns each pair's cross-validation fold."""
    return (hash_uniform(keys, seed + 3) * FOLDS).astype(int)


def emphasis_of(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Returns a weight for each pair, which favours the common terms that users ask about."""
    return (np.minimum(counts[Pairs.from_keys(keys).rarer] / _COMMON_COUNT, 1) ** 0.5).astype(np.float32)


@compiled
def hash_uniform(keys: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each pair that depends on nothing but the pair and the seed."""
    result = np.empty(len(keys), np.float64)
    for row, key in enumerate(keys):
        result[row] = mix(mix(key) ^ mix(seed + 1)) / 2.0**63
    return result

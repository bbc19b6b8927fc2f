"""The pairs that the scorer learns from: the listed ones, and negatives drawn as it will meet them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from ..corpus.snippets import Pairs, pair_keys
from ..keytable import mix
from ..readers.pairs import LabelledPair
from ..relations import INVERSES, Relation
from ..vocabulary import Vocabulary
from .candidates import Candidates, contains, distinct, rows_of

_MIN_WEIGHT = 0.3  # a lighter pair is too doubtful to be an example, whether positive or negative
_MAX_LISTED = 40_000  # of each relation
_DRAWN_PER_LISTED = {"near": 1.6, "cooccurring": 0.6, "random": 0.1}
_SHARE_OF_UNMET = 0.1  # of the listed pairs that are no candidates
_COMMON_COUNT = 2_000
_MIN_DRAWN = 300
_RESERVED_SHARE = 0.1  # of all pairs, for calibration
_MIN_PAIRS_TO_RESERVE = 2_000


@dataclass(frozen=True)
class Labelled:
    """Pairs by sorted key. A relation is what the commoner term is to the rarer."""

    keys: np.ndarray
    relations: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, pairs: Sequence[LabelledPair], vocabulary: Vocabulary) -> "Labelled":
        """The pairs whose terms are known and differ. Of rows that fold to one pair, the heaviest counts."""
        first, second = term_ids([pair[:2] for pair in pairs], vocabulary)
        relations = np.array([pair.relation for pair in pairs], np.uint8)
        relations = np.where(first > second, relations, np.array(INVERSES, np.uint8)[relations])
        weights = np.array([pair.weight for pair in pairs], np.float32)
        usable = np.flatnonzero((first >= 0) & (second >= 0) & (first != second))
        order = usable[np.lexsort((relations[usable], -weights[usable]))]
        keys, heaviest = np.unique(pair_keys(first, second)[order], return_index=True)
        return cls(keys, relations[order[heaviest]], weights[order[heaviest]])

    @property
    def pairs(self) -> Pairs:
        return Pairs.from_keys(self.keys)

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.keys[rows], self.relations[rows], self.weights[rows])


def term_ids(pairs: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    ids = vocabulary.find_many([text for pair in pairs for text in pair])
    return ids[0::2], ids[1::2]


def choose_examples(
    listed: Labelled, candidates: Candidates, held_out: np.ndarray, counts: np.ndarray, seed: int
) -> tuple[Labelled, Labelled]:
    """The examples, and an unbiased sample of the candidates that is kept apart for calibration.

    A pair that is not listed counts as related if its vectors are near, and else as unrelated.
    """
    near = candidates.keys[candidates.is_near]

    def is_free(keys: np.ndarray) -> np.ndarray:
        return may_teach(keys, listed, held_out, seed)

    def label(keys: np.ndarray) -> Labelled:
        rows = rows_of(listed.keys, keys)
        presumed = np.where(contains(near, keys), Relation.RELATED, Relation.UNRELATED)
        relations = np.where(rows >= 0, listed.relations[rows], presumed).astype(np.uint8)
        return Labelled(keys, relations, np.where(rows >= 0, listed.weights[rows], np.float32(1)))

    is_met = contains(candidates.keys, listed.keys) | (lots(listed.keys, seed + 2) < _SHARE_OF_UNMET)
    usable = listed.take(is_met & is_free(listed.keys) & (listed.weights >= _MIN_WEIGHT))
    samples = [
        _draw(usable.keys[usable.relations == relation], _MAX_LISTED, counts, seed) for relation in Relation
    ]
    listed_count = sum(len(keys) for keys, _ in samples)

    # The cube favours common terms, which have the low ids.
    first, second = (
        np.random.default_rng(seed).random((2, listed_count + _MIN_DRAWN)) ** 3 * len(counts)
    ).astype(int)
    random = distinct(pair_keys(first, second)[first != second])
    pools = {
        "near": near,
        "cooccurring": candidates.keys[~candidates.is_near],
        "random": random[~contains(candidates.keys, random)],
    }
    for kind, pool in pools.items():
        count = max(_MIN_DRAWN, round(_DRAWN_PER_LISTED[kind] * listed_count))
        samples.append(_draw(pool[is_free(pool) & ~contains(listed.keys, pool)], count, counts, seed))
    keys, emphasis = (np.concatenate(column) for column in zip(*samples, strict=True))
    examples = label(keys)
    examples = replace(examples, weights=examples.weights * emphasis).take(np.argsort(keys))

    reserved = candidates.keys[~is_free(candidates.keys) & ~contains(held_out, candidates.keys)]
    # That a pair is not listed says most where the list has both its terms.
    return examples, label(reserved[np.isin(Pairs.from_keys(reserved), listed.pairs).all(axis=0)])


def may_teach(keys: np.ndarray, listed: Labelled, held_out: np.ndarray, seed: int) -> np.ndarray:
    """Whether each pair is neither held out nor reserved for calibration."""
    return ~contains(held_out, keys) & (lots(keys, seed) >= _reserved_share(listed))


def _reserved_share(listed: Labelled) -> float:
    return _RESERVED_SHARE if len(listed.keys) >= _MIN_PAIRS_TO_RESERVE else 0.0


def emphasis_of(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Users ask about common terms, so their pairs count for more."""
    return (np.minimum(counts[Pairs.from_keys(keys).rarer] / _COMMON_COUNT, 1) ** 0.5).astype(np.float32)


def _draw(keys: np.ndarray, size: int, counts: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample, and the weights with which it favours common terms as every other sample does.

    Were common terms favoured among the positives only, the scorer would learn that common means similar.
    """
    emphasis = emphasis_of(keys, counts)
    if not len(keys):
        return keys, emphasis
    priorities = emphasis / (1 - lots(keys, seed + 1))
    order = np.argsort(-priorities, kind="stable")
    weights = np.maximum(emphasis[order[:size]], priorities[order[size]] if size < len(keys) else 0)
    return keys[order[:size]], (weights / weights.mean()).astype(np.float32)


@njit(cache=True, nogil=True)
def lots(keys: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each pair that depends on nothing but the pair and the seed."""
    result = np.empty(len(keys), np.float64)
    for row, key in enumerate(keys):
        result[row] = mix(mix(key) ^ mix(seed + 1)) / 2.0**63
    return result

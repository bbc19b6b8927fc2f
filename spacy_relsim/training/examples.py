"""The pairs that the scorer learns from: the listed ones, and negatives drawn as it will meet them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..corpus.snippets import Pairs, pair_keys
from ..keytable import mix
from ..readers.pairs import LabelledPair
from ..relations import INVERSES, Relation
from ..util.compiled import compiled
from ..vocabulary import Vocabulary
from ..work.merging import highest
from .candidates import Candidates, contains, distinct, rows_of

FOLDS = 4  # for what must judge a pair without having seen it
_MIN_WEIGHT = 0.3  # a lighter pair is too doubtful to be an example, whether positive or negative
_MIN_WEIGHT_FOR_MAPS = 0.15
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

    def take(self, rows: np.ndarray | slice) -> "Labelled":
        return Labelled(self.keys[rows], self.relations[rows], self.weights[rows])


def term_ids(pairs: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    ids = vocabulary.find_many([text for pair in pairs for text in pair])
    return ids[0::2], ids[1::2]


@dataclass(frozen=True)
class Syllabus:
    """The listed pairs, and which of all pairs may be learned from."""

    listed: Labelled
    held_out: np.ndarray
    seed: int

    def may_teach(self, keys: np.ndarray) -> np.ndarray:
        return ~contains(self.held_out, keys) & ~self._is_drawn(keys)

    def is_reserved(self, keys: np.ndarray) -> np.ndarray:
        """For calibration: an unbiased sample of the pairs that are not held out."""
        return ~contains(self.held_out, keys) & self._is_drawn(keys)

    def taught(self, counts: np.ndarray) -> Labelled:
        """The listed pairs from which maps of the vectors are learned, weighted towards common terms."""
        own = self.listed.take(
            self.may_teach(self.listed.keys) & (self.listed.weights >= _MIN_WEIGHT_FOR_MAPS)
        )
        return replace(own, weights=own.weights * emphasis_of(own.keys, counts))

    def _is_drawn(self, keys: np.ndarray) -> np.ndarray:
        share = _RESERVED_SHARE if len(self.listed.keys) >= _MIN_PAIRS_TO_RESERVE else 0.0
        return lots(keys, self.seed) < share


def choose_examples(syllabus: Syllabus, candidates: Candidates, counts: np.ndarray) -> Labelled:
    """A pair that is not listed counts as related if its vectors are near, and else as unrelated."""
    listed, seed, near = syllabus.listed, syllabus.seed, candidates.near
    is_met = candidates.contain(listed.keys) | (lots(listed.keys, seed + 2) < _SHARE_OF_UNMET)
    usable = listed.take(is_met & syllabus.may_teach(listed.keys) & (listed.weights >= _MIN_WEIGHT))
    samples = [
        _draw([usable.keys[usable.relations == relation]], _MAX_LISTED, counts, seed) for relation in Relation
    ]
    listed_count = sum(len(keys) for keys, _ in samples)

    # The cube favours common terms, which have the low ids.
    first, second = (
        np.random.default_rng(seed).random((2, listed_count + _MIN_DRAWN)) ** 3 * len(counts)
    ).astype(int)
    random = distinct(pair_keys(first, second)[first != second])
    pools: dict[str, Iterable[np.ndarray]] = {
        "near": (keys[contains(near, keys)] for keys in candidates.blocks),
        "cooccurring": (keys[~contains(near, keys)] for keys in candidates.blocks),
        "random": [random[~candidates.contain(random)]],
    }
    for kind, pool in pools.items():
        count = max(_MIN_DRAWN, round(_DRAWN_PER_LISTED[kind] * listed_count))
        free = (keys[syllabus.may_teach(keys) & ~contains(listed.keys, keys)] for keys in pool)
        samples.append(_draw(free, count, counts, seed))
    keys, emphasis = (np.concatenate(column) for column in zip(*samples, strict=True))
    rows = rows_of(listed.keys, keys)
    presumed = np.where(contains(near, keys), Relation.RELATED, Relation.UNRELATED)
    relations = np.where(rows >= 0, listed.relations[rows], presumed).astype(np.uint8)
    weights = np.where(rows >= 0, listed.weights[rows], np.float32(1)) * emphasis
    return Labelled(keys, relations, weights).take(np.argsort(keys))


def folds_of(keys: np.ndarray, seed: int) -> np.ndarray:
    return (lots(keys, seed + 3) * FOLDS).astype(int)


def emphasis_of(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Users ask about common terms, so their pairs count for more."""
    return (np.minimum(counts[Pairs.from_keys(keys).rarer] / _COMMON_COUNT, 1) ** 0.5).astype(np.float32)


def _draw(
    pool: Iterable[np.ndarray], size: int, counts: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample, and the weights with which it favours common terms as every other sample does.

    Were common terms favoured among the positives only, the scorer would learn that common means similar.
    """
    parts = ((keys, emphasis_of(keys, counts) / (1 - lots(keys, seed + 1))) for keys in pool)
    keys, priorities = highest(parts, size + 1)
    least_weight = 0.0
    if len(keys) > size:
        keys, least_weight = np.delete(keys, priorities.argmin()), priorities.min()
    weights = np.maximum(emphasis_of(keys, counts), least_weight)
    return keys, (weights / weights.mean() if len(keys) else weights).astype(np.float32)


@compiled
def lots(keys: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each pair that depends on nothing but the pair and the seed."""
    result = np.empty(len(keys), np.float64)
    for row, key in enumerate(keys):
        result[row] = mix(mix(key) ^ mix(seed + 1)) / 2.0**63
    return result

"""The pairs that the classifier learns from: the listed ones, and negatives drawn as it will meet them."""

from collections.abc import Iterable

import numpy as np

from ..labels.labelled import Labelled
from ..labels.splits import Split, emphasis_of, hash_uniform
from ..model.pair_keys import contains, distinct, pair_keys, rows_of
from ..model.relations import Relation
from ..work.merging import highest
from .candidates import Candidates

# Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
_MIN_WEIGHT = 0.3  # a lighter pair is too doubtful to be an example, whether positive or negative
_MAX_LISTED = 40_000  # of each relation
_DRAWN_PER_LISTED = {"near": 1.6, "cooccurring": 0.6, "random": 0.1}
_SHARE_OF_UNMET = 0.1  # of the listed pairs that are no candidates
_MIN_DRAWN = 300


def choose_examples(split: Split, candidates: Candidates, counts: np.ndarray) -> Labelled:
    """Returns the examples. An unlisted one counts as related if its vectors are near, else as unrelated."""
    listed, seed, near = split.listed, split.seed, candidates.near
    is_met = candidates.contain(listed.keys) | (hash_uniform(listed.keys, seed + 2) < _SHARE_OF_UNMET)
    usable = listed.take(is_met & split.may_train_on(listed.keys) & (listed.weights >= _MIN_WEIGHT))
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
        free = (keys[split.may_train_on(keys) & ~contains(listed.keys, keys)] for keys in pool)
        samples.append(_draw(free, count, counts, seed))
    keys, emphasis = (np.concatenate(column) for column in zip(*samples, strict=True))
    rows = rows_of(listed.keys, keys)
    presumed = np.where(contains(near, keys), Relation.RELATED, Relation.UNRELATED)
    relations = np.where(rows >= 0, listed.relations[rows], presumed).astype(np.uint8)
    weights = np.where(rows >= 0, listed.weights[rows], np.float32(1)) * emphasis
    return Labelled(keys, relations, weights).take(np.argsort(keys))


def _draw(
    pool: Iterable[np.ndarray], size: int, counts: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample, and the weights with which it favours common terms as every other sample does.

    Were common terms favoured among the positives only, the classifier would learn that common means similar.
    """
    parts = ((keys, emphasis_of(keys, counts) / (1 - hash_uniform(keys, seed + 1))) for keys in pool)
    keys, priorities = highest(parts, size + 1)
    least_weight = 0.0
    if len(keys) > size:
        keys, least_weight = np.delete(keys, priorities.argmin()), priorities.min()
    weights = np.maximum(emphasis_of(keys, counts), least_weight)
    return keys, (weights / weights.mean() if len(keys) else weights).astype(np.float32)

"""Hard-negative mining: a second network learns from the first one's mistakes.

The first network sees each relation about equally often, so it ranks well but takes every look-alike
("UK", "UKIP") for a synonym. The second sees the candidates as they come, above all those that the first
takes for closely related.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..classifier.networks import forward
from ..labels.splits import Split, emphasis_of, hash_uniform
from ..model.format import Layers
from ..model.pair_keys import contains, rows_of
from ..model.relations import Relation
from ..work.merging import concatenated
from .fit_networks import fit_network

# Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
# The least weight of each relation against all unlisted pairs, so that a short list serves as a long one.
_SHARES = {
    Relation.UNRELATED: 0.001,
    Relation.RELATED: 1,
    Relation.SIBLING: 0.0015,
    Relation.ANTONYM: 0.0004,
    Relation.BROADER: 0.0093,
    Relation.NARROWER: 0.003,
    Relation.NEAR_SYNONYM: 0.001,
    Relation.SYNONYM: 0.0035,
}
_MIN_RATE = 0.01
_MIN_SAMPLE, _MAX_SAMPLE = 20_000, 1_000_000


class Sample(NamedTuple):
    keys: np.ndarray
    rows: np.ndarray
    rates: np.ndarray  # each pair's chance to be in it


def sample_of(
    keys: np.ndarray, rows: np.ndarray, first: Layers, split: Split, candidate_count: int
) -> Sample:
    """Returns all of a block's listed pairs, and others as the first network takes them for close."""
    sampling_weight = forward(first, rows)[:, Relation.ANTONYM :].sum(axis=1) ** 1.5
    floor = min(1, max(_MIN_RATE, _MIN_SAMPLE / candidate_count))
    rates = np.where(contains(split.listed.keys, keys), 1, sampling_weight.clip(floor, 1))
    chosen = (hash_uniform(keys, split.seed + 4) < rates) & split.may_train_on(keys)
    return Sample(keys[chosen], rows[chosen].astype(np.float16), rates[chosen])


def fit_second_network(
    read_samples: Callable[[], Iterable[Sample]], split: Split, counts: np.ndarray
) -> Layers:
    """Returns a network fitted on the blocks' samples, weighted back to their true proportions."""
    listed, seed = split.listed, split.seed
    share = min(1, _MAX_SAMPLE / sum(len(sample.keys) for sample in read_samples()))

    def thinned(sample: Sample) -> Sample:
        rates = sample.rates * np.where(contains(listed.keys, sample.keys), 1, share)
        chosen = hash_uniform(sample.keys, seed + 4) < rates
        return Sample(sample.keys[chosen], sample.rows[chosen], rates[chosen])

    keys, rows, rates = concatenated(map(thinned, read_samples()))
    places = rows_of(listed.keys, keys)
    relations = np.where(places >= 0, listed.relations[places], Relation.RELATED).astype(np.uint8)
    importance = emphasis_of(keys, counts) * np.where(places >= 0, listed.weights[places], 1) / rates
    totals = np.bincount(relations, importance, len(Relation)).clip(1e-9)
    shares = np.array([_SHARES[relation] for relation in Relation])
    importance *= np.maximum(shares * totals[Relation.RELATED] / totals, 1)[relations]
    return fit_network(rows, relations, (importance / importance.mean()).astype(np.float32), seed)

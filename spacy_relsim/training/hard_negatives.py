"""A second network, which learns from the first one's mistakes.

The first network sees each relation about equally often, so it ranks well but takes every look-alike
("UK", "UKIP") for a synonym. The second sees the candidates as they come, above all those that the first
found striking.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..classifier.networks import Network
from ..labels.splits import Split, emphasis_of, hash_uniform
from ..model.pair_keys import contains, rows_of
from ..model.relations import Relation
from ..work.merging import concatenated
from .fit_networks import fit_network

# The least weight of each relation against all unlisted pairs, so that a short list serves as a long one.
_SHARES = np.array([1, 1000, 1.5, 0.4, 9.3, 3, 1, 3.5]) / 1000
_MIN_RATE = 0.01
_MIN_SAMPLE, _MAX_SAMPLE = 20_000, 1_000_000


class Sample(NamedTuple):
    keys: np.ndarray
    rows: np.ndarray
    rates: np.ndarray  # each pair's chance to be in it


def sample_of(
    keys: np.ndarray, rows: np.ndarray, first: Network, split: Split, candidate_count: int
) -> Sample:
    sampling_weight = first.probabilities(rows)[:, Relation.ANTONYM :].sum(axis=1) ** 1.5
    floor = min(1, max(_MIN_RATE, _MIN_SAMPLE / candidate_count))
    rates = np.where(contains(split.listed.keys, keys), 1, sampling_weight.clip(floor, 1))
    chosen = (hash_uniform(keys, split.seed + 4) < rates) & split.may_train_on(keys)
    return Sample(keys[chosen], rows[chosen].astype(np.float16), rates[chosen])


def fit_second_network(
    read_samples: Callable[[], Iterable[Sample]], split: Split, counts: np.ndarray
) -> Network:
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
    importance *= np.maximum(_SHARES * totals[Relation.RELATED] / totals, 1)[relations]
    return fit_network(rows, relations, (importance / importance.mean()).astype(np.float32), seed)

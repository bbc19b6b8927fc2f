"""A second network, which learns from the first one's mistakes.

The first network sees each relation about equally often, so it ranks well but takes every look-alike
("UK", "UKIP") for a synonym. The second sees the candidates as they come, above all those that the first
found striking.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..relations import Relation
from ..storage import Section
from ..work.merging import concatenated
from .candidates import contains, rows_of
from .examples import Syllabus, emphasis_of, lots
from .scorer import Network, fit_network

# The least weight of each relation against all unlisted pairs, so that a short list serves as a long one.
_SHARES = np.array([1, 1000, 1.5, 0.4, 9.3, 3, 1, 3.5]) / 1000
_FIRST_OPINION = 0.35
_LEANINGS = np.array([1, 1, 3, 3, 1.5, 1.5, 1.5, 1.5], np.float32)  # a missed opposite or sibling costs most
_MIN_RATE = 0.01
_MIN_SAMPLE, _MAX_SAMPLE = 20_000, 1_000_000


@dataclass(frozen=True)
class Networks:
    first: Network
    second: Network

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        odds = (self.first.probabilities(rows) + 1e-4) ** _FIRST_OPINION * _LEANINGS
        odds *= (self.second.probabilities(rows) + 1e-5) ** (1 - _FIRST_OPINION)
        return odds / odds.sum(axis=1, keepdims=True)

    @classmethod
    def from_section(cls, section: Section) -> "Networks":
        return cls(Network.from_section(section, "first"), Network.from_section(section, "second"))

    def to_section(self) -> Section:
        return self.first.to_section("first") | self.second.to_section("second")


class Sample(NamedTuple):
    keys: np.ndarray
    rows: np.ndarray
    rates: np.ndarray  # each pair's chance to be in it


def sample_of(
    keys: np.ndarray, rows: np.ndarray, first: Network, syllabus: Syllabus, candidate_count: int
) -> Sample:
    strikingness = first.probabilities(rows)[:, Relation.ANTONYM :].sum(axis=1) ** 1.5
    floor = min(1, max(_MIN_RATE, _MIN_SAMPLE / candidate_count))
    rates = np.where(contains(syllabus.listed.keys, keys), 1, strikingness.clip(floor, 1))
    chosen = (lots(keys, syllabus.seed + 4) < rates) & syllabus.may_teach(keys)
    return Sample(keys[chosen], rows[chosen].astype(np.float16), rates[chosen])


def fit_second_network(
    read_samples: Callable[[], Iterable[Sample]], syllabus: Syllabus, counts: np.ndarray
) -> Network:
    listed, seed = syllabus.listed, syllabus.seed
    share = min(1, _MAX_SAMPLE / sum(len(sample.keys) for sample in read_samples()))

    def thinned(sample: Sample) -> Sample:
        rates = sample.rates * np.where(contains(listed.keys, sample.keys), 1, share)
        chosen = lots(sample.keys, seed + 4) < rates
        return Sample(sample.keys[chosen], sample.rows[chosen], rates[chosen])

    keys, rows, rates = concatenated(map(thinned, read_samples()))
    places = rows_of(listed.keys, keys)
    relations = np.where(places >= 0, listed.relations[places], Relation.RELATED).astype(np.uint8)
    importance = emphasis_of(keys, counts) * np.where(places >= 0, listed.weights[places], 1) / rates
    totals = np.bincount(relations, importance, len(Relation)).clip(1e-9)
    importance *= np.maximum(_SHARES * totals[Relation.RELATED] / totals, 1)[relations]
    return fit_network(rows, relations, (importance / importance.mean()).astype(np.float32), seed)

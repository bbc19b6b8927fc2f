"""How contexts move the score of two terms: by how much likelier their shared senses have become."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from ..model.format import Parts
from ..model.knowledge import Kind
from ..model.relations import Relation
from ..model.vectors import UNIT
from .pair_scores import PairScorer
from .sense_reader import SenseReader, Senses
from .term import Term

_CACHED_ENTRIES = 8192
# Set on CoInCo's development part and by reading sentences.
_BROADER_REACH = 0.4
_RATIO_WEIGHT, _MEANING_WEIGHT = 0.8, 2.5
# A shared sense decides on which side of the threshold a score falls, by the log of how much likelier it got.
_SURE_SYNONYM, _STILL_MEANT, _NEWLY_MEANT, _NOT_MEANT = 0.8, -0.3, 0.1, -0.9
_LIKELY_SENSE = 0.2  # the chance that a sense needs to make new synonyms
_UNLIKE_SENSES = 2.0  # the squared distance of two senses that have nothing in common
_SOFT_EDGE = 0.08


@dataclass(slots=True)
class Mention:
    """A term in a context. Without `senses`, the context told nothing."""

    term: Term
    is_in_text: bool = False  # if not, it is a substitute for the other term of a pair
    senses: Senses | None = None
    posterior: Any = None
    reach: dict[int, tuple[float, float]] = field(default_factory=dict)  # a concept's chance, now and usually
    shift: Any = None  # of the term's vector, towards its likely senses
    sentence: tuple[np.ndarray, np.ndarray] | None = None  # its topic and slot
    queries: Any = None  # see `SubstituteRanker`


class SenseScorer:
    def __init__(self, parts: Parts, reader: SenseReader, scorer: PairScorer) -> None:
        self._parts, self.reader, self._scorer = parts, reader, scorer
        self._resolver, self._threshold = scorer.resolver, parts.metadata.threshold
        self._reached_by = lru_cache(_CACHED_ENTRIES)(self._concepts_around)

    def mention(
        self, term: Term, senses: Senses, topic: np.ndarray, slot: np.ndarray, kind: Kind | None
    ) -> Mention:
        posterior = self.reader.posterior(senses, topic, slot, kind)
        shift = (posterior - senses.prior) @ senses.rows[:, self.reader.meaning]
        reach: dict[int, tuple[float, float]] = {}
        chances = zip(senses.concepts, senses.broader, posterior.tolist(), senses.prior.tolist(), strict=True)
        for concept, broader, now, usually in chances:
            for target, share in ((concept, 1.0), (broader, _BROADER_REACH)):
                old_now, old_usually = reach.get(target, (0.0, 0.0))
                reach[target] = old_now + share * now, old_usually + share * usually
        return Mention(term, True, senses, posterior, reach, shift)

    def score(self, first: Mention, second: Mention, score: float) -> float:
        """Moves the terms' own `score`. The first has senses."""
        one, other = first.term, second.term
        now, usually = self.shared_chances(first, other)
        ratio, meaning = math.log(now / usually), float(first.shift.dot(other.vector))
        if second.senses is not None:
            now, usually = self.shared_chances(second, one)
            ratio += math.log(now / usually)
            meaning += float(second.shift.dot(one.vector))
        shift = _RATIO_WEIGHT * ratio + _MEANING_WEIGHT * meaning / UNIT
        moved, threshold = 1 / (1 + (1 / score - 1) * math.exp(-shift)), self._threshold
        if score < threshold:
            is_meant = moved >= threshold - 2 * _SOFT_EDGE and ratio > _NEWLY_MEANT
            is_meant = (
                is_meant and max(self.own_chance(first, other), self.own_chance(second, one)) >= _LIKELY_SENSE
            )
            return moved if is_meant else self._under_threshold(moved)
        if shift >= 0:  # they are synonyms in that sense already
            return score
        if ratio < _NOT_MEANT:
            return self._under_threshold(moved)
        return max(moved, threshold) if score >= _SURE_SYNONYM and ratio > _STILL_MEANT else moved

    def shared_chances(self, mention: Mention, other: Term) -> tuple[float, float]:
        """That `other` names the term's sense, or one next to it: in this context, and as a rule."""
        now = usually = self.reader.weights.unshared
        own, reach = self._reached_by(other.entry), mention.reach
        for concept in own.keys() & reach.keys():
            share = own[concept]
            now, usually = now + share * reach[concept][0], usually + share * reach[concept][1]
        return now, usually

    def own_chance(self, mention: Mention, other: Term) -> float:
        """That `other` names the very sense."""
        own, concepts = self._resolver.senses(other), mention.senses.concepts if mention.senses else []
        return sum([mention.posterior.item(at) for at, concept in enumerate(concepts) if concept in own])

    def agreement(self, first: Mention, second: Mention) -> float:
        """Of two mentions of one term: 1, less how far apart their likely senses lie."""
        assert first.senses is not None
        difference = (first.posterior - second.posterior) @ first.senses.rows[:, : self.reader.topic.stop]
        return max(0.1, 1 - float(difference @ difference) / _UNLIKE_SENSES)

    def are_opposites(self, first: Term, second: Term) -> bool:
        table = self._scorer.table
        if second.id < 0 or (row := table.find(first.id, second.id)) is None:
            return False
        return table.relation(row, first.id, second.id) is Relation.ANTONYM

    def _concepts_around(self, entry: int) -> dict[int, float]:
        """How far an entry stands for each of its concepts, and for what is broader than they are."""
        knowledge, shares = self._parts.knowledge, {}
        if knowledge and entry >= 0:
            own = {concept: math.sqrt(share) for concept, share in knowledge.senses(entry).items()}
            shares = {knowledge.broader.item(one): _BROADER_REACH * own[one] for one in reversed(own)} | own
            shares.pop(-1, None)
        return shares

    def _under_threshold(self, score: float) -> float:
        """Squeezes the higher scores in just below it, in their order."""
        edge = self._threshold - 2 * _SOFT_EDGE
        return min(score, edge + (score - edge) * 2 * _SOFT_EDGE / (1.01 - edge))

"""How a context moves a term's score with another term.

Two terms with a context each are compared by their likely senses. A term without one is a substitute,
and is also asked how well it fits the sentence. Both move the terms' own score, in log-odds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from ..model.context_tables import ContextWeights
from ..model.format import Parts
from ..model.relations import Relation
from ..model.vectors import UNIT
from .pair_scores import PairScorer
from .sense_reader import Context, SenseReader, Senses
from .term import Term

OWN_SHARE, SENSE_SHARE = 0.5, 0.5  # of a substitute's log-odds: its own score's, and the sense ratio's
IN_QUERY = ("meaning", "cosine", "topic", "slot", "like_filler", "frequency", "phrase", "rare")
_CACHED_ROWS = 8192
_TYPICAL_NEIGHBOURS = 4
# Set on CoInCo's development part and by reading sentences.
_BROADER_REACH = 0.4
_MIN_AMBIGUITY = 0.3  # under which the sentence counts less
_BETWEEN_SENSES = (
    0.8,
    2.5,
)  # the weights of the sense ratio and of `meaning`, where no substitute is asked for
# A shared sense decides on which side of the threshold a score falls, by the log of how much likelier it got.
_SURE_SYNONYM, _STILL_MEANT, _NEWLY_MEANT, _NOT_MEANT = 0.8, -0.3, 0.1, -0.9
_LIKELY_SENSE = 0.2  # the chance that a sense needs to make new synonyms
_UNLIKE_SENSES = 2.0  # the squared distance of two senses that have nothing in common
SOFT_EDGE = 0.08


@dataclass(slots=True)
class Mention:
    """A term in a context. Without `senses`, the context told nothing."""

    term: Term
    is_in_text: bool = False  # if not, it is a substitute for the other term of a pair
    senses: Senses | None = None
    posterior: Any = None
    reach: dict[int, tuple[float, float]] = field(
        default_factory=dict
    )  # a concept's chance, now and as a rule
    shift: Any = None  # of the term's vector, towards its likely senses
    query: Any = None  # its dot product with a substitute's row, plus `offset`, is how that fits the sentence
    offset: float = 0.0
    gain: float = 0.0  # how far that fit counts


class SenseScorer:
    def __init__(self, parts: Parts, reader: SenseReader, scorer: PairScorer) -> None:
        assert parts.context
        self._parts, self._tables, self.reader, self._scorer = parts, parts.context, reader, scorer
        self._resolver, self._threshold = scorer.resolver, parts.metadata.threshold
        self._row = lru_cache(_CACHED_ROWS)(self._row_of_id)
        self._reached_by = lru_cache(_CACHED_ROWS)(self._concepts_around)
        self._typical = lru_cache(_CACHED_ROWS // 4)(self._typical_neighbour)

    def mention(self, term: Term, context: Context) -> Mention:
        reader = self.reader
        if (senses := reader.senses_of(term.id)) is None or not (
            any(context[:2]) or context.kind is not None
        ):
            return Mention(term, is_in_text=True)
        topic, slot = reader.topic_of(context), reader.slot_of(context)
        if not (has_words := topic.any() or slot.any()) and context.kind is None:
            return Mention(term, is_in_text=True)
        posterior = reader.posterior(senses, topic, slot, context.kind)
        mention = Mention(
            term, True, senses, posterior, shift=(posterior - senses.prior) @ senses.rows[:, reader.meaning]
        )
        reach = mention.reach
        chances = zip(senses.concepts, senses.broader, posterior.tolist(), senses.prior.tolist(), strict=True)
        for concept, broader, now, usually in chances:
            for target, share in ((concept, 1.0), (broader, _BROADER_REACH)):
                old_now, old_usually = reach.get(target, (0.0, 0.0))
                reach[target] = old_now + share * now, old_usually + share * usually
        if has_words:
            typical, log_odds = self._typical(term.id)
            mention.query = self._query(mention, topic, slot, reader.weights)
            mention.offset = (
                (1 - OWN_SHARE) * log_odds
                + reader.weights.bias
                - float(mention.query @ self._centre(mention, topic, typical))
            )
            mention.gain = min(1.0, (1 - float(senses.prior @ senses.prior)) / _MIN_AMBIGUITY)
        return mention

    def score(self, first: Mention, second: Mention) -> float:
        if first.senses is None:
            first, second = second, first
        one, other = first.term, second.term
        score = self._scorer.score(one, other)
        if first.senses is None or not score:
            return score
        if one.key == other.key:
            return score * self._agreement(first, second) if second.senses else score
        if self._are_opposites(one, other):
            return score
        own, (ratio, shared) = math.log(score / (1 - score)), self._sense_evidence(first, other)
        if first.gain and not second.is_in_text:
            weights = self.reader.weights
            fit = float(first.query.dot(self.row(other))) + first.offset + SENSE_SHARE * ratio
            fit += weights.shared * shared + weights.same_stem * (one.key[:4] == other.key[:4])
            shift = first.gain * (fit - (1 - OWN_SHARE) * own)
        else:
            meaning = float(first.shift.dot(other.vector))
            if second.senses is not None:
                ratio += self._sense_evidence(second, one)[0]
                meaning += float(second.shift.dot(one.vector))
            shift = _BETWEEN_SENSES[0] * ratio + _BETWEEN_SENSES[1] * meaning / UNIT
            shift = (
                min(shift, 0) if score >= self._threshold else shift
            )  # they are synonyms in that sense already
        moved = 1 / (1 + math.exp(-own - shift))
        if score >= self._threshold:
            return self._on_its_side(moved, score, ratio) if shift else score
        is_meant = moved >= self._threshold - 2 * SOFT_EDGE and ratio > _NEWLY_MEANT
        is_meant = is_meant and (self._has_likely_sense(first, other) or self._has_likely_sense(second, one))
        return moved if is_meant else self._under_threshold(moved)

    def row(self, term: Term) -> np.ndarray:
        """A substitute's vector, topic, filler and frequency, and whether it is a phrase or is rare."""
        return self._row(term.id) if term.id >= 0 else self._row_of(term)

    def features(self, term: Term, context: Context, others: Sequence[Term]) -> np.ndarray:
        """For fitting: each substitute's fixed part of the log-odds, and then each weight's feature."""
        mention, reader = self.mention(term, context), self.reader
        topic, slot, (typical, log_odds) = (
            reader.topic_of(context),
            reader.slot_of(context),
            self._typical(term.id),
        )
        none = ContextWeights(*[0.0] * len(ContextWeights._fields))
        queries = np.array(
            [self._query(mention, topic, slot, none._replace(**{name: 1.0})) for name in IN_QUERY]
        )
        ratios, shared = np.array([self._sense_evidence(mention, other) for other in others]).T
        scores = np.array([self._scorer.score(term, other) for other in others]).clip(0.01, 0.99)
        fixed = OWN_SHARE * np.log(scores / (1 - scores)) + (1 - OWN_SHARE) * log_odds + SENSE_SHARE * ratios
        stems = [term.key[:4] == other.key[:4] for other in others]
        return np.column_stack(
            [
                fixed,
                (np.array(list(map(self.row, others))) - self._centre(mention, topic, typical)) @ queries.T,
                shared,
                stems,
            ]
        )

    def _centre(self, mention: Mention, topic: np.ndarray, typical: np.ndarray) -> np.ndarray:
        """The neighbours may be of another sense, and then anything would seem to fit beside them."""
        assert mention.senses is not None
        part, centre = self.reader.topic, typical.copy()
        if (likely := mention.posterior @ mention.senses.rows[:, part]) @ topic > typical[part] @ topic:
            centre[part] = likely
        return centre

    def _query(
        self, mention: Mention, topic: np.ndarray, slot: np.ndarray, weights: ContextWeights
    ) -> np.ndarray:
        own, reader = self._row(mention.term.id), self.reader
        parts = (
            weights.meaning * mention.shift + weights.cosine * own[reader.meaning],
            weights.topic * topic,
            weights.slot * slot + weights.like_filler * own[reader.filler],
            (weights.frequency, weights.phrase, weights.rare),
        )
        return np.concatenate(parts, dtype=np.float32)

    def _sense_evidence(self, mention: Mention, other: Term) -> tuple[float, float]:
        """The logs of how much likelier a sense shared with `other` has become, and of how likely it was."""
        now = usually = unshared = self.reader.weights.unshared
        own, reach = self._reached_by(other.entry), mention.reach
        for concept in own.keys() & reach.keys():
            share = own[concept]
            now, usually = now + share * reach[concept][0], usually + share * reach[concept][1]
        return math.log(now / usually), math.log(usually / unshared)

    def _concepts_around(self, entry: int) -> dict[int, float]:
        """How far an entry stands for each of its concepts, and for what is broader than they are."""
        knowledge, shares = self._parts.knowledge, {}
        if knowledge and entry >= 0:
            own = {concept: math.sqrt(share) for concept, share in knowledge.senses(entry).items()}
            shares = {knowledge.broader.item(one): _BROADER_REACH * own[one] for one in reversed(own)} | own
            shares.pop(-1, None)
        return shares

    def _has_likely_sense(self, mention: Mention, other: Term) -> bool:
        own, concepts = self._resolver.senses(other), mention.senses.concepts if mention.senses else []
        return (
            sum(mention.posterior[at] for at, concept in enumerate(concepts) if concept in own)
            >= _LIKELY_SENSE
        )

    def _under_threshold(self, moved: float) -> float:
        """A word that merely fits the sentence is no synonym. The order of scores is kept."""
        edge = self._threshold - 2 * SOFT_EDGE
        return moved if moved < edge else edge + 1.98 * SOFT_EDGE * math.tanh((moved - edge) / 0.3)

    def _on_its_side(self, moved: float, score: float, ratio: float) -> float:
        """For synonyms: they part if their sense is not meant, and a sure one that fits poorly stays one."""
        if ratio < _NOT_MEANT:
            return self._under_threshold(moved)
        if score >= _SURE_SYNONYM and ratio > _STILL_MEANT:
            edge = self._threshold + SOFT_EDGE
            return moved if moved > edge else edge - 0.99 * SOFT_EDGE * math.tanh((edge - moved) / 0.25)
        return moved

    def _agreement(self, first: Mention, second: Mention) -> float:
        """Of two mentions of one term: 1, less how far apart their likely senses lie."""
        assert first.senses is not None
        difference = (first.posterior - second.posterior) @ first.senses.rows[:, : self.reader.topic.stop]
        return max(0.1, 1 - float(difference @ difference) / _UNLIKE_SENSES)

    def _are_opposites(self, first: Term, second: Term) -> bool:
        """No context lifts an opposite."""
        table = self._scorer.table
        if second.id < 0 or (row := table.find(first.id, second.id)) is None:
            return False
        return table.relation(row, first.id, second.id) is Relation.ANTONYM

    def _typical_neighbour(self, term: int) -> tuple[np.ndarray, float]:
        """The mean row and log-odds of the term's best neighbours, against which a substitute is measured."""
        own, of_id = self._resolver.of_id(term), self._resolver.of_id
        near = [other for other in self._parts.neighbours[term, :_TYPICAL_NEIGHBOURS].tolist() if other >= 0]
        scores = [self._scorer.score(own, of_id(other)) for other in near] or [0.5]
        mean = sum(scores) / len(scores)
        return np.add.reduce([*map(self._row, near or [term])]) / len(scores), math.log(mean / (1 - mean))

    def _row_of_id(self, term: int) -> np.ndarray:
        return self._row_of(self._resolver.of_id(term))

    def _row_of(self, term: Term) -> np.ndarray:
        reader, is_common = self.reader, 0 <= term.id < self.reader.term_count
        row = np.zeros(reader.filler.stop + 3, np.float32)
        row[reader.meaning] = term.vector
        if is_common:
            row[reader.topic], row[reader.filler] = (
                self._tables.topics[term.id],
                self._tables.fillers[term.id],
            )
        row /= UNIT
        count = self._parts.vocabulary.counts[term.id if is_common else reader.term_count - 1]
        row[-3:] = math.log1p(count), " " in term.key, not is_common
        return row

"""Which sense a term has in its sentence, and how that moves its score with another term.

A sense's probability is its prior times how well its topic and its synonyms fit the words around. A score in
context is the term's own score, moved in log-odds by features that are all 0 where the context says nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..model.context_tables import NUMBER, PARTS_OF_SPEECH, SLOT_OFFSETS, ContextTables, ContextWeights
from ..model.format import Parts
from ..model.knowledge import Kind, Knowledge
from ..model.relations import Relation
from ..model.vectors import UNIT
from .pair_scores import PairScorer
from .term import Term

WINDOW = 20  # words on each side
_CACHED_TERMS = 4096
# Not tuned.
_HALF_WEIGHT_SHARE = 3e-4  # of the corpus: a word this common says half as much of the topic
_OTHER_KIND = 0.003  # the chance that a tag is wrong
_BROADER_REACH = 0.4
_MIN_AMBIGUITY = 0.3  # under which the words around count less
_NEARNESS = 1 / (1 + np.arange(WINDOW + 1, dtype=np.float32) / 6)


class Context(NamedTuple):
    """The words around a term in its sentence, in lower case, and its part of speech if that is known."""

    before: Sequence[str] = ()
    after: Sequence[str] = ()
    kind: Kind | None = None


_NO_CONTEXT = Context()


class Senses(NamedTuple):
    """Those of one term."""

    concepts: list[int]
    broader: list[int]
    kinds: np.ndarray
    prior: np.ndarray
    rows: np.ndarray  # a term vector, a topic and a filler for each
    typical: np.ndarray  # the mean `candidate` row of the term's neighbours
    ambiguity: float


@dataclass(slots=True)
class Mention:
    """A term in a context. Without `senses`, the context told nothing."""

    term: Term
    senses: Senses | None = None
    posterior: Any = None
    reach: dict[int, tuple[float, float]] | None = None  # how likely a concept is meant, now and as a rule
    query: Any = None  # its dot product with a `candidate` row, less `offset`, is how that term fits
    offset: float = 0.0


class SenseScorer:
    def __init__(self, parts: Parts, knowledge: Knowledge, tables: ContextTables, scorer: PairScorer) -> None:
        self._parts, self._knowledge, self._tables, self._scorer = parts, knowledge, tables, scorer
        self._resolver, self._threshold = scorer.resolver, parts.metadata.threshold
        self.weights = ContextWeights(**parts.metadata.context)
        self._size = len(tables.topics)
        # Where the blocks of a `candidate` row start.
        widths = [parts.vectors.values.shape[1], tables.topics.shape[1], tables.fillers.shape[1]]
        self.blocks = np.cumsum([0, *widths, PARTS_OF_SPEECH])
        self._topic, self._slot = slice(*self.blocks[1:3]), slice(*self.blocks[2:4])
        counts = parts.vocabulary.counts[: self._size]
        half = _HALF_WEIGHT_SHARE * parts.metadata.counts["tokens"]
        self._topic_weights = (half / (half + counts) / UNIT).astype(np.float32)
        self._slot_rows = tables.slots.reshape(-1, tables.slots.shape[2])
        self._word_ids = lru_cache(50_000)(self._topic_id)
        self.senses_of = lru_cache(_CACHED_TERMS)(self._senses_of)
        self.candidate = lru_cache(4 * _CACHED_TERMS)(self._candidate)

    def mention(self, term: Term, context: Context) -> Mention:
        senses = self.senses_of(term.entry, term.id) if term.entry >= 0 else None
        if senses is None or context == _NO_CONTEXT:
            return Mention(term)
        topic, slot = self.topic_of(context), self.slot_of(context)
        if context.kind is None and not topic.any() and not slot.any():
            return Mention(term)
        weights, kind = self.weights, context.kind
        odds = np.log(senses.prior) + weights.topic_fit * (senses.rows[:, self._topic] @ topic)
        odds += weights.slot_fit * (senses.rows[:, self._slot] @ slot)
        if kind is None:
            kinds = self.parts_of_speech(slot)
            odds += np.log(kinds).take(senses.kinds % PARTS_OF_SPEECH)  # a name is a noun
        else:
            is_noun = senses.kinds % PARTS_OF_SPEECH == kind % PARTS_OF_SPEECH
            odds += np.log(np.where(senses.kinds == kind, 1, np.where(is_noun, 0.1, _OTHER_KIND)))
        posterior = np.exp(odds - odds.max())
        posterior /= posterior.sum()

        reach: dict[int, tuple[float, float]] = {}
        chances = zip(senses.concepts, senses.broader, posterior.tolist(), senses.prior.tolist(), strict=True)
        for concept, broader, now, usually in chances:
            for target, share in ((concept, 1.0), (broader, _BROADER_REACH)):
                old_now, old_usually = reach.get(target, (0.0, 0.0))
                reach[target] = old_now + share * now, old_usually + share * usually
        query = np.zeros(self.blocks[-1] + 1, np.float32)
        query[: self.blocks[1]] = weights.meaning * (
            (posterior - senses.prior) @ senses.rows[:, : self.blocks[1]]
        )
        gain = min(1.0, senses.ambiguity / _MIN_AMBIGUITY)
        query[self._topic], query[self._slot] = gain * weights.topic * topic, gain * weights.slot * slot
        query[self.blocks[3] : -1] = (gain * weights.part_of_speech) * np.bincount(
            senses.kinds % PARTS_OF_SPEECH, posterior, PARTS_OF_SPEECH
        )
        query[-1] = gain * weights.frequency
        offset = float(query[self.blocks[1] :] @ senses.typical[self.blocks[1] :]) - gain * weights.bias
        return Mention(term, senses, posterior, reach, query, offset)

    def score(self, first: Mention, second: Mention) -> float:
        one, other = first.term, second.term
        score = self._scorer.score(one, other)
        if first.senses is None and second.senses is None:
            return score
        if one.key == other.key:
            return score * self._agreement(first, second)
        shift, is_backed = 0.0, score >= self._threshold
        for mention, term in ((first, other), (second, one)):
            if mention.senses is not None:
                ratio, fit = self.evidence(mention, term)
                shift += self.weights.sense * ratio + fit
                is_backed |= ratio > 0
        if first.senses is not None and second.senses is not None:
            shift *= 0.7  # the two sides' evidence overlaps
        if not score or self._is_fixed(one, other):
            return score
        moved = 1 / (1 + (1 - score) / score * math.exp(-shift))
        # A word that merely fits the sentence is no synonym. Only a shared sense makes one.
        excess = 0.0 if is_backed else max(0.0, moved - self._threshold + 0.1)
        return moved - excess + 0.099 * math.tanh(excess / 0.099)

    def evidence(self, mention: Mention, other: Term) -> tuple[float, float]:
        """The log of how much likelier a sense shared with `other` has become, and how `other` fits."""
        if 0 <= other.id < self._size:
            fit = float(mention.query.dot(self.candidate(other.id))) - mention.offset
        else:
            fit = float(mention.query[: self.blocks[1]].dot(other.vector)) / UNIT
        return self._sense_ratio(mention, other), fit

    def features(self, mention: Mention, others: Sequence[Term]) -> np.ndarray:
        """For fitting: a row for each other term, with its `evidence` split by the weights that it takes."""
        assert mention.senses is not None
        rows = np.tile(mention.senses.typical, (len(others), 1))
        for row, other in zip(rows, others, strict=True):
            if 0 <= other.id < self._size:
                row[:] = self.candidate(other.id)
            else:
                row[: self.blocks[1]] = other.vector / UNIT
        rows[:, self.blocks[1] :] -= mention.senses.typical[self.blocks[1] :]
        ratios = [self._sense_ratio(mention, other) for other in others]
        return np.column_stack([ratios, np.add.reduceat(rows * mention.query, self.blocks, axis=1)])

    def use(self, weights: ContextWeights) -> None:
        """For fitting."""
        self.weights = weights
        self.senses_of.cache_clear()

    def likely_concepts(self, mention: Mention, n: int) -> list[int]:
        """The likeliest senses, and what is broader than each."""
        senses = mention.senses
        best = np.argsort(-mention.posterior)[:n].tolist()
        found = [own[at] for at in best for own in (senses.concepts, senses.broader)] if senses else []
        return [concept for concept in found if concept >= 0]

    def topic_of(self, context: Context) -> np.ndarray:
        """Its length nears 1 as the words that tell the topic grow in number."""
        ids, distances = [], []
        for words in (context.before[::-1], context.after):
            for distance, term in enumerate(map(self._word_ids, words[:WINDOW])):
                if term >= 0:
                    ids.append(term)
                    distances.append(distance)
        weights = self._topic_weights.take(ids) * _NEARNESS.take(distances) if ids else _NEARNESS[:0]
        topic = weights @ self._tables.topics.take(ids or np.empty(0, int), axis=0).astype(np.float32)
        return topic / math.sqrt(topic @ topic + 1)

    def slot_of(self, context: Context) -> np.ndarray:
        """Its dot product with a filler of length 1 is about their PMI."""
        ids, size, rows = self._tables.slot_ids, self._tables.slots.shape[1], []
        for number, offset in enumerate(SLOT_OFFSETS):
            words = context.after if offset > 0 else context.before
            if len(words) >= abs(offset):
                word = words[offset - (offset > 0)]
                if (found := ids.get(NUMBER if word[:1].isdigit() else word)) is not None:
                    rows.append(number * size + found)
        total = self._slot_rows.take(rows or np.empty(0, int), axis=0).sum(axis=0, dtype=np.float32)
        return total * self._tables.slot_unit[0]

    def parts_of_speech(self, slot: np.ndarray) -> np.ndarray:
        """The odds of each, by the words around alone."""
        return np.exp(self.weights.kind_fit * (self._tables.pos_fillers @ slot))

    def _sense_ratio(self, mention: Mention, other: Term) -> float:
        now = usually = self.weights.unshared
        own, reach = self._resolver.senses(other), mention.reach or {}
        for concept in own.keys() & reach:
            share = own[concept] ** 0.5
            now, usually = now + share * reach[concept][0], usually + share * reach[concept][1]
        return math.log(now / usually)

    def _agreement(self, first: Mention, second: Mention) -> float:
        """Of two mentions of one term: 1 less how far apart their expected senses lie."""
        senses = first.senses or second.senses
        assert senses is not None
        one, other = (senses.prior if own.senses is None else own.posterior for own in (first, second))
        difference = (one - other) @ senses.rows[:, : self.blocks[2]]
        return max(0.1, 1 - float(difference @ difference) / 3)

    def _is_fixed(self, first: Term, second: Term) -> bool:
        """No context overrules a user's decision or lifts an opposite."""
        table = self._scorer.table
        if min(first.id, second.id) < 0 or (row := table.find(first.id, second.id)) is None:
            return False
        return table.is_decided(row) or table.relation(row, first.id, second.id) == Relation.ANTONYM

    def _topic_id(self, word: str) -> int:
        vocabulary = self._parts.vocabulary
        term = vocabulary.id_of_key(vocabulary.inflections.get(word, word))
        return -1 if term is None or term >= self._size or word in vocabulary.stop_words else term

    def _candidate(self, term: int) -> np.ndarray:
        return self._candidates([term])[0]

    def _candidates(self, terms: list[int]) -> np.ndarray:
        """A row for each: its vector, topic and filler, its parts of speech, and its frequency."""
        tables, parts = self._tables, self._parts
        blocks = [own.take(terms, axis=0) for own in (parts.vectors.values, tables.topics, tables.fillers)]
        shares = np.log(tables.pos_shares.take(terms, axis=0) / np.float32(255) + np.float32(0.03))
        counts = np.log1p(parts.vocabulary.counts.take(terms)[:, None], dtype=np.float32)
        return np.concatenate([np.concatenate(blocks, axis=1) / np.float32(UNIT), shares, counts], axis=1)

    def _senses_of(self, entry: int, term: int) -> Senses | None:
        knowledge, known = self._knowledge, len(self._tables.sense_codes)
        own = {concept: share for concept, share in knowledge.senses(entry).items() if concept < known}
        if len(own) < 2 or not 0 <= term < self._size:
            return None
        concepts = list(own)
        prior = (np.array(list(own.values()), np.float32) + 1e-3) ** self.weights.prior_power
        prior /= prior.sum()
        near = [other for other in self._parts.neighbours[term, :8].tolist() if 0 <= other < self._size]
        return Senses(
            concepts,
            knowledge.broader.take(concepts).tolist(),
            knowledge.kinds.take(concepts),
            prior,
            self._tables.senses.rows(concepts),
            self._candidates(near or [term]).mean(axis=0),
            1 - float(prior @ prior),
        )

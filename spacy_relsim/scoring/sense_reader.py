"""Which sense a term has in its sentence.

A sense's probability is its prior, times how well its topic fits the sentence and its synonyms fit the slot.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..model.context_tables import NUMBER, PARTS_OF_SPEECH, SLOT_OFFSETS, ContextTables, ContextWeights
from ..model.format import Parts
from ..model.knowledge import Kind, Knowledge
from ..model.vectors import UNIT

WINDOW = 20  # words on each side
_CACHED_TERMS, _CACHED_WORDS = 2048, 50_000
# Not tuned.
_HALF_WEIGHT_SHARE = 3e-4  # of the corpus: a word this common says half as much of the topic
_AGREEMENT, _ITEMS = (0.03, 0.15), (2, 5)  # the mean cosine and the count over which a list comes to tell
_NEARNESS = 1 / (1 + np.r_[WINDOW - 1 : -1 : -1, :WINDOW].astype(np.float32) / 6)
# For each tag, the log-odds of each kind of sense. A tagger is sometimes wrong, most often about names.
_ODDS_BY_TAG = np.log(np.where(np.eye(Kind.NAME + 1), 1, 0.003).astype(np.float32))
_ODDS_BY_TAG[Kind.NOUN, Kind.NAME] = _ODDS_BY_TAG[Kind.NAME, Kind.NOUN] = math.log(0.05)


class Context(NamedTuple):
    """The words around a term in its sentence, in lower case, and its part of speech if that is known."""

    before: Sequence[str] = ()
    after: Sequence[str] = ()
    kind: Kind | None = None


class Senses(NamedTuple):
    """Those of one term."""

    concepts: list[int]
    broader: list[int]
    kinds: np.ndarray
    prior: np.ndarray
    rows: np.ndarray  # a term vector, a topic and a filler for each


class SenseReader:
    def __init__(self, parts: Parts, knowledge: Knowledge, tables: ContextTables) -> None:
        self._vocabulary, self._knowledge, self._tables = parts.vocabulary, knowledge, tables
        self.weights = ContextWeights(
            **{name: own for name, own in parts.metadata.context.items() if name in ContextWeights._fields}
        )
        self.term_count = len(tables.topics)  # only these terms have senses to choose from
        widths = parts.vectors.values.shape[1], tables.topics.shape[1], tables.fillers.shape[1]
        edges = np.cumsum([0, *widths]).tolist()
        self.meaning, self.topic, self.filler = map(slice, edges, edges[1:])  # the parts of a row
        half = _HALF_WEIGHT_SHARE * parts.metadata.counts["tokens"]
        counts = parts.vocabulary.counts[: self.term_count]
        self._topic_weights = np.append(half / (half + counts) / UNIT, 0).astype(np.float32)  # -1 has none
        self._slot_rows = tables.slots.reshape(-1, tables.slots.shape[2])
        self._topic_id = lru_cache(_CACHED_WORDS)(self._find_topic)
        self.senses_of = lru_cache(_CACHED_TERMS)(self._senses_of)

    def posterior(self, senses: Senses, topic: np.ndarray, slot: np.ndarray, kind: Kind | None) -> np.ndarray:
        """The probability of each sense, given `topic_of` and `slot_of` a context."""
        odds = self.weights.topic_fit * (senses.rows[:, self.topic] @ topic)
        odds += self.weights.slot_fit * (senses.rows[:, self.filler] @ slot)
        if kind is None:
            odds += self.odds_of_kinds(slot).take(senses.kinds % PARTS_OF_SPEECH)  # a name is a noun
        else:
            odds += _ODDS_BY_TAG[kind].take(senses.kinds)
        chances = senses.prior * np.exp(odds - max(odds.tolist()))
        return chances / sum(chances.tolist())

    def odds_of_kinds(self, slot: np.ndarray) -> np.ndarray:
        """The log-odds of each part of speech, by the words around alone."""
        return self.weights.kind_fit * (self._tables.pos_fillers @ slot)

    def topic_of(self, context: Context) -> np.ndarray:
        """Its length nears 1 as the words that tell the topic grow in number."""
        before, after = context.before[-WINDOW:], context.after[:WINDOW]
        terms = np.array([*map(self._topic_id, before), *map(self._topic_id, after)], np.intp)
        weights = self._topic_weights.take(terms) * _NEARNESS[WINDOW - len(before) : WINDOW + len(after)]
        topic = weights.dot(self._tables.topics.take(terms, axis=0).astype(np.float32))
        return topic / math.sqrt(topic.dot(topic) + 1)

    def topics_in_list(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """For each item's words, the topic of the other items. It is as long as they agree."""
        cells = [
            (row, term) for row, words in enumerate(texts) for term in map(self._topic_id, words) if term >= 0
        ]
        (rows, terms), own = (
            np.array(cells, np.intp).reshape(-1, 2).T,
            np.zeros((len(texts), self._tables.topics.shape[1]), np.float32),
        )
        np.add.at(own, rows, self._tables.topics[terms] * self._topic_weights[terms, None])
        own /= np.linalg.norm(own, axis=1, keepdims=True).clip(1e-6)
        rest, count = own.sum(axis=0) - own, own.any(axis=1).sum() - 1
        lengths = np.linalg.norm(rest, axis=1, keepdims=True).clip(1e-6)
        mean_cosines = (lengths**2 - count) / max(1, count * (count - 1))
        return rest / lengths * np.interp(mean_cosines, _AGREEMENT, (0, 1)) * np.interp(count, _ITEMS, (0, 1))

    def slot_of(self, context: Context) -> np.ndarray:
        """Its dot product with a term's filler is about their PMI."""
        ids, size, rows = self._tables.slot_ids, self._tables.slots.shape[1], []
        for number, offset in enumerate(SLOT_OFFSETS):
            words = context.after if offset > 0 else context.before
            if len(words) >= abs(offset) and (word := words[offset - (offset > 0)]):
                found = ids.get(NUMBER if word[0].isdigit() else word)
                rows += [] if found is None else [number * size + found]
        total = self._slot_rows.take(np.array(rows, np.intp), axis=0).sum(axis=0, dtype=np.float32)
        return total * self._tables.slot_unit[0]

    def _find_topic(self, word: str) -> int:
        vocabulary = self._vocabulary
        term = vocabulary.id_of_key(vocabulary.inflections.get(word, word))
        return -1 if term is None or term >= self.term_count or word in vocabulary.stop_words else term

    def _senses_of(self, term: int) -> Senses | None:
        """None if there is nothing to choose."""
        knowledge, known = self._knowledge, len(self._tables.sense_codes)
        own = knowledge.senses(term) if 0 <= term < self.term_count else {}
        if len(concepts := [concept for concept in own if concept < known]) < 2:
            return None
        prior = (np.array([own[one] for one in concepts], np.float32) + 1e-3) ** self.weights.prior_power
        broader, kinds = knowledge.broader.take(concepts).tolist(), knowledge.kinds.take(concepts)
        return Senses(concepts, broader, kinds, prior / prior.sum(), self._tables.senses.rows(concepts))

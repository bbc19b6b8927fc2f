"""How well a sense of a word, or a synonym of it, fits the way that a corpus uses the word."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax

from ..embeddings.ppmi import count_contexts
from ..embeddings.ridge import ridge
from ..embeddings.space import unit
from ..model.context_tables import NUMBER, PARTS_OF_SPEECH, SLOT_OFFSETS, ContextTables
from ..model.knowledge import Kind, Knowledge
from ..model.vectors import UNIT
from ..scoring.model import StoredModel
from ..scoring.term import Term
from ..work import Work, blocks
from ..work.merging import concatenated
from .usage import Usage
from .weights import Features, log_odds

_UNSHARED = 0.02
_HALF_TRUSTED_COUNT = 5
# Not tuned.
_ODDS_WITHOUT_EVIDENCE = 1.5
_HALF_WEIGHT_SHARE = 3e-4  # of the base's corpus: a word this common says half as much of the topic
_COMMON_TERMS, _NEAREST = 3000, 8
_OCCURRENCES_PER_TASK = 300_000


class Topics:
    """The topic of any term: the stored one, or for a rarer term the one that its vector predicts."""

    def __init__(self, base: StoredModel, tables: ContextTables) -> None:
        self._stored = tables.topics / np.float32(UNIT)
        vectors = base.parts.vectors.values[: len(self._stored)] / np.float32(UNIT)
        self._of_vector = ridge(vectors, self._stored)

    def of_vector(self, vector: np.ndarray) -> np.ndarray:
        topic = vector @ self._of_vector
        return topic / (np.linalg.norm(topic) or 1)

    def of(self, term: Term) -> np.ndarray:
        return self._stored[term.id] if 0 <= term.id < len(self._stored) else self.of_vector(term.vector)


class SenseEvidence:
    """A word is named by its row in the `Usage`."""

    def __init__(
        self, base: StoredModel, knowledge: Knowledge, tables: ContextTables, usage: Usage, work: Work
    ) -> None:
        self._resolver, self._knowledge, self._tables, self._usage = base.resolver, knowledge, tables, usage
        self._topics = Topics(base, tables)
        self._vectors = np.array([term.vector for term in usage.readings]) / np.float32(UNIT)
        topics = np.array([self._topics.of(term) for term in usage.readings], np.float32)
        self._used_meanings, self._used_topics = usage.as_used(self._vectors), usage.as_used(topics)
        ids = np.array([term.id for term in usage.readings])
        shares = np.where(ids >= 0, base.vocabulary.counts[ids], 0) / base.metadata.counts["tokens"]
        self._overuse = np.log((usage.index.counts + 1) / (shares * usage.index.token_count + 1))
        weights = _HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares) * (usage.is_known & usage.is_content)
        self._context_topics, self._kinds = _contexts(usage, tables, topics * weights[:, None], work)

    def senses(self, word: int) -> tuple[dict[int, float], dict[int, float]]:
        """Each sense's probability among the listed ones, and its chance to fit at all.

        They differ where the corpus uses the word in a sense that the knowledge base lacks.
        """
        concepts, of_senses, of_fits = self.sense_features(word)
        if not concepts:
            return {}, {}
        chances, fits = softmax(log_odds("sense", of_senses)), self._chance(word, of_fits)
        return dict(zip(concepts, chances.tolist(), strict=True)), dict(
            zip(concepts, fits.tolist(), strict=True)
        )

    def sense_features(self, word: int) -> tuple[list[int], Features, Features]:
        """The word's concepts, what chooses among them, and what tells whether each fits."""
        term, kinds = self._usage.readings[word], self._knowledge.kinds
        own = {one: share for one, share in self._resolver.senses(term).items() if kinds[one] <= Kind.NAME}
        if not own:
            return [], {}, {}
        meanings, topics = map(np.array, zip(*(self._row(one, term) for one in own), strict=True))
        meaning, topic = meanings @ self._used_meanings[word], topics @ self._used_topics[word]
        features = {
            "prior": np.log(np.array(list(own.values())) + 0.01),
            "meaning": meaning,
            "topic": topic,
            "context topic": topics @ self._context_topics[word],
            "kind": self._kinds[word][kinds[list(own)] % PARTS_OF_SPEECH],
            "verb": kinds[list(own)] == Kind.VERB,
        }
        return list(own), features, self._fit(word, meaning, topic, meanings @ self._vectors[word], 1.0, 0.0)

    def synonym(self, word: int, senses: dict[int, float], other: Term, other_word: int | None) -> float:
        """The chance that `other` means what the word does here. `other_word` is its row, if it occurs."""
        return float(self._chance(word, self.synonym_features(word, senses, other, other_word)))

    def synonym_features(
        self, word: int, senses: dict[int, float], other: Term, other_word: int | None
    ) -> Features:
        term, its = self._usage.readings[word], self._resolver.senses(other)
        shared = [senses[concept] * its[concept] ** 0.5 for concept in senses if concept in its]
        # "tobacco pipe" is as far off the topic as its furthest word.
        words = [one for one in self._resolver.words(other) if one.id >= 0 and one.id != term.id] or [other]
        topic = min(self._topics.of(one) @ self._used_topics[word] for one in words)
        used_alike = 0.0
        if other_word is not None:
            count = self._usage.index.counts[other_word]
            used_alike = self._used_meanings[word] @ self._used_meanings[other_word]
            used_alike *= count / (count + _HALF_TRUSTED_COUNT)
        vector = other.vector / np.float32(UNIT)
        meaning, cosine = vector @ self._used_meanings[word], vector @ self._vectors[word]
        return self._fit(word, meaning, topic, cosine, sum(shared) if shared else 1.0, used_alike)

    def nearest(self, word: int) -> np.ndarray:
        """The rows of the corpus's common terms that are nearest in meaning to the word as it is used."""
        common, usage = slice(_COMMON_TERMS), self._usage
        cosines = self._vectors[common] @ self._used_meanings[word]
        return np.argsort(-cosines * (usage.is_known[common] & usage.is_content[common]))[:_NEAREST]

    def _fit(self, word: int, meaning: Any, topic: Any, cosine: Any, shared: float, alike: float) -> Features:
        nearness = {"meaning": meaning, "topic": topic, "cosine": cosine, "used alike": alike}
        return nearness | {"bias": 1, "shared": np.log(shared + _UNSHARED), "overuse": self._overuse[word]}

    def _chance(self, word: int, features: Features) -> np.ndarray:
        weight = self._usage.weights[word]
        return expit(weight * log_odds("fit", features) + (1 - weight) * _ODDS_WITHOUT_EVIDENCE)

    def _row(self, concept: int, term: Term) -> tuple[np.ndarray, np.ndarray]:
        """A concept's vector and topic. One without a stored row lies among its other names."""
        if concept < len(self._tables.sense_codes):
            row, width = self._tables.senses.rows([concept])[0], len(term.vector)
            return row[:width], row[width : width + self._tables.topics.shape[1]]
        others = [entry for entry in self._knowledge.members_of(concept)[:5] if entry != term.entry]
        names = [self._resolver.of_entry(entry) for entry in others] or [term]
        vector = np.array([name.vector for name in names]).mean(axis=0) / UNIT
        return vector, np.mean([self._topics.of(name) for name in names], axis=0)


def _contexts(usage: Usage, tables: ContextTables, topics: np.ndarray, work: Work) -> list[np.ndarray]:
    """For each term, the topic of the words around it, and the mean log-odds of each part of speech."""
    index, ids = usage.index, tables.slot_ids
    slot_words = np.array([ids.get(NUMBER if word == "D" else word or ".", -1) for word in index.words])
    votes = tables.slots @ tables.pos_fillers.T * tables.slot_unit[0]
    offsets = [SLOT_OFFSETS.index(offset) for offset in (-1, -2, 1, 2)]  # as `count_contexts` orders them

    def read(terms: range) -> tuple[np.ndarray, np.ndarray]:
        around, slots = count_contexts(index, terms)
        around = around[:, : len(topics)]
        around.data = np.sqrt(around.data) * (around.indices != around.tocoo().row + terms.start)
        words = np.full(slots.shape[1] // len(offsets), -1)
        words[: len(slot_words)] = slot_words[: len(words)]
        own_votes = np.vstack([votes[offset, words] * (words >= 0)[:, None] for offset in offsets])
        return unit(around @ topics[: around.shape[1]]), slots @ own_votes / index.costs[terms, None].clip(1)

    return list(concatenated(work.map("Reading contexts", read, blocks(index.costs, _OCCURRENCES_PER_TASK))))

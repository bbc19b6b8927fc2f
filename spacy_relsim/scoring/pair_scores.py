"""The score of two terms: by the stored pair, a concept that they share, their words, or their vectors."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model.explanation import Basis
from ..model.format import Parts
from ..model.knowledge import Kind
from ..model.offensive import OffensiveTerms
from ..model.pair_table import Origin
from ..model.relations import Relation
from ..model.vectors import UNIT
from .resolver import MAX_SPAN_WORDS, Resolver
from .spelling import abbreviates, letters_of
from .term import Reading, Term

# Set by reading pairs on both sides of each value.
SAME_WORD_SCORE, _UNSURE_SCORE = 0.96, 0.65
ALIGNED_FROM = 0.7 * UNIT**2  # the dot product from which two phrases are compared word by word
# A part may be a synonym only in another sense, so its score and the phrases' cosine must add up to this.
_ALIGNED_SUM = 1.68  # tuned on model-labelled job titles and product texts
USUAL_ENOUGH = 0.3  # the joint usualness from which a shared sense makes synonyms
_SCORES_BY_USUALNESS = (0, 0.05, USUAL_ENOUGH, 1), (0, 0.4, 0.7, 0.94)
_SAME_LETTERS_FROM = 0.35 * UNIT**2  # "carpet" is not "car pet"
_NUMBER, _OF_LUMPED = re.compile(r"\d+"), 0.05
_OPPOSITE_FACTOR = 0.3
CONFLICT_FACTOR = 0.9
_MAX_ALIGNED_WORDS = 32


class Judged(NamedTuple):
    score: float
    basis: Basis
    row: int | None = None  # of the stored pair
    relation: Relation | None = None  # if neither the row nor the score tells it rightly


def joint_usualness(one: float, other: float) -> float:
    """Of a sense that two terms share. The term for which it is rarer counts most."""
    return min(one, other) ** 0.7 * max(one, other) ** 0.3


def score_of_usualness(usualness: float) -> float:
    return float(np.interp(usualness, *_SCORES_BY_USUALNESS))


class PairScorer:
    def __init__(self, parts: Parts, resolver: Resolver) -> None:
        self.resolver, self.table, self.vectors = resolver, parts.pairs, parts.vectors
        self._knowledge, self._threshold = parts.knowledge, parts.metadata.threshold
        self._parts, self._language = parts, parts.vocabulary.language
        self.composes = parts.subwords is not None
        # Training wrote all that concepts and words say of two such terms into the table.
        self.settled_terms = parts.metadata.trained_terms

    def score(self, first: Term, second: Term) -> float:
        one, other = first.id, second.id
        if one != other and 0 <= one < self.settled_terms and 0 <= other < self.settled_terms:
            row = self.table.find(one, other)
            return self.vectors.score(one, other) if row is None else self.table.score(row)
        return self.judge(first, second).score

    def scores_of_ids(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For pairs of settled terms."""
        rows = self.table.find_many(first, second)
        scores, stored = self.vectors.scores(first, second), np.flatnonzero(rows >= 0)
        scores[stored] = self.table.scores(rows[stored])
        scores[first == second] = 1
        return scores

    def judge(self, first: Term, second: Term) -> Judged:
        if first.typed_key == second.typed_key:
            return Judged(1.0, "same term")
        if first.key == second.key:
            return Judged(SAME_WORD_SCORE, "spelling")
        if Reading.UNKNOWN in (first.reading, second.reading):
            return (
                Judged(SAME_WORD_SCORE, "spelling")
                if self._are_variants(first, second)
                else Judged(0.0, "unknown")
            )
        dot = self.vectors.dot(first.vector, second.vector)
        row = self.table.find(first.id, second.id) if min(first.id, second.id) >= 0 else None
        if row is not None:
            judged = Judged(self.table.score(row), "patterns", row)
            is_final = self.table.origin(row) != Origin.PATTERNS
        else:
            judged = Judged(self.vectors.score_of_dot(dot), _basis_of_vectors(first, second))
            is_final = False
        is_settled = min(first.id, second.id) >= 0 and max(first.id, second.id) < self.settled_terms
        if is_final or is_settled or not self.composes:
            return judged
        return self.by_rules(first, second, dot, judged)

    def by_rules(self, first: Term, second: Term, dot: int, judged: Judged) -> Judged:
        """What spelling, concepts and words make of a pair that is `judged` so far."""
        concept, usualness = self.shared_concept(first, second)
        if self._knowledge and concept is not None and self._knowledge.kinds[concept] == Kind.OPPOSITES:
            return Judged(judged.score * _OPPOSITE_FACTOR, "lexicon", relation=Relation.ANTONYM)
        if self._are_variants(first, second, dot):
            return Judged(SAME_WORD_SCORE, "spelling")
        if usualness and self.are_lumped(first, second):
            usualness = min(usualness, _OF_LUMPED)
        if usualness and (score := score_of_usualness(usualness) + 0.02 * dot / UNIT**2) > judged.score:
            judged = Judged(score, "lexicon")
        if dot >= ALIGNED_FROM and judged.score < self._threshold and " " in first.key + second.key:
            if len(numbers := {self.numbers_in(first), self.numbers_in(second)}) == 2 and all(numbers):
                return Judged(judged.score * CONFLICT_FACTOR, "words")
            return self._by_words(first, second, dot, judged)
        return judged

    def _by_words(self, first: Term, second: Term, dot: int, judged: Judged) -> Judged:
        for one, other in zip(*map(self.resolver.wordings, (first, second)), strict=True):
            if max(len(one), len(other)) > _MAX_ALIGNED_WORDS:
                return judged
            if (score := self._aligned(one, other, {}, is_whole=True)) >= self._threshold:
                is_sure = score + dot / UNIT**2 >= _ALIGNED_SUM
                return Judged(min(score, SAME_WORD_SCORE if is_sure else _UNSURE_SCORE), "words")
        if self._negates(one, other) or self._negates(other, one):
            return Judged(judged.score * _OPPOSITE_FACTOR, "words", relation=Relation.ANTONYM)
        return Judged(judged.score * CONFLICT_FACTOR, "words") if self.are_in_conflict(one, other) else judged

    def _negates(self, one: tuple[Term, ...], other: tuple[Term, ...]) -> bool:
        """ "without sugar" does both "sugar" and "with sugar"."""
        (first, *rest), keys = ([word.key for word in own] for own in (one, other))
        is_plain = keys == rest or (
            keys[1:] == rest and keys[0] in self._language.prepositions - self._language.negations
        )
        return is_plain and first in self._language.negations

    def _are_variants(self, first: Term, second: Term, dot: int = 0) -> bool:
        """A plain word may have a meaning that its pieces lack, so there the vectors must agree."""
        if self.resolver.spellings(first).isdisjoint(self.resolver.spellings(second)):
            return False
        language, (joined, parted) = self._language, sorted((first, second), key=_spaces)
        if language.linking_words:
            one, other = (language.prepositions.intersection(own.key.split(" ")) for own in (first, second))
            if one and other and one != other:
                return False  # "Brief von Anna" and "Brief für Anna" would be one compound
        is_word = joined.id >= 0 and _spaces(joined) == 0 < _spaces(parted) and language.is_plain(joined.name)
        return (
            not is_word
            or dot >= _SAME_LETTERS_FROM
            or parted.key.partition(" ")[0] in language.negating_prefixes
        )

    def are_lumped(self, first: Term, second: Term) -> bool:
        """Lists file two versions of a thing as one, and a name with its famous bearer."""
        one, other = _NUMBER.findall(first.key), _NUMBER.findall(second.key)
        if one and other:
            return one != other and _NUMBER.sub("", first.key) == _NUMBER.sub("", second.key)
        short, long = sorted((first, second), key=_spaces)
        return short.key in long.key.split(" ") and self._language.is_person(long.name)

    def shared_concept(self, first: Term, second: Term) -> tuple[int | None, float]:
        """The most usual one, with its joint usualness."""
        if first.entry < 0 or second.entry < 0:
            return None, 0.0
        one, other = self.resolver.senses(first), self.resolver.senses(second)
        shared = [(joint_usualness(one[concept], other[concept]), -concept) for concept in one.keys() & other]
        usualness, concept = max(shared, default=(0.0, None))
        return (None if concept is None else -concept), usualness

    def numbers_in(self, term: Term) -> str:
        """The digits of a short phrase that the model does not list, if it has a number as a word."""
        words = term.words or () if term.reading is Reading.PHRASE else ()
        has_number = len(words) <= _MAX_ALIGNED_WORDS and any(word.key.isdigit() for word in words)
        return "".join(filter(str.isdigit, term.key)) if has_number else ""

    @staticmethod
    def marks_differ(one: tuple[Term, ...], other: tuple[Term, ...]) -> bool:
        """Whether two phrases differ in a number, a letter, a sign or a negation."""
        return _marks(one) != _marks(other)

    def are_in_conflict(self, one: tuple[Term, ...], other: tuple[Term, ...]) -> bool:
        """Whether two phrases differ in a mark, in an opposite, or only in their order."""
        if self.marks_differ(one, other):
            return True
        keys, other_keys = [word.key for word in one], [word.key for word in other]
        if sorted(keys) == sorted(other_keys):
            return keys != other_keys
        pairs = zip(one, other, strict=True) if len(one) == len(other) else ()
        return any(a.key != b.key and self.relation(a, b) == Relation.ANTONYM for a, b in pairs)

    def relation(self, first: Term, second: Term) -> Relation | None:
        """What `second` is to `first`, if more is known of that than a score."""
        return self.relation_in(self.judge(first, second), first, second)

    def relation_in(self, judged: Judged, first: Term, second: Term) -> Relation | None:
        is_told = judged.row is None or judged.relation is not None
        return judged.relation if is_told else self.table.relation(judged.row or 0, first.id, second.id)

    def is_offensive(self, key: str, beside: str) -> bool:
        return self._offensive.holds(key, beside)

    @cached_property
    def _offensive(self) -> OffensiveTerms:
        return OffensiveTerms(self._parts.vocabulary)

    def _aligned(
        self,
        one: tuple[Term, ...],
        other: tuple[Term, ...],
        known: dict[tuple[int, int], float],
        is_whole: bool = False,
    ) -> float:
        """The lowest score of a part, in the best way to pair all the words in order. 0 if there is none."""
        if not one or not other:
            return float(not one and not other)
        if (sizes := (len(one), len(other))) not in known:
            best = 0.0
            for size, other_size, score in self._equal_starts(one, other, is_whole):
                if score > best:
                    best = max(best, min(score, self._aligned(one[size:], other[other_size:], known)))
            known[sizes] = best
        return known[sizes]

    def _equal_starts(
        self, one: tuple[Term, ...], other: tuple[Term, ...], is_whole: bool
    ) -> Iterator[tuple[int, int, float]]:
        """How many words at the start of each can stand in for each other, and their score."""
        if one[0].key == other[0].key:
            yield 1, 1, 1.0
        other_starts = list(self._starts(other))
        for size, key, term in self._starts(one):
            for other_size, other_key, its in other_starts:
                if key == other_key or (is_whole and (size, other_size) == (len(one), len(other))):
                    continue
                if term and its and not self.marks_differ(one[:size], other[:other_size]):
                    if (score := self._score_of_parts(term, its)) >= self._threshold:
                        # Two phrases, or a word and its short form, seldom meet in another sense.
                        short, long = sorted((key, other_key), key=len)
                        is_sure = min(size, other_size) > 1 or abbreviates(short, long)
                        yield size, other_size, 1.0 if is_sure else score
                elif letters_of(key, self._language) == letters_of(other_key, self._language):
                    yield size, other_size, 1.0

    def _score_of_parts(self, first: Term, second: Term) -> float:
        """Without aligning them in turn, since the caller tries their words too."""
        if min(first.id, second.id) >= 0 and (row := self.table.find(first.id, second.id)) is not None:
            return self.table.score(row)
        dot = min(self.vectors.dot(first.vector, second.vector), int(ALIGNED_FROM) - 1)
        return self.by_rules(first, second, dot, Judged(0.0, "vectors")).score

    def _starts(self, words: tuple[Term, ...]) -> Iterator[tuple[int, str, Term | None]]:
        key = words[0].key
        yield 1, key, words[0] if words[0].is_whole else None
        for size, word in enumerate(words[1:MAX_SPAN_WORDS], 2):
            key = f"{key} {word.key}"
            yield size, key, self.resolver.find(key)


def _spaces(term: Term) -> int:
    return term.key.count(" ")


def _marks(words: tuple[Term, ...]) -> list[str]:
    return [word.key for word in words if word.reading is Reading.MARK]


def _basis_of_vectors(first: Term, second: Term) -> Basis:
    if Reading.PHRASE in (first.reading, second.reading):
        return "words"
    return "subwords" if Reading.SUBWORDS in (first.reading, second.reading) else "vectors"

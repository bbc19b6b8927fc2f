"""A trained model: scores, neighbours and explanations."""

import sys
import warnings
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from ..errors import RelsimError, UnknownTermWarning
from . import storage
from .explanation import Basis, Explanation, PatternCount
from .format import Parts
from .metadata import Decision
from .normalise import bare, split_words
from .offensive import OffensiveTerms
from .pair_table import Origin
from .relations import RELATED_FROM, Relation

_SWAPPED = {"X": "Y", "Y": "X"}
_BASES: dict[Origin, Basis] = {
    Origin.ABBREVIATION: "abbreviation",
    Origin.SPELLING: "spelling",
    Origin.DECISION: "decision",
}
_MAX_WARNED = 1000
_warned: dict[Any, Any] = {}
_LEARNED = {Origin.PATTERNS, Origin.ABBREVIATION, Origin.SPELLING}


class StoredModel:
    """Read-only, so threads can share one."""

    def __init__(self, contents: storage.Contents) -> None:
        self.contents = contents
        self.new_decisions: list[Decision] = []  # made since it was loaded; they outrank a folder's
        self.parts = parts = Parts.from_contents(contents)
        self.metadata, self.vocabulary = parts.metadata, parts.vocabulary
        self._table, self._vectors, self._neighbours = parts.pairs, parts.vectors, parts.neighbours

    @property
    def id(self) -> str:
        """A hash of the model's content."""
        return self.contents.id

    @property
    def decisions(self) -> list[Decision]:
        return [saved.decision for saved in self.metadata.decisions]

    @property
    def lang(self) -> str:
        return self.metadata.settings.lang

    @property
    def threshold(self) -> float:
        """From this score up, two terms can stand in for each other."""
        return self.metadata.threshold

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __contains__(self, term: object) -> bool:
        return isinstance(term, str) and self.vocabulary.find_loosely(term) is not None

    def __repr__(self) -> str:
        return f"<relsim model {self.id}: {self.lang}, {len(self):,} terms>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def score(self, first: str, second: str) -> float:
        """Symmetric, from 0 to 1. An unknown term scores 0 against any other, with a warning."""
        find = self.vocabulary.find_loosely
        first_term, second_term = find(first), find(second)
        if first_term is not None and second_term is not None:
            return self._score_terms(first_term, second_term)
        explanation = self._explain_unknown(first, second)
        if explanation.basis == "unknown":
            warn_unknown(explanation.unknown)
        return explanation.score

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """As `score`, with one warning for all the unknown terms."""
        pairs = list(pairs)
        try:
            texts = [text for first, second in pairs for text in (first, second)]
        except (TypeError, ValueError):
            texts = []
        if pairs and (not texts or isinstance(pairs[0], str)):
            raise TypeError("score_many takes pairs of terms, like [('sofa', 'couch'), ('car', 'tree')].")
        terms = self.vocabulary.find_many(texts, loosely=True)
        first, second = terms[0::2], terms[1::2]
        rows = self._table.find_many(first.clip(0), second.clip(0))
        scores = self._table.scores(rows)
        unstored = np.flatnonzero(rows < 0)
        scores[unstored] = self._vectors.scores(first[unstored], second[unstored])
        scores[first == second] = 1
        unknown: list[str] = []
        for place in np.flatnonzero((first < 0) | (second < 0)).tolist():
            explanation = self._explain_unknown(*pairs[place])
            scores[place] = explanation.score
            unknown += explanation.unknown if explanation.basis == "unknown" else ()
        if unknown:
            warn_unknown(unknown)
        return scores

    def similar(self, term: str, n: int = 10) -> list[tuple[str, float]]:
        """The best terms first, without opposites, offensive terms or other forms of the term itself."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise RelsimError(f"n is {n}. Ask for a whole number of terms, 0 or more.")
        found = self.vocabulary.find_loosely(term)
        if found is None:
            return self._similar_to_unknown(term, n)
        stored = [other for other in self._neighbours[found].tolist() if other >= 0]
        offered = islice((other for other in stored if self._may_offer(other, found)), n)
        best = [(other, self._score_terms(found, other)) for other in offered]
        if n > len(best) and len(stored) == self._neighbours.shape[1]:
            scores = self._common_scores(self._vectors.values[found])
            rows, others = self._table.rows_with(found)
            is_opposite = self._table.relations(rows) == Relation.ANTONYM
            scores[others] = np.where(is_opposite, -1, self._table.scores(rows))
            # The stored list passed over some higher scores, for want of evidence or as likely opposites.
            scores[scores > self._score_terms(found, stored[-1])] = -1
            best += self._best(scores, [found, *stored], n - len(best))
        return [(self.vocabulary.names[other], score) for other, score in best]

    def is_offensive(self, text: str, beside: str = "") -> bool:
        """Whether a term is offensive, or would be taken so if it were offered for `beside`."""
        forms = self.vocabulary.key(text), text
        return self.lang == "en" and any(
            self._offensive.holds(one, self.vocabulary.key(beside)) for one in forms
        )

    def explain(self, first: str, second: str) -> Explanation:
        first_term, second_term = map(self.vocabulary.find_loosely, (first, second))
        if first_term is None or second_term is None:
            return self._explain_unknown(first, second)
        if first_term == second_term:
            return Explanation(first, second, 1.0, Relation.SYNONYM.label, "same term")
        table = self._table
        if (row := table.find(first_term, second_term)) is None:
            score = self._vectors.score(first_term, second_term)
            return Explanation(first, second, score, _loose_relation(score), "vectors")
        patterns = tuple(
            PatternCount(self._pattern_text(pattern, in_order), count)
            for pattern, in_order, count in table.leading_patterns(row, first_term, second_term)
        )
        basis: Basis = "lexicon" if table.is_in_lexicon(row) else "patterns" if patterns else "vectors"
        relation = table.relation(row, first_term, second_term).label
        snippets = table.snippet_count(row)
        relational_score = table.relational_score(row) if snippets else None
        origin = table.origin(row)
        return Explanation(
            first,
            second,
            table.score(row),
            relation,
            _BASES.get(origin, basis),
            patterns,
            snippets,
            relational_score,
            is_learned=origin in _LEARNED,
        )

    def synonym_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The term ids of all pairs that reach the threshold."""
        return self._table.synonym_pairs()

    def synonym_names(self) -> list[tuple[str, str]]:
        """The same pairs by name, the commoner term first."""
        names, (rarer, commoner) = self.vocabulary.names, self.synonym_pairs()
        return [
            (names[one], names[other]) for one, other in zip(commoner.tolist(), rarer.tolist(), strict=True)
        ]

    def to_bytes(self) -> bytes:
        return storage.write_bytes(self.contents)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(storage.read_bytes(data))

    def _score_terms(self, first: int, second: int) -> float:
        if first == second:
            return 1.0
        row = self._table.find(first, second)
        return self._vectors.score(first, second) if row is None else self._table.score(row)

    def _may_offer(self, term: int, beside: int) -> bool:
        keys = self.vocabulary.keys
        if self.lang != "en" or not self._offensive.holds(keys[term], keys[beside]):
            return True
        row = self._table.find(term, beside)
        is_decided = row is not None and self._table.origin(row) == Origin.DECISION
        return is_decided and self._score_terms(term, beside) >= self.threshold

    def _words_of(self, text: str) -> list[int]:
        """The term itself, or else its words if every one is known."""
        if (term := self.vocabulary.find_loosely(text)) is not None:
            return [term]
        words = [self.vocabulary.find(word) for word in split_words(bare(text)) if len(word.strip("'")) > 1]
        known = [word for word in words if word is not None]
        return known if len(known) == len(words) else []

    def _explain_unknown(self, first: str, second: str) -> Explanation:
        missing = tuple(dict.fromkeys(text for text in (first, second) if text not in self))
        if self.vocabulary.key(first) == self.vocabulary.key(second):
            return Explanation(first, second, 1.0, Relation.SYNONYM.label, "same term", unknown=missing)
        words = {text: self._words_of(text) for text in (first, second)}
        if wordless := tuple(text for text in missing if not words[text]):
            return Explanation(first, second, 0.0, "unknown", "unknown", unknown=wordless)
        score = float(self._vectors.scores_between(*map(self._vectors.mean, words.values())))
        return Explanation(first, second, score, _loose_relation(score), "words", unknown=missing)

    def _similar_to_unknown(self, text: str, n: int) -> list[tuple[str, float]]:
        if not (words := self._words_of(text)):
            warn_unknown([text], stacklevel=4)
            return []
        best = self._best(self._common_scores(self._vectors.mean(words)), words, n)
        return [(self.vocabulary.names[other], score) for other, score in best]

    def _common_scores(self, vector: np.ndarray) -> np.ndarray:
        """A score for each term, which is -1 for those too rare to be trusted on their vector alone."""
        scores = np.full(len(self), -1.0)
        common = slice(self.metadata.common_terms)
        scores[common] = self._vectors.scores_between(vector, self._vectors.values[common])
        return scores

    def _best(self, scores: np.ndarray, taken: list[int], n: int) -> list[tuple[int, float]]:
        groups = self.vocabulary.variant_groups
        offered = np.flatnonzero((scores >= 0) & ~np.isin(groups, groups[taken]))
        ranked = offered[np.argsort(-scores[offered], kind="stable")]
        distinct = ranked[np.sort(np.unique(groups[ranked], return_index=True)[1])].tolist()
        best = islice((term for term in distinct if self._may_offer(term, taken[0])), n)
        return [(term, float(scores[term])) for term in best]

    @cached_property
    def _offensive(self) -> OffensiveTerms:
        return OffensiveTerms(self.vocabulary.key)

    def _pattern_text(self, pattern: int, in_order: bool) -> str:
        text = self.parts.patterns.texts[pattern]
        return text if in_order else swapped(text)


def swapped(pattern: str) -> str:
    return " ".join(_SWAPPED.get(word, word) for word in pattern.split(" "))


def _loose_relation(score: float) -> str:
    return (Relation.RELATED if score >= RELATED_FROM else Relation.UNRELATED).label


def warn_unknown(terms: Iterable[str], stacklevel: int = 3) -> None:
    distinct = list(dict.fromkeys(terms))
    listed = ", ".join(repr(term[:80]) for term in distinct[:5]) + (
        f" and {len(distinct) - 5} more" if distinct[5:] else ""
    )
    message = f"Not in the relsim model: {listed}. Check the spelling, or train on text that has the term."
    # `warnings.warn` would remember every distinct message for ever.
    if len(_warned) > _MAX_WARNED:
        _warned.clear()
    caller = sys._getframe(stacklevel - 1)
    place = caller.f_code.co_filename, caller.f_lineno, caller.f_globals.get("__name__", "<string>")
    warnings.warn_explicit(message, UnknownTermWarning, *place, registry=_warned)

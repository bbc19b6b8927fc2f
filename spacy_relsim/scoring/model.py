"""A trained model: scores, neighbours and explanations."""

import sys
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..errors import RelsimError, UnknownTermWarning
from ..model import storage
from ..model.explanation import Explanation
from ..model.format import Parts
from ..model.metadata import Decision
from . import bulk
from .explaining import explain
from .mentions import MentionScorer
from .neighbours import NeighbourFinder
from .pair_scores import PairScorer
from .resolver import Resolver
from .senses import Mention
from .term import Reading, Term

MAX_GROUPED_TERMS = 100_000
MAX_MATRIX_CELLS = 1_000_000_000
_MAX_WARNED = 1000
_warned: dict[Any, Any] = {}


class StoredModel:
    """Read-only, so threads can share one."""

    def __init__(self, contents: storage.Contents) -> None:
        self.contents = contents
        self.new_decisions: list[Decision] = []  # made since it was loaded; they outrank a folder's
        self.parts = parts = Parts.from_contents(contents)
        self.metadata, self.vocabulary = parts.metadata, parts.vocabulary
        self.resolver = Resolver(parts)
        self.pair_scorer = PairScorer(parts, self.resolver)
        self.neighbours = NeighbourFinder(parts, self.pair_scorer)

    @cached_property
    def mentions(self) -> MentionScorer:
        """Scores terms in their sentences."""
        return MentionScorer(self.parts, self.pair_scorer, self.neighbours)

    @property
    def id(self) -> str:
        """A hash of the model's content."""
        return self.contents.id

    @property
    def decisions(self) -> list[Decision]:
        return [saved.decision for saved in self.metadata.decisions if not saved.is_undone]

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
        """Whether the model lists the term. Any other text is scored from its spelling or its words."""
        return isinstance(term, str) and self.resolver.resolve(term).is_known

    def __repr__(self) -> str:
        return f"<relsim model {self.id}: {self.lang}, {len(self):,} terms>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def score(self, first: str, second: str, *, context: str | None = None, pos: str | None = None) -> float:
        """Returns a symmetric score from 0 to 1. A text that cannot be read scores 0, with a warning.

        `context` is the sentence that `first` stands in, and `pos` its part of speech, such as "NOUN".
        """
        if context is None and pos is None:
            one, other = self.resolver.resolve(first), self.resolver.resolve(second)
            score = self.pair_scorer.score(one, other)
        else:
            mention, other = self.mentions.in_sentence(first, context, pos), self.resolver.resolve(second)
            one, score = mention.term, self.mentions.score(mention, Mention(other))
        if not score:
            warn_unread([one, other])
        return score

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """Returns `score` for each pair, with one warning for all the texts that cannot be read."""
        pairs = list(pairs)
        try:
            texts = [text for first, second in pairs for text in (first, second)]
        except (TypeError, ValueError):
            texts = []
        if pairs and (not texts or isinstance(pairs[0], str)):
            raise TypeError("score_many takes pairs of terms, like [('sofa', 'couch'), ('car', 'tree')].")
        scores, unread = bulk.score_pairs(self.pair_scorer, self.vocabulary, texts)
        warn_unread(unread)
        return scores

    def score_matrix(self, rows: Iterable[str], columns: Iterable[str]) -> np.ndarray:
        """Returns an array whose cell [i, j] is `score(rows[i], columns[j])`."""
        one, other = self._resolved(rows), self._resolved(columns)
        if len(one) * len(other) > MAX_MATRIX_CELLS:
            raise RelsimError(f"A matrix has at most {MAX_MATRIX_CELLS:,} cells. Score the rows in parts.")
        warn_unread([*one, *other])
        return bulk.score_matrix(self.pair_scorer, one, other)

    def similar(
        self,
        term: str,
        n: int = 10,
        *,
        among: Iterable[str] | None = None,
        context: str | None = None,
        pos: str | None = None,
    ) -> list[tuple[str, float]]:
        """Returns the `n` best terms with their scores: no opposites, offensive terms or forms of `term`.

        With `among`, it ranks just those texts, and leaves out only opposites and what cannot be read.
        `context` and `pos` are as for `score`.
        """
        if context is None and pos is None:
            return self.similar_to(Mention(self.resolver.resolve(term)), n, among)
        return self.similar_to(self.mentions.in_sentence(term, context, pos), n, among)

    def similar_to(
        self, mention: Mention, n: int, among: Iterable[str] | None = None
    ) -> list[tuple[str, float]]:
        """`similar`, for a term whose context has been read."""
        if not isinstance(n, int | np.integer) or n < 0:
            raise RelsimError(f"n is {n}. Ask for a whole number of terms, 0 or more.")
        if mention.term.reading is Reading.UNKNOWN and among is None:
            warn_unread([mention.term], stacklevel=4)
            return []
        if among is not None:
            texts = list(dict.fromkeys(_listed(among)))
            terms = self._resolved(texts)
            warn_unread([mention.term, *terms], stacklevel=4)
            return [(texts[place], score) for place, score in self.mentions.ranked(mention, terms, n)]
        best = (
            self.mentions.similar(mention, n) if mention.senses else self.neighbours.similar(mention.term, n)
        )
        return [(other.name, score) for other, score in best]

    def group(self, terms: Iterable[str], threshold: float | None = None) -> list[list[str]]:
        """Returns the distinct terms in lists that mean the same, in the order given.

        Every two terms of a list reach the threshold. A term with no equal is a list of one.
        """
        texts = list(dict.fromkeys(_listed(terms)))
        if len(texts) > MAX_GROUPED_TERMS:
            raise RelsimError(f"There are {len(texts):,} terms. Group at most {MAX_GROUPED_TERMS:,} at once.")
        threshold = self.threshold if threshold is None else threshold
        if not 0.45 <= threshold <= 1:
            raise RelsimError(f"The threshold is {threshold}. Choose a score from 0.45 to 1.")
        groups = bulk.groups(self.pair_scorer, self._resolved(texts), threshold)
        return [[texts[place] for place in places] for places in groups]

    def explain(
        self, first: str, second: str, *, context: str | None = None, pos: str | None = None
    ) -> Explanation:
        """Returns the score with its relation and evidence. `context` and `pos` are as for `score`."""
        one = self.mentions.in_sentence(first, context, pos)
        return self.explain_mentions((first, second), one, Mention(self.resolver.resolve(second)))

    def explain_mentions(self, texts: tuple[str, str], first: Mention, second: Mention) -> Explanation:
        """`explain`, for terms whose contexts have been read."""
        return explain(self.parts, self.pair_scorer, texts, first, second, self.mentions.score(first, second))

    def is_offensive(self, text: str, beside: str = "") -> bool:
        """Whether a term is offensive, or would be taken so if it were offered for `beside`."""
        key = self.vocabulary.key
        return any(self.pair_scorer.is_offensive(form, key(beside)) for form in (key(text), text))

    def synonym_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The term ids of all stored pairs that reach the threshold."""
        return self.parts.pairs.synonym_pairs()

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

    def _resolved(self, texts: Iterable[str]) -> list[Term]:
        return list(map(self.resolver.resolve, _listed(texts)))


def _listed(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise TypeError("Give a list of terms, not one str.")
    return texts


def warn_unread(terms: Iterable[Term], stacklevel: int = 3) -> None:
    if unread := [term.name for term in terms if term.reading is Reading.UNKNOWN]:
        warn_unknown(unread, stacklevel + 1)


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

"""A trained model: scores, neighbours and explanations."""

import sys
import warnings
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from operator import length_hint
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..decisions.lines import parse_lines, text_of
from ..decisions.overlay import Decisions
from ..decisions.pairs import Decision, pairs_of
from ..errors import RelsimError, UnknownTermWarning
from ..model import storage
from ..model.explanation import Explanation
from ..model.format import Parts
from ..model.relations import Relation
from ..upgrade import embedded_rules, upgraded
from . import bulk
from .decided import DecidedScorer
from .explaining import explain
from .mentions import MentionScorer
from .neighbours import NeighbourFinder, Scored
from .pair_scores import PairScorer
from .resolver import Resolver
from .senses import Mention
from .term import Reading, Term

MAX_GROUPED_TERMS = 100_000
MAX_MATRIX_CELLS = 1_000_000_000
_SPARE_NEIGHBOURS = 16  # to stand in for rejected ones
_MAX_WARNED = 1000
_warned: dict[Any, Any] = {}


class StoredModel:
    """Read-only, so threads can share one."""

    def __init__(self, contents: storage.Contents) -> None:
        self.contents = upgraded(contents)
        self.parts = parts = Parts.from_contents(self.contents)
        self.metadata, self.vocabulary = parts.metadata, parts.vocabulary
        self.resolver = Resolver(parts)
        self.pair_scorer = PairScorer(parts, self.resolver)  # it and the next two know no decision
        self.neighbours = NeighbourFinder(parts, self.pair_scorer)
        self.overlay = Decisions(parts.vocabulary).changed(embedded_rules(contents.meta))
        self.decided = DecidedScorer(parts, self.resolver, self.overlay)
        self.decisions_path: Path | None = None  # of the file that they were read from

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
        """The accepted and rejected pairs."""
        return pairs_of(self.overlay)

    def with_overlay(self, decisions: Decisions, path: Path | None = None) -> Self:
        """A copy with these decisions in place of its own. It shares the arrays and the caches."""
        model = object.__new__(type(self))
        decided = DecidedScorer(self.parts, self.resolver, decisions)
        vars(model).update(vars(self), overlay=decisions, decided=decided, decisions_path=path)
        return model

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
            score = self.decided.score(one, other)
        else:
            mention, other = self.mentions.in_sentence(first, context, pos), self.resolver.resolve(second)
            one, score = mention.term, self.score_mentions(mention, Mention(other))
        if not score:
            warn_unread([one, other])
        return score

    def score_mentions(self, first: Mention, second: Mention) -> float:
        """`score`, for terms whose contexts have been read. No context overrules a decision."""
        if self.decided.is_decided(first.term, second.term) or not (first.senses or second.senses):
            return self.decided.score(first.term, second.term)
        return self.mentions.score(first, second)

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """Returns `score` for each pair, with one warning for all the texts that cannot be read."""
        pairs = pairs if isinstance(pairs, list) else list(pairs)
        if pairs and (isinstance(pairs[0], str) or set(map(length_hint, pairs)) != {2}):
            raise TypeError("score_many takes pairs of terms, like [('sofa', 'couch'), ('car', 'tree')].")
        scores, unread = bulk.score_pairs(self.decided, self.vocabulary, pairs)
        warn_unread(unread)
        return scores

    def score_matrix(self, rows: Iterable[str], columns: Iterable[str]) -> np.ndarray:
        """Returns an array whose cell [i, j] is `score(rows[i], columns[j])`."""
        one, other = self._resolved(rows), self._resolved(columns)
        if len(one) * len(other) > MAX_MATRIX_CELLS:
            raise RelsimError(f"A matrix has at most {MAX_MATRIX_CELLS:,} cells. Score the rows in parts.")
        warn_unread([*one, *other])
        try:
            return bulk.score_matrix(self.decided, one, other)
        except MemoryError:
            size = f"{8 * len(one) * len(other) / 1e9:.1f} GB"
            raise RelsimError(
                f"There is no memory for a matrix of {size}. Score the rows in parts."
            ) from None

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
        if among is not None:
            texts = list(dict.fromkeys(_listed(among)))
            terms = self._resolved(texts)
            warn_unread([mention.term, *terms], stacklevel=4)
            return [(texts[place], score) for place, score in self._ranked(mention, terms, n)]
        if self.decided.links(mention.term):
            best = self._decided_neighbours(mention, n)
        else:
            warn_unread([mention.term], stacklevel=4)
            best = self._own_neighbours(mention, n)
        return [(other.name, score) for other, score in best]

    def group(self, terms: Iterable[str], threshold: float | None = None) -> list[list[str]]:
        """Returns the distinct terms in lists that mean the same, in the order given.

        Every two terms of a list reach the threshold, in the senses that the other terms suggest.
        A term with no equal is a list of one.
        """
        texts = list(dict.fromkeys(_listed(terms)))
        if len(texts) > MAX_GROUPED_TERMS:
            raise RelsimError(f"There are {len(texts):,} terms. Group at most {MAX_GROUPED_TERMS:,} at once.")
        threshold = self.threshold if threshold is None else threshold
        if not 0.45 <= threshold <= 1:
            raise RelsimError(f"The threshold is {threshold}. Choose a score from 0.45 to 1.")
        groups = bulk.groups(self.decided, self.mentions, self._resolved(texts), threshold)
        return [[texts[place] for place in places] for places in groups]

    def explain(
        self, first: str, second: str, *, context: str | None = None, pos: str | None = None
    ) -> Explanation:
        """Returns the score with its relation and evidence. `context` and `pos` are as for `score`."""
        one = self.mentions.in_sentence(first, context, pos)
        return self.explain_mentions((first, second), one, Mention(self.resolver.resolve(second)))

    def explain_mentions(self, texts: tuple[str, str], first: Mention, second: Mention) -> Explanation:
        """`explain`, for terms whose contexts have been read."""
        return explain(self.parts, self.decided, texts, first, second, self.score_mentions(first, second))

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
        return storage.write_bytes(self.contents, text_of(self.overlay) if self.overlay else "")

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        contents, decisions = storage.read_bytes(data)
        model, lines = cls(contents), parse_lines(decisions.split("\n"), "The decisions in these bytes", {})
        return model.with_overlay(model.overlay.changed([rule for _, rule in lines if rule]))

    def _own_neighbours(self, mention: Mention, n: int) -> list[Scored]:
        if mention.term.reading is Reading.UNKNOWN:
            return []
        return (
            self.mentions.similar(mention, n) if mention.senses else self.neighbours.similar(mention.term, n)
        )

    def _decided_neighbours(self, mention: Mention, n: int) -> list[Scored]:
        own = [other for other, _ in self._own_neighbours(mention, n + _SPARE_NEIGHBOURS)]
        others = {
            self.overlay.key(other.name): other
            for other in [*own, *self.decided.accepted_for(mention.term)]
            if not self.decided.is_rejected(mention.term, other)
        }
        scored = [(other, self.score_mentions(mention, Mention(other))) for other in others.values()]
        # As without decisions, the word that a typo meant comes first.
        return sorted(scored, key=lambda pair: (pair[0].key != mention.term.key, -pair[1]))[:n]

    def _ranked(self, mention: Mention, terms: list[Term], n: int) -> list[tuple[int, float]]:
        """The places and scores of the best of these terms, without opposites or unreadable ones."""
        if mention.senses:
            scores = np.array([self.score_mentions(mention, Mention(term)) for term in terms])
        else:
            scores = bulk.score_matrix(self.decided, terms, [mention.term])[:, 0]
            close = np.flatnonzero(scores >= self.threshold).tolist()
            if not mention.is_in_text and (
                close := [at for at in close if bulk.is_open(self.decided, mention.term, terms[at])]
            ):
                in_list = self.mentions.in_list([*terms, mention.term])
                scores[close] = [self.mentions.score(in_list(len(terms)), in_list(at)) for at in close]
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist()
        kept = (at for at in order if self.decided.relation(mention.term, terms[at]) != Relation.ANTONYM)
        return [(place, float(scores[place])) for place in islice(kept, n)]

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

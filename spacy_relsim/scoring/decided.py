"""Lays a team's decisions over the model's own scores."""

from itertools import product

from ..decisions.overlay import Decisions, Ruling
from ..model.format import Parts
from ..model.pair_table import SCORE_STEPS
from ..model.relations import Relation
from .pair_scores import Judged, PairScorer
from .resolver import Resolver
from .term import Term

ACCEPTED_SCORE = 253 / SCORE_STEPS
_REJECTED_SCORE = 25 / SCORE_STEPS  # at most


class DecidedScorer(PairScorer):
    """A score has no direction. It is high if either was accepted, and else low if either was rejected."""

    def __init__(self, parts: Parts, resolver: Resolver, decisions: Decisions) -> None:
        super().__init__(parts, resolver)
        self.decisions, self.has_decisions = decisions, bool(decisions)

    def score(self, first: Term, second: Term) -> float:
        if self.has_decisions and self.is_decided(first, second):
            return self.judge(first, second).score
        return super().score(first, second)

    def judge(self, first: Term, second: Term) -> Judged:
        judged = super().judge(first, second)
        if not (rulings := self._rulings(first, second)):
            return judged
        if any(one.rule.is_accepted for one in rulings):
            return Judged(ACCEPTED_SCORE, "decision", judged.row, Relation.SYNONYM)
        if any(one.is_whole for one in rulings):
            is_opposite = self.relation_in(judged, first, second) == Relation.ANTONYM
            relation = Relation.ANTONYM if is_opposite else Relation.UNRELATED
            return Judged(min(judged.score, _REJECTED_SCORE), "decision", judged.row, relation)
        if judged.score >= self._threshold:  # phrases that differ in a rejected pair
            score = self.vectors.score_of_dot(self.vectors.dot(first.vector, second.vector))
            return Judged(score, "decision", judged.row, Relation.RELATED)
        return judged

    def is_decided(self, first: Term, second: Term) -> bool:
        return self.has_decisions and bool(self._rulings(first, second))

    def is_rejected(self, term: Term, other: Term) -> bool:
        """Whether `term` must never find `other`."""
        ruling = self._ruling(term, other)
        return ruling is not None and not ruling.rule.is_accepted

    def accepted_for(self, term: Term) -> list[Term]:
        """What the term finds by a decision."""
        offers = (one for text in term.texts for one in self.decisions.offers(text).items())
        others = (self.resolver.resolve_as_meant(text) for text, rule in offers if not rule.is_for_search)
        return [
            other
            for other in others
            if other.typed_key != term.typed_key and not self.is_rejected(term, other)
        ]

    def links(self, term: Term) -> frozenset[object]:
        """Two terms on which a decision bears have one in common."""
        texts = term.texts if self.has_decisions else ()
        return frozenset(rule for text in texts for rule in self.decisions.naming(text))

    def _ruling(self, term: Term, other: Term) -> Ruling | None:
        """A decision on a typo outranks one on the word that was meant."""
        found = (self.decisions.ruling(*pair) for pair in product(term.texts, other.texts))
        return min(filter(None, found), key=lambda one: not one.is_whole, default=None)

    def _rulings(self, first: Term, second: Term) -> list[Ruling]:
        if not self.has_decisions or first.text == second.text:
            return []
        rulings = list(filter(None, (self._ruling(first, second), self._ruling(second, first))))
        return [one for one in rulings if one.is_whole] or rulings

    def _score_of_parts(self, first: Term, second: Term) -> float:
        is_accepted = self.has_decisions and any(one.rule.is_accepted for one in self._rulings(first, second))
        return ACCEPTED_SCORE if is_accepted else super()._score_of_parts(first, second)

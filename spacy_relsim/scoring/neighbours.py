"""The terms most like a given one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from ..model.format import Parts
from ..model.knowledge import Kind
from ..model.pair_table import Origin
from ..model.relations import Relation
from .pair_scores import PairScorer
from .spelling import letters_of
from .term import Reading, Term

Scored = tuple[Term, float]

_NAMES_OF_A_CONCEPT = 4  # the later ones are obscure
_FADED_UNDER = 0.45
_SPARE = 24  # further candidates, for those that are passed over


class NeighbourFinder:
    def __init__(self, parts: Parts, scorer: PairScorer) -> None:
        self._parts, self._scorer, self._resolver = parts, scorer, scorer.resolver
        self._is_adapted = parts.metadata.is_adapted
        self._lists, self._groups = parts.neighbours, parts.vocabulary.variant_groups

    def similar(self, term: Term, n: int) -> list[Scored]:
        if term.reading in (Reading.TYPO, Reading.VARIANT) and n:  # the word that was meant comes first
            meant = self._resolver.of_id(term.id) if term.id >= 0 else self._resolver.of_entry(term.entry)
            return [*self.scored(term, [meant] * self.may_offer(meant, term)), *self.similar(meant, n)][:n]
        if term.id < 0:
            return self.best(term, self.scored(term, [*self.synonyms(term), *self._nearest(term, n)]), n)
        listed = self.listed(term)
        if term.id >= self._scorer.settled_terms:
            best = self.best(term, self.scored(term, [*listed, *self.synonyms(term)]), n)
        else:
            offered = islice((other for other in listed if self.may_offer(other, term)), n)
            best = [(other, self._scorer.score(term, other)) for other in offered]
        # A short list means that there is no more, unless the knowledge has thinned it.
        if len(best) < n and self._lists[term.id, 0 if self._parts.knowledge else -1] >= 0:
            # The stored list passed over some higher scores, for want of evidence or as likely opposites.
            *_, last = self.listed(term)
            ceiling = min([self._scorer.score(term, last), *(score for _, score in best)])
            further = self.scored(term, self._nearest(term, n, ceiling))
            best += self.best(term, further, n - len(best), taken=[other for other, _ in best])
        return best

    def listed(self, term: Term) -> Iterator[Term]:
        """The neighbours that training chose, best first."""
        others = self._lists[term.id].tolist() if term.id >= 0 else ()
        return (self._resolver.of_id(other) for other in others if other >= 0)

    def candidates(self, term: Term) -> list[Term]:
        """Every term that may reach the threshold with this one, short of matching word for word."""
        return [*self.listed(term), *self.synonyms(term, None)]

    def synonyms(self, term: Term, limit: int | None = _NAMES_OF_A_CONCEPT) -> Iterator[Term]:
        """The other names of the term's concepts."""
        if knowledge := self._parts.knowledge:
            for concept in self._resolver.senses(term):
                if knowledge.kinds[concept] <= Kind.NAME:
                    yield from map(self._resolver.of_entry, knowledge.members_of(concept)[:limit])

    def scored(self, term: Term, others: Iterable[Term]) -> list[Scored]:
        return [(other, self._scorer.score(term, other)) for other in others]

    def best(self, term: Term, scored: list[Scored], n: int, taken: Iterable[Term] = ()) -> list[Scored]:
        """Without opposites, offensive terms, and forms of the term, of its words or of each other."""
        own = self._resolver.words(term) if term.reading is Reading.PHRASE else ()
        seen = {self._group(other) for other in (term, *own, *taken)}
        best: list[Scored] = []
        for other, score in sorted(scored, key=lambda pair: -pair[1]):
            if len(best) == n:
                break
            if (group := self._group(other)) in seen or not self.may_offer(other, term):
                continue
            if score >= self._parts.metadata.threshold or not self._is_opposite(term, other):
                best.append((other, score))
                seen.add(group)
        return best

    def may_offer(self, other: Term, term: Term) -> bool:
        """Neither an offensive term, nor one in a sense that the user's corpus does not use."""
        has_faded = self._is_adapted and self._has_faded(term, other)
        return not has_faded and not self._scorer.is_offensive(other.key, term.key)

    def _has_faded(self, term: Term, other: Term) -> bool:
        """Whether the two are alike only in a sense that the user's corpus does not use."""
        table = self._parts.pairs
        row = table.find(term.id, other.id) if min(term.id, other.id) >= 0 else None
        return row is not None and table.score(row) < _FADED_UNDER and table.origin(row) == Origin.DOMAIN

    def _is_opposite(self, term: Term, other: Term) -> bool:
        if min(term.id, other.id) >= 0 and (row := self._parts.pairs.find(term.id, other.id)) is not None:
            return self._parts.pairs.relation(row, term.id, other.id) == Relation.ANTONYM
        if term.reading is Reading.PHRASE:
            words = (word for word in self._resolver.words(term) if word.id >= 0)
            return any(self._is_opposite(word, other) for word in words)
        return term.id < 0 and self._scorer.relation(term, other) == Relation.ANTONYM

    def _group(self, term: Term) -> object:
        vocabulary = self._parts.vocabulary
        key = vocabulary.keys[self._groups[term.id]] if term.id >= 0 else term.key
        return letters_of(key, vocabulary.language)

    def _nearest(self, term: Term, n: int, ceiling: float = 1.0) -> Iterator[Term]:
        """Candidates by their vectors and stored pairs. Rarer terms' vectors are not trusted alone."""
        vectors, table = self._parts.vectors, self._parts.pairs
        dots = self._common_vectors @ term.vector.astype(np.float32)
        size = min(len(dots), 2 * n + _SPARE + (term.id >= 0) * 200)
        near = np.argpartition(dots, -size)[-size:]
        scores = vectors.scores_of_dots(dots[near].astype(np.int32))
        if term.id >= 0:
            rows, partners = table.rows_with(term.id)
            is_unstored = ~np.isin(near, partners)
            near = np.concatenate([near[is_unstored], partners])
            scores = np.concatenate([scores[is_unstored], table.scores(rows)])
        order = np.lexsort((near, -scores))
        return map(
            self._resolver.of_id, near[order[scores[order] <= ceiling]][: n + n // 2 + _SPARE].tolist()
        )

    @cached_property
    def _common_vectors(self) -> np.ndarray:
        """As floats, which take 46 MB for the English model, but let BLAS do the search."""
        return self._parts.vectors.values[: self._parts.metadata.common_terms].astype(np.float32)

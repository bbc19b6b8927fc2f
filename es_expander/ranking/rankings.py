"""How added terms count beside the typed ones. Each ranking keeps the original clause, so loses no hit."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from spacy_relsim.lang.words import words_of
from spacy_relsim.model import bm25

from ..backend.index_words import IndexWords
from ..backend.probes import Counts, Probe
from ..dsl.clauses import Clause, Query
from ..dsl.tree import plain_copy
from .query_builders import added_query, alternatives, best_of, constant, is_per_field, joined, typed_query
from .slots import Alternative, Group, Slot

# What a perfect synonym, and a doubtful one, get of the typed word's score. Tuned on the development
# queries that docs/benchmarks.md names.
_SYNONYM_SHARE = 0.8
_RELATED_SHARE = 0.6
_SPELLING_SHARE = 0.9
_TIE_BREAKER = 0.01  # what the best added term lacks of a typed word under `ExactFirst`

Term = tuple[str, str | None]  # a word and None, or a phrase and the field to search for it


class Added(NamedTuple):
    """A term as it is weighed."""

    text: str
    field: str | None  # given for a phrase only
    meant: str  # the repaired word of which it is a synonym, if any
    is_spelling: bool


class Ranking(Protocol):
    """Weighs added terms and writes the expanded clause."""

    extra_originals: int  # copies of the original clause beyond the first, which cost clauses

    def probes(self, group: Group, slots: Iterable[Slot]) -> Iterator[Probe]:
        """The counts that `weight` needs for these slots."""

    def weight(
        self, group: Group, slot: Slot, added: Added, words: IndexWords | None, counts: Counts
    ) -> float:
        """The boost in this slot of a term with a perfect score."""

    def related_reward(self, terms: Sequence[tuple[Query, float]], concepts: int) -> Query:
        """For the best of a concept's doubtful terms, each with its weight. `concepts` have such terms."""

    def build(self, clause: Clause, groups: Sequence[Group], fuzzy: Query) -> Query:
        """A compound query for the clause, less its `boost` and `_name`. `fuzzy` is for typed words."""


class Blend:
    """BM25, where each slot scores as its best word and the clause as the better of itself and its slots.

    A synonym's IDF is capped at the typed word's, or a rare synonym would outrank it.
    """

    extra_originals = 0

    def probes(self, group: Group, slots: Iterable[Slot]) -> Iterator[Probe]:
        if group.clause.fuzzy:
            yield from (group.typed_probe(name, slot.text) for slot in slots for name in group.fields)

    def weight(
        self, group: Group, slot: Slot, added: Added, words: IndexWords | None, counts: Counts
    ) -> float:
        """IDFs are by the field where the word is commonest, as the server blends them."""
        assert words
        typed = min(
            words.idf(text, name) for name in group.fields for text in {slot.text, added.meant} if text
        )
        if (
            matches := max(counts.get(probe, 0) for probe in self.probes(group, [slot]))
            if group.clause.fuzzy
            else 0
        ):
            typed = min(typed, bm25.idf(matches, words.documents))
        fields = [added.field] if added.field else group.open_fields
        own = sum(min(words.idf(word, name) for name in fields) for word in words_of(added.text))
        scale = max(group.boosts.values()) if added.field and group.clause.type == "cross_fields" else 1
        share = _SPELLING_SHARE if added.is_spelling else _SYNONYM_SHARE
        return share * min(1, typed / own) * scale if own else 0

    def related_reward(self, terms: Sequence[tuple[Query, float]], concepts: int) -> Query:
        return best_of(
            [
                {kind: body | {"boost": round(_RELATED_SHARE * weight, 5)} for kind, body in term.items()}
                for term, weight in terms
            ]
        )

    def build(self, clause: Clause, groups: Sequence[Group], fuzzy: Query) -> Query:
        parts = []
        for group in groups:
            slots = [
                best_of(
                    [
                        typed_query(group, slot, fuzzy),
                        *alternatives(slot, partial(_scored, group)),
                    ]
                )
                for slot in group.slots
            ]
            parts.append(
                joined(clause, slots, next(iter(group.boosts.values())) if is_per_field(clause) else 1)
            )
        tie_breaker = int(clause.type == "most_fields") if clause.tie_breaker is None else clause.tie_breaker
        # Without the mapping, a pattern may stand for a field and its alias, which must not add up.
        if (
            tie_breaker
            and "*" in "".join(clause.fields)
            and not all(f.analyzer for g in groups for f in g.fields.values())
        ):
            tie_breaker = 0
        return {"dis_max": {"queries": [clause.original, best_of(parts, tie_breaker)]}}


class ExactFirst:
    """A slot is worth at most 1, and matching the original as much as all the slots, so originals lead."""

    extra_originals = 1

    def probes(self, group: Group, slots: Iterable[Slot]) -> Iterator[Probe]:
        return iter(())

    def weight(
        self, group: Group, slot: Slot, added: Added, words: IndexWords | None, counts: Counts
    ) -> float:
        return 1

    def related_reward(self, terms: Sequence[tuple[Query, float]], concepts: int) -> Query:
        return best_of([constant(term, round(_TIE_BREAKER * weight / concepts, 6)) for term, weight in terms])

    def build(self, clause: Clause, groups: Sequence[Group], fuzzy: Query) -> Query:
        top_boost = max(boost for group in groups for boost in group.boosts.values()) or 1
        parts = []
        for group in groups:
            slots = [
                best_of(
                    [
                        constant(typed_query(group, slot, fuzzy), 1),
                        *alternatives(slot, partial(_constant, group)),
                    ]
                )
                for slot in group.slots
            ]
            parts.append(joined(clause, slots, max(group.boosts.values()) / top_boost))
        # A copy, so that a caller who edits one of the two does not change the other.
        head_start = constant(plain_copy(clause.original), max(len(group.slots) for group in groups))
        return {"bool": {"should": [clause.original, head_start, best_of(parts)]}}


def _scored(group: Group, term: Alternative) -> Query:
    return added_query(group, term, term.boost)


def _constant(group: Group, term: Alternative) -> Query:
    return constant(added_query(group, term, 1), term.boost / max(1, len(term.parts)))

"""How added terms count beside the typed ones. Each ranking keeps the original clause, so loses no hit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from spacy_relsim.model.normalise import split_words

from ..backend.probes import Counts, Probe
from ..dsl.clauses import Clause, Query
from ..dsl.tree import plain_copy
from . import bm25
from .query_builders import added_query, best_of, constant, is_per_field, joined, typed_query
from .slots import Group, Slot

# What a perfect synonym gets of the typed word's score. Tuned on the development queries that
# docs/benchmarks.md names.
_SYNONYM_SHARE = 0.4

Term = tuple[str, str | None]  # a word and None, or a phrase and the field to search for it


class Ranking(Protocol):
    """Weighs added terms and writes the expanded clause. `field` is given for a phrase only."""

    needs_counts: bool
    extra_originals: int  # copies of the original clause beyond the first, which cost clauses

    def probes(self, group: Group, slots: Iterable[Slot], terms: Iterable[Term]) -> Iterator[Probe]:
        """The counts that `weight` needs for these terms in these slots."""

    def weight(self, group: Group, slot: Slot, term: str, field: str | None, counts: Counts) -> float:
        """The boost of a perfect synonym in this slot."""

    def build(self, clause: Clause, groups: Sequence[Group], fuzzy: Query) -> Query:
        """A compound query for the clause, less its `boost` and `_name`. `fuzzy` is for typed words."""


class Blend:
    """BM25, where each slot scores as its best word and the clause as the better of itself and its slots.

    A synonym's IDF is capped at the typed word's, or a rare synonym would outrank it.
    """

    needs_counts, extra_originals = True, 0

    def probes(self, group: Group, slots: Iterable[Slot], terms: Iterable[Term]) -> Iterator[Probe]:
        for name in group.fields:
            yield group.probe("exists", name)
            yield from (group.typed_probe(name, slot.text) for slot in slots)
        for term, field in terms:
            if field:
                yield from (group.probe("all", field, word) for word in split_words(term))

    def weight(self, group: Group, slot: Slot, term: str, field: str | None, counts: Counts) -> float:
        def idf(probes: list[Probe]) -> float:
            """By the field where the word is commonest, as the server blends them."""
            documents = max(counts[group.probe("exists", probe.field)] for probe in probes)
            return bm25.idf(max(counts[probe] for probe in probes), documents)

        typed = idf([group.typed_probe(name, slot.text) for name in group.fields])
        if field:
            added = sum(idf([group.probe("all", field, word)]) for word in split_words(term))
        else:
            added = idf([group.probe("all", name, term) for name in group.open_fields])
        scale = max(group.boosts.values()) if field and group.clause.type == "cross_fields" else 1
        return _SYNONYM_SHARE * min(1, typed / added) * scale if added else 0

    def build(self, clause: Clause, groups: Sequence[Group], fuzzy: Query) -> Query:
        parts = []
        for group in groups:
            slots = [
                best_of(
                    [
                        typed_query(group, slot, fuzzy),
                        *(added_query(group, one, one.boost) for one in slot.alternatives),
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

    needs_counts, extra_originals = False, 1

    def probes(self, group: Group, slots: Iterable[Slot], terms: Iterable[Term]) -> Iterator[Probe]:
        return iter(())

    def weight(self, group: Group, slot: Slot, term: str, field: str | None, counts: Counts) -> float:
        return 1

    def build(self, clause: Clause, groups: Sequence[Group], fuzzy: Query) -> Query:
        top_boost = max(boost for group in groups for boost in group.boosts.values()) or 1
        parts = []
        for group in groups:
            slots = [
                best_of(
                    [
                        constant(typed_query(group, slot, fuzzy), 1),
                        *(constant(added_query(group, one, 1), one.boost) for one in slot.alternatives),
                    ]
                )
                for slot in group.slots
            ]
            parts.append(joined(clause, slots, max(group.boosts.values()) / top_boost))
        # A copy, so that a caller who edits one of the two does not change the other.
        head_start = constant(plain_copy(clause.original), max(len(group.slots) for group in groups))
        return {"bool": {"should": [clause.original, head_start, best_of(parts)]}}

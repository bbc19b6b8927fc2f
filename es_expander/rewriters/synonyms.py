"""Expands one query: finds its concepts, asks the index about them, and adds what the budget allows."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..backend.lookups import Lookups, Probe, Steps
from ..dsl.clauses import Clause, Query, clause_count, find_clauses, plain_copy, terms_per_token, token_count
from ..dsl.schema import Schema
from ..ranking import rankings as shapes
from ..ranking.boosts import alternatives, weight_probes
from ..ranking.slots import (
    Group,
    Slot,
    analysed_slots,
    groups_of,
    probed_slots,
    runs,
    slot_probes,
    told_slots,
)
from ..synonyms.thesaurus import Thesaurus
from .candidates import Offer, find_offers


class Addition(NamedTuple):
    typed: str
    term: str
    score: float
    relation: str  # what `term` is to `typed`, or "pinned", "accepted", "spelling" or "feedback"
    fields: tuple[str, ...]


@dataclass(frozen=True)
class Expansion:
    query: Query
    added: list[Addition] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why something was not expanded
    error: str | None = None  # why the index gave no answer, in which case `query` is the original


@dataclass(frozen=True)
class Planner:
    thesaurus: Thesaurus
    source: Lookups | Schema  # the index, or what the caller says of it
    stop_words: Collection[str] | None
    is_blend: bool
    max_synonyms: int
    max_clauses: int

    def expand(self, query: Query) -> Steps[Expansion]:
        """`query` is changed in place, but only once the last reply is in."""
        expansion = Expansion(query)
        searched = query.get("query", query)
        clauses = list(find_clauses(searched))
        if sum(token_count(clause.text) for clause in clauses) * 2 > self.max_clauses:
            expansion.notes.append("The query is too long to expand within max_clauses.")
            return expansion
        offers = find_offers(clauses, self.thesaurus, self.max_synonyms)
        if not offers:
            return expansion
        schema = self.source if isinstance(self.source, Schema) else (yield from self.source.schema())
        groups = {number: groups_of(clauses[number], schema) for number in sorted({o.clause for o in offers})}
        field_count = schema.text_field_count
        room = self.max_clauses - clause_count(searched, field_count)
        if room <= 0:
            expansion.notes.append("The query leaves no room within max_clauses.")
            return expansion

        counts = None
        if isinstance(self.source, Schema):
            slots = [told_slots(group.clause, self.stop_words) for own in groups.values() for group in own]
        else:
            slots, counts = yield from self._ask(self.source, groups, offers)
        usable: dict[int, list[shapes.FilledGroup]] = {}
        remaining = iter(slots)
        for number, own in groups.items():
            expansion.notes.extend(_unusable_fields(clauses[number], schema))
            for group, its_slots in zip(own, remaining, strict=False):
                if its_slots is None:
                    expansion.notes.append(f"Cannot tell how {', '.join(group.fields)} splits the text.")
                else:
                    filled = shapes.FilledGroup(group, its_slots, [[] for _ in its_slots])
                    usable.setdefault(number, []).append(filled)

        fuzzy = self._fill(usable, offers, counts, room, field_count, expansion)
        for number, options in fuzzy.items():
            clause = clauses[number]
            shape = shapes.blend if self.is_blend else shapes.exact_first
            expanded = shape(clause, usable[number], options)
            clause.node.clear()
            # exact_first has the original twice, and a caller who edits one must not change the other.
            clause.node.update(expanded if self.is_blend else plain_copy(expanded))
        return expansion

    def _ask(
        self, lookups: Lookups, groups: Mapping[int, list[Group]], offers: list[Offer]
    ) -> Steps[tuple[list[list[Slot] | None], dict[Probe, int]]]:
        """In two requests: `_analyze` for the group where it matters most, and counts for all the rest."""
        numbered = [(number, group) for number, own in groups.items() for group in own]
        known = [group for _, group in numbered if group.analyzer]
        chosen = max(known, key=lambda group: group.clause.counts_tokens, default=None)
        analysed: dict[tuple[str | None, str], list[Slot] | None] = {}
        if chosen and chosen.analyzer:
            text = chosen.clause.text
            tokens = yield from lookups.tokens(next(iter(chosen.fields.values())), chosen.analyzer, text)
            if tokens is not None:
                analysed[chosen.analyzer, text] = analysed_slots(text, tokens)

        probes: set[Probe] = set()
        for number, group in numbered:
            text = group.clause.text
            if (group.analyzer, text) not in analysed:
                probes.update(slot_probes(group))
            own = [offer for offer in offers if offer.clause == number]
            possible = analysed.get((group.analyzer, text), runs(text)) or ()
            typed = [slot for slot in possible if any(offer.covers(slot) for offer in own)]
            if typed:
                probes.update(weight_probes(group, typed, [offer.synonym for offer in own], self.is_blend))
        counts = yield from lookups.counts(probes)
        return [
            analysed[key]
            if (key := (group.analyzer, group.clause.text)) in analysed
            else probed_slots(group, counts)
            for _, group in numbered
        ], counts

    def _fill(
        self,
        usable: Mapping[int, list[shapes.FilledGroup]],
        offers: list[Offer],
        counts: Mapping[Probe, int] | None,
        room: int,
        field_count: int,
        expansion: Expansion,
    ) -> dict[int, Query]:
        """Puts the best offers into their slots. Returns the fuzzy options of each clause that got any."""
        opened: dict[int, Query] = {}
        taken = Counter[tuple[int, int]]()
        for offer in offers:
            number, concept, synonym = offer
            if taken[number, concept.start] >= self.max_synonyms and not synonym.is_chosen:
                continue
            places = [
                (filled.group, added, found)
                for filled in usable.get(number, ())
                for slot, added in zip(filled.slots, filled.alternatives, strict=True)
                if offer.covers(slot)
                and (found := alternatives(filled.group, slot, synonym, counts, self.is_blend))
            ]
            if not places:
                continue
            cost = sum(
                token_count(one.text) * (1 if one.field else len(group.fields))
                for group, _, found in places
                for one in found
            )
            fuzzy = opened.get(number)
            if fuzzy is None:
                fuzzy, opening_cost = self._opening(usable[number], room, field_count)
                cost += opening_cost
            if cost > room:
                expansion.notes.append(f"No room for {synonym.text!r} within max_clauses.")
                continue
            room -= cost
            opened[number] = fuzzy
            taken[number, concept.start] += 1
            for _, added, found in places:
                added += found
            fields = tuple(dict.fromkeys(name for group, *_ in places for name in group.fields))
            addition = Addition(concept.text, synonym.text, synonym.score, synonym.relation, fields)
            if addition not in expansion.added:
                expansion.added.append(addition)
        return opened

    def _opening(self, groups: list[shapes.FilledGroup], room: int, field_count: int) -> tuple[Query, int]:
        """The fuzzy options of a clause's slots, narrowed if they must be, and what the bare shape costs."""
        clause = groups[0].group.clause
        cost = 0 if self.is_blend else clause_count(clause.original, field_count)
        tokens = max(1, token_count(clause.text)) * sum(len(filled.group.fields) for filled in groups)
        wanted = terms_per_token(clause.fuzzy)
        allowed = max(1, min(wanted, (room - cost) * 3 // 4 // tokens))
        fuzzy = clause.fuzzy if allowed == wanted else {**clause.fuzzy, "max_expansions": allowed}
        return fuzzy, cost + tokens * allowed


def _unusable_fields(clause: Clause, schema: Schema) -> Iterator[str]:
    for name in clause.fields:
        if not schema.text_fields({name: 1}):
            is_absent = schema.is_complete and name not in schema.fields
            yield f"The index has no field {name}." if is_absent else f"{name} is not a text field."

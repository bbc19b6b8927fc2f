"""Adds synonyms to the slots of the typed words, best first, while there is room."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_relsim.model.normalise import split_words

from ..backend.probes import Counts, Probe
from ..backend.steps import Steps
from ..dsl.clause_count import clause_count, terms_per_token, tokens_in
from ..dsl.clauses import Query
from ..ranking.rankings import Ranking, Term
from ..ranking.slots import Alternative, Group, Slot
from ..synonyms.thesaurus import MAX_CONCEPT_CHARS, Synonym, Thesaurus
from .query import Addition, Candidate, SearchText, TypedQuery

# Not tuned.
_MAX_CANDIDATES = 100  # which bounds what is asked of the index
_CANDIDATES_PER_SYNONYM = 2  # since the index will lack some
_CHANCE_COUNT = 20  # up to which two forms of a word may have one count without being one term
_FUZZY_SHARE = 0.75  # of the room, that the typed words' fuzzy variants may take

_SlotNumber = tuple[int, int, int]  # of its text, of its group, and its own


@dataclass(frozen=True)
class SynonymRewriter:
    """A `Rewriter` that adds up to `max_synonyms` of the thesaurus's terms for each typed concept."""

    thesaurus: Thesaurus
    max_synonyms: int

    def propose(self, query: TypedQuery) -> TypedQuery:
        found = [
            (number, Candidate(concept, synonym))
            for number, text in enumerate(query.texts)
            for concept in self.thesaurus.concepts(text.clause.text)
            for rank, synonym in enumerate(concept.synonyms)
            if rank < _CANDIDATES_PER_SYNONYM * self.max_synonyms or synonym.is_chosen
        ]
        # One word of a document must not count for two typed ones, in the same clause or in another.
        key = self.thesaurus.key
        words = [word for leaf in query.tree.leaves for word in leaf.query.text.split()]
        owners = {key(word): key(word) for word in words if len(word) <= MAX_CONCEPT_CHARS}
        kept: list[list[Candidate]] = [[] for _ in query.texts]
        for number, candidate in sorted(found, key=lambda one: -one[1].synonym.score)[:_MAX_CANDIDATES]:
            typed = key(candidate.concept.text)
            if f" {owners.setdefault(key(candidate.synonym.text), typed)} " in f" {typed} ":
                kept[number].append(candidate)
        return query._replace(
            texts=[text._replace(candidates=own) for text, own in zip(query.texts, kept, strict=True)]
        )

    def probes(self, query: TypedQuery) -> Iterator[Probe]:
        for text in query.texts:
            for group in text.groups:
                by_concept = {candidate.concept.start: candidate for candidate in text.candidates}.values()
                slots = [slot for slot in group.slots if any(one.covers(slot) for one in by_concept)]
                terms = [term for one in text.candidates for term in _forms(group, one.synonym) if slots]
                for term in terms:
                    yield from _presence_probes(group, *term)
                yield from query.ranking.probes(group, slots, terms)

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        yield from ()
        room, added, notes = query.room, list(query.added), []
        fuzzies = [text.fuzzy for text in query.texts]
        filled: dict[_SlotNumber, list[Alternative]] = {}
        covered: dict[tuple[int, int], list[tuple[_SlotNumber, Group, Slot]]] = {}  # by text and concept
        taken: dict[tuple[int, int], int] = defaultdict(int)
        ranked = [
            (number, candidate) for number, text in enumerate(query.texts) for candidate in text.candidates
        ]
        for number, candidate in sorted(ranked, key=lambda one: -one[1].synonym.score):
            text, (concept, synonym) = query.texts[number], candidate
            if taken[number, concept.start] >= self.max_synonyms and not synonym.is_chosen:
                continue
            if (number, concept.start) not in covered:
                covered[number, concept.start] = [
                    ((number, group_number, slot_number), group, slot)
                    for group_number, group in enumerate(text.groups)
                    for slot_number, slot in enumerate(group.slots)
                    if candidate.covers(slot)
                ]
            places = [
                (place, group, found)
                for place, group, slot in covered[number, concept.start]
                if (found := _alternatives(group, slot, synonym, counts, query.ranking))
            ]
            if not places:
                continue
            cost = sum(
                len(tokens_in(one.text)) * (1 if one.field else len(group.open_fields))
                for _, group, found in places
                for one in found
            )
            if (fuzzy := fuzzies[number]) is None:
                fuzzy, cost_of_slots = _typed_slots(query, text, room)
                cost += cost_of_slots
            if cost > room:
                notes.append(f"No room for {synonym.text!r} within max_clauses.")
                continue
            room, fuzzies[number] = room - cost, fuzzy
            taken[number, concept.start] += 1
            for place, _, found in places:
                filled.setdefault(place, []).extend(found)
            fields = tuple(dict.fromkeys(name for _, group, _ in places for name in group.open_fields))
            added.append(Addition(concept.text, synonym.text, synonym.score, synonym.relation, fields))

        texts = [
            text._replace(groups=_filled_groups(text, number, filled), fuzzy=fuzzies[number])
            for number, text in enumerate(query.texts)
        ]
        return query._replace(texts=texts, room=room, added=tuple(dict.fromkeys(added))).with_notes(*notes)


def _filled_groups(
    text: SearchText, number: int, filled: dict[_SlotNumber, list[Alternative]]
) -> list[Group]:
    return [
        group._replace(
            slots=[
                slot._replace(alternatives=(*slot.alternatives, *found))
                if (found := filled.get((number, group_number, slot_number)))
                else slot
                for slot_number, slot in enumerate(group.slots)
            ]
        )
        for group_number, group in enumerate(text.groups)
    ]


def _typed_slots(query: TypedQuery, text: SearchText, room: int) -> tuple[Query, int]:
    """The fuzzy options of a text's slots, narrowed if they must be, and their clauses before any synonym."""
    clause = text.clause
    cost = query.ranking.extra_originals and clause_count(clause.original, query.schema)
    tokens = max(1, len(tokens_in(clause.text))) * sum(len(group.fields) for group in text.groups)
    wanted = terms_per_token(clause.fuzzy)
    allowed = max(1, min(wanted, int((room - cost) * _FUZZY_SHARE) // tokens))
    fuzzy = clause.fuzzy if allowed == wanted else {**clause.fuzzy, "max_expansions": allowed}
    return fuzzy, cost + tokens * allowed


def _alternatives(
    group: Group, slot: Slot, synonym: Synonym, counts: Counts | None, ranking: Ranking
) -> list[Alternative]:
    """The synonym's forms with their boosts. With `counts`, only those that the index has."""
    found, seen = [], set()
    for term, field in _forms(group, synonym):
        if counts is not None:
            hits = tuple(counts[probe] for probe in _presence_probes(group, term, field))
            # Under a stemmer "couch" and "couches" have one count.
            if not any(hits) or (sum(hits) > _CHANCE_COUNT and (field, hits) in seen):
                continue
            seen.add((field, hits))
        boost = synonym.score * (group.boosts[field] / (max(group.boosts.values()) or 1) if field else 1)
        boost *= ranking.weight(group, slot, term, field, counts or {})
        found.append(Alternative(term, field, round(boost, 5)))
    return found


def _presence_probes(group: Group, term: str, field: str | None) -> list[Probe]:
    return (
        [group.probe("phrase", field, term)]
        if field
        else [group.probe("all", name, term) for name in group.open_fields]
    )


def _forms(group: Group, synonym: Synonym) -> Iterator[Term]:
    """A word once, and a phrase with each field that can be searched for it."""
    for term in synonym.forms:
        if term.isalnum() or len(split_words(term)) == 1:
            yield term, None
        else:
            yield from ((term, name) for name in group.open_fields if group.fields[name].has_positions)

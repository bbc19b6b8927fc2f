"""Puts the candidates into the slots of the typed words, best first, while there is room."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_relsim.model.normalise import split_words

from ..backend.index_words import IndexWords
from ..backend.probes import Counts, Probe
from ..backend.steps import Steps
from ..dsl.clause_count import clause_count, terms_per_token, tokens_in
from ..dsl.clauses import Query
from ..ranking.query_builders import in_fields
from ..ranking.rankings import Added, Ranking, Term
from ..ranking.slots import Alternative, Group, Slot
from ..synonyms.thesaurus import Concept, Synonym
from .query import Addition, Candidate, Rewriter, SearchText, TypedQuery

# Not tuned.
_MAX_RELATED = 2  # for a concept: more cost time, and hardly change the order
_FUZZY_SHARE = 0.75  # of the room, that the typed words' fuzzy variants may take

_SPELLINGS = ("repair", "spelling")
_SlotNumber = tuple[int, int, int]  # of its text, of its group, and its own


@dataclass(frozen=True)
class SynonymRewriter(Rewriter):
    """Adds up to `max_synonyms` terms for each typed concept, and its other spellings."""

    max_synonyms: int
    max_clauses: int

    def probes(self, query: TypedQuery) -> Iterator[Probe]:
        for text in query.texts:
            for group in text.groups if text.clause.fuzzy else ():
                slots = [slot for slot in group.slots if any(one.covers(slot) for one in text.candidates)]
                yield from query.ranking.probes(group, slots)

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        yield from ()
        taken: dict[tuple[int, int], int] = defaultdict(int)  # by text and concept
        query = self._with_alternatives(query, counts or {}, taken)
        for number in range(len(query.texts)):
            query = self._with_related(query, number, taken)
        return query

    def _with_related(self, query: TypedQuery, number: int, taken: dict[tuple[int, int], int]) -> TypedQuery:
        """Doubtful terms only order the hits."""
        text, added = query.texts[number], []
        terms: dict[Concept, list[tuple[Query, float]]] = defaultdict(list)
        for concept, synonym, meant in text.candidates:
            has_room = taken[number, concept.start] < self.max_synonyms
            if synonym.relation == "related" and has_room and len(terms.get(concept, ())) < _MAX_RELATED:
                is_phrase = len(tokens_in(synonym.text)) > 1
                boosts = {
                    name: boost
                    for name, boost in query.schema.resolve(text.clause.fields).items()
                    if name in text.fields and (query.schema.field(name).has_positions or not is_phrase)
                }
                if boosts:
                    taken[number, concept.start] += 1
                    options = {"type": "phrase"} if is_phrase else {}
                    weight = synonym.score * _rarity_cap(meant, synonym.text, text.words)
                    terms[concept].append((in_fields(text.clause, boosts, synonym.text, **options), weight))
                    added.append(
                        Addition(concept.text, synonym.text, synonym.score, "related", tuple(boosts))
                    )
        rewards = [query.ranking.related_reward(own, len(terms)) for own in terms.values()]
        rewarded = query.with_rewards(number, rewards, self.max_clauses) if rewards else query
        return (
            query
            if rewarded is query
            else rewarded._replace(added=tuple(dict.fromkeys([*query.added, *added])))
        )

    def _with_alternatives(
        self, query: TypedQuery, counts: Counts, taken: dict[tuple[int, int], int]
    ) -> TypedQuery:
        room, added, notes = query.room, list(query.added), []
        fuzzies = [text.fuzzy for text in query.texts]
        filled: dict[_SlotNumber, list[Alternative]] = {}
        covered: dict[tuple[int, int, int], list[tuple[_SlotNumber, Group, Slot]]] = {}  # by text and concept
        ranked = [
            (number, candidate)
            for number, text in enumerate(query.texts)
            for candidate in text.candidates
            if candidate.synonym.relation != "related"
        ]
        if not ranked:
            return query
        for number, candidate in sorted(ranked, key=lambda one: -one[1].synonym.score):
            text, (concept, synonym, _) = query.texts[number], candidate
            is_spelling, span = synonym.relation in _SPELLINGS, (number, concept.start, concept.end)
            if taken[number, concept.start] >= self.max_synonyms and not (synonym.is_chosen or is_spelling):
                continue
            if span not in covered:
                covered[span] = [
                    ((number, group_number, slot_number), group, slot)
                    for group_number, group in enumerate(text.groups)
                    for slot_number, slot in enumerate(group.slots)
                    if candidate.covers(slot)
                ]
            places = [
                (place, group, found)
                for place, group, slot in covered[span]
                if (found := _alternatives(group, slot, candidate, text.words, counts, query.ranking))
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
            taken[number, concept.start] += not is_spelling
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
    group: Group, slot: Slot, candidate: Candidate, words: IndexWords | None, counts: Counts, ranking: Ranking
) -> list[Alternative]:
    """The synonym's forms with their boosts. With `words`, only those that the index has."""
    found, synonym = [], candidate.synonym
    for term, field in _forms(group, synonym):
        fields = [field] if field else group.open_fields
        is_inflected = term != synonym.text
        if words and synonym.slop == 0 and not any(words.count(term, name, is_inflected) for name in fields):
            continue
        boost = synonym.score * (group.boosts[field] / (max(group.boosts.values()) or 1) if field else 1)
        meant = candidate.meant if candidate.meant != candidate.concept.text else ""
        boost *= ranking.weight(
            group, slot, Added(term, field, meant, synonym.relation in _SPELLINGS), words, counts
        )
        found.append(Alternative(term, field, round(boost, 5), synonym.slop or 0))
    return found


def _rarity_cap(typed: str, term: str, words: IndexWords | None) -> float:
    """So that a term earns no more for being rarer than the typed word."""
    return min(1, words.idf(typed) / sum(map(words.idf, term.split()))) if words else 1


def _forms(group: Group, synonym: Synonym) -> Iterator[Term]:
    """A word once, and a phrase with each field that can be searched for it."""
    for term in synonym.forms:
        if term.isalnum() or synonym.slop is None or len(split_words(term)) == 1:
            yield term, None
        else:
            yield from ((term, name) for name in group.open_fields if group.fields[name].has_positions)

"""Puts the candidates into the slots of the typed words, best first, while there is room."""

from collections import defaultdict
from collections.abc import Iterator

from spacy_relsim.lang.normalise import split_words

from ..backend.index_words import IndexWords
from ..dsl.clause_count import clause_count, terms_per_token, tokens_in
from ..dsl.clauses import Query
from ..ranking.query_builders import in_fields
from ..ranking.rankings import Added, Term
from ..ranking.slots import Alternative, Group, Slot
from ..synonyms.thesaurus import Concept, Synonym
from .query import Addition, Candidate, SearchText, TypedQuery
from .setup import Setup

_UNJUDGED_CHANCE = 0.15  # of a term whose score is too low for the judge. Tuned
_FUZZY_SHARE = 0.75  # of the room, that the typed words' fuzzy variants may take. Not tuned


def allocate(query: TypedQuery, setup: Setup) -> TypedQuery:
    ranked = [(number, one) for number, text in enumerate(query.texts) for one in text.candidates]
    for number, candidate in sorted(ranked, key=lambda pair: -pair[1].synonym.score):
        if candidate.synonym.relation.adds_hits:
            query = _with_alternative(query, number, candidate)
    for number in range(len(query.texts)):
        query = _with_doubtful(query, number)
    return query._replace(added=tuple(dict.fromkeys(query.added)))


def _with_alternative(query: TypedQuery, number: int, candidate: Candidate) -> TypedQuery:
    """The query with the term in each slot of its concept, if there is room."""
    text, (concept, synonym, _) = query.texts[number], candidate
    filled = {
        (group_number, slot_number): found
        for group_number, group in enumerate(text.groups)
        for slot_number, slot in enumerate(group.slots)
        if candidate.covers(slot) and (found := _alternatives(group, slot, candidate, text.words, query))
    }
    if not filled:
        return query
    fuzzy, cost = _typed_slots(query, text) if text.fuzzy is None else (text.fuzzy, 0)
    for (group_number, _), found in filled.items():
        fields_of_a_word = len(text.groups[group_number].open_fields)
        clauses = sum(len(tokens_in(one.text)) * (1 if one.field else fields_of_a_word) for one in found)
        cost += clauses * (max(1, sum(synonym.parts.held)) + text.needs_guard)
    if cost > query.room:
        return query.with_notes(f"No room for {synonym.text!r} within max_clauses.")
    groups = list(text.groups)
    for (group_number, slot_number), found in filled.items():
        slots = list(groups[group_number].slots)
        slots[slot_number] = slots[slot_number]._replace(
            alternatives=(*slots[slot_number].alternatives, *found)
        )
        groups[group_number] = groups[group_number]._replace(slots=slots)
    fields = tuple(dict.fromkeys(name for at, _ in filled for name in groups[at].open_fields))
    added = Addition(concept.text, synonym.text, synonym.score, synonym.relation, fields)
    query = query.with_text(number, text._replace(groups=groups, fuzzy=fuzzy))
    return query._replace(room=query.room - cost, added=(*query.added, added))


def _with_doubtful(query: TypedQuery, number: int) -> TypedQuery:
    """Doubtful terms only order the hits."""
    text, added = query.texts[number], []
    terms: dict[tuple[Concept, str], list[tuple[Query, float]]] = defaultdict(list)
    for concept, synonym, meant in text.candidates:
        if synonym.relation.adds_hits:
            continue
        is_phrase = len(tokens_in(synonym.text)) > 1
        boosts = query.boosts_of(text, for_phrase=is_phrase)
        if boosts:
            options = {"type": "phrase"} if is_phrase else {}
            weight = (synonym.chance or _UNJUDGED_CHANCE) * _rarity_cap(meant, synonym.text, text.words)
            terms[concept, meant].append((in_fields(text.clause, boosts, synonym.text, **options), weight))
            added.append(Addition(concept.text, synonym.text, synonym.score, synonym.relation, tuple(boosts)))
    rewarded = query.with_rewards(
        number, [query.ranking.related_reward(own, len(terms)) for own in terms.values()]
    )
    return query if rewarded is query else rewarded._replace(added=(*query.added, *added))


def _typed_slots(query: TypedQuery, text: SearchText) -> tuple[Query, int]:
    """The fuzzy options of a text's slots, narrowed if they must be, and their clauses before any synonym."""
    clause = text.clause
    cost = query.ranking.extra_originals and clause_count(clause.original, query.schema)
    tokens = max(1, len(tokens_in(clause.text))) * sum(len(group.fields) for group in text.groups)
    wanted = terms_per_token(clause.fuzzy)
    allowed = max(1, min(wanted, int((query.room - cost) * _FUZZY_SHARE) // tokens))
    fuzzy = clause.fuzzy if allowed == wanted else {**clause.fuzzy, "max_expansions": allowed}
    return fuzzy, cost + tokens * allowed


def _alternatives(
    group: Group, slot: Slot, candidate: Candidate, words: IndexWords | None, query: TypedQuery
) -> list[Alternative]:
    """The synonym's forms with their boosts. With `words`, only those that the index has."""
    found, synonym = [], candidate.synonym
    for term, field in _forms(group, synonym):
        fields = [field] if field else group.open_fields
        if words and synonym.slop == 0 and not any(words.count_in(name, term) for name in fields):
            continue
        boost = synonym.weight * (group.boosts[field] / (max(group.boosts.values()) or 1) if field else 1)
        meant = candidate.meant if candidate.meant != candidate.concept.text else ""
        boost *= query.ranking.weight(
            group, slot, Added(term, field, meant, synonym.relation.is_spelling), words, query.counts
        )
        found.append(Alternative(term, field, round(boost, 5), synonym.slop or 0, *synonym.parts))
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

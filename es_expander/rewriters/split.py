"""Splits each text into slots as its analyzer does, in two requests at most."""

from collections.abc import Callable

from ..backend.lookups import Lookups
from ..backend.probes import Counts
from ..backend.steps import Steps
from ..ranking.slots import Group, analysed_slots, assumed_slots, groups_of, probed_slots, slot_probes
from .query import SearchText, TypedQuery
from .setup import Setup

_TRIAL_TEXT = "alpha gamma"


def split(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """Also works out the room that is left for added terms."""
    texts = [
        text._replace(groups=groups_of(text.clause, query.schema, text.fields, cuts)) if cuts else text
        for text in query.texts
        if (cuts := _cuts(text)) or text.candidates or setup.lookups
    ]
    query = query._replace(texts=texts)
    query = query._replace(room=query.max_clauses - query.clauses_before_additions())
    if texts and query.room <= 0:
        return query._replace(texts=[]).with_notes("The query leaves no room within max_clauses.")
    if not any(text.groups for text in texts):
        return query
    if setup.lookups:
        query = yield from _with_plain_slots(query, setup.lookups)
        query = yield from _with_analysed_slots(query, setup.lookups)
        query = query._replace(counts=(yield from _counts(query, setup.lookups)))

    def settled(group: Group) -> Group:
        if not group.is_guessed:
            return group
        slots = (
            probed_slots(group, query.counts)
            if setup.lookups
            else assumed_slots(group, setup.stop_words, query.tree.stop_words)
        )
        return group._replace(slots=slots or [])

    query = _with_groups(query, settled)
    unclear = [", ".join(group.fields) for group in _groups(query) if not group.slots]
    texts = [text._replace(groups=[group for group in text.groups if group.slots]) for text in query.texts]
    return query._replace(texts=texts).with_notes(
        *(f"Cannot tell how {own} splits the text." for own in unclear)
    )


def _cuts(text: SearchText) -> set[int]:
    """Where the concepts start and end that have a term which may add hits."""
    concepts = (one.concept for one in text.candidates if one.synonym.relation.adds_hits)
    return {edge for concept in concepts for edge in (concept.start, concept.end)}


def _groups(query: TypedQuery) -> list[Group]:
    return [group for text in query.texts for group in text.groups]


def _with_groups(query: TypedQuery, change: Callable[[Group], Group]) -> TypedQuery:
    return query._replace(
        texts=[text._replace(groups=list(map(change, text.groups))) for text in query.texts]
    )


def _with_plain_slots(query: TypedQuery, lookups: Lookups) -> Steps[TypedQuery]:
    """Where no tokens are counted, it is enough to know that the analyzer splits at spaces."""
    plain = set()
    for group in _groups(query):
        clause, fields = group.clause, list(group.fields.values())
        is_lenient = not (clause.counts_tokens or clause.analyzer or clause.type == "combined_fields")
        if is_lenient and group.analyzer and all(one.is_word_for_word for one in fields):
            tokens = yield from lookups.tokens(fields[0], group.analyzer, _TRIAL_TEXT)
            if len(tokens or ()) == len(_TRIAL_TEXT.split()):
                plain.add(id(group))
    return _with_groups(
        query,
        lambda one: (
            one.with_slots(assumed_slots(one, None, query.tree.stop_words)) if id(one) in plain else one
        ),
    )


def _with_analysed_slots(query: TypedQuery, lookups: Lookups) -> Steps[TypedQuery]:
    """Asks `_analyze` about the one text and analyzer where it matters most. Counts reveal the others."""
    known = [group for group in _groups(query) if group.analyzer and group.is_guessed]
    chosen = max(known, key=lambda group: group.clause.counts_tokens, default=None)
    if chosen is None or chosen.analyzer is None:
        return query
    asked = chosen.analyzer, chosen.clause.text
    if (tokens := (yield from lookups.tokens(next(iter(chosen.fields.values())), *asked))) is None:
        return query
    slots = analysed_slots(chosen.clause.text, tokens)
    return _with_groups(
        query, lambda one: one.with_slots(slots) if (one.analyzer, one.clause.text) == asked else one
    )


def _counts(query: TypedQuery, lookups: Lookups) -> Steps[Counts]:
    """Those that reveal the slots, and those by which the ranking weighs a fuzzy word."""
    probes = {probe for group in _groups(query) if group.is_guessed for probe in slot_probes(group)}
    for text in query.texts:
        for group in text.groups if text.clause.fuzzy else ():
            slots = [slot for slot in group.slots if any(one.covers(slot) for one in text.candidates)]
            probes.update(query.ranking.probes(group, slots))
    return (yield from lookups.counts(probes))

"""Expands one query: parses it, hands it from step to step, and renders it."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..backend.lookups import BYTES_OF_A_COUNT, key_of
from ..backend.steps import Steps
from ..dsl.clause_count import tokens_in
from ..dsl.clauses import Query, read_text_query
from ..dsl.tree import Tree
from ..synonyms.added_as import AddedAs
from ..synonyms.repair import SURE
from .allocate import allocate
from .decide import decide
from .hide import hide
from .limit import limit
from .query import Expansion, SearchText, TypedQuery
from .related import reward_related_words
from .relax import relax
from .reward import reward_typed_words
from .select import select
from .setup import Setup
from .signs import drop_misread_signs
from .split import split
from .suggest import suggest

_MAX_TOKENS_PER_WORD = 32  # that any analyzer is expected to make

# One that asks the index is a generator of requests.
Step = Callable[[TypedQuery, Setup], TypedQuery | Steps[TypedQuery]]


def chain_of(*, rewards: bool, related_words: bool, relaxes: bool) -> list[Step]:
    steps: list[Step] = [select, suggest, limit, decide, hide, drop_misread_signs, split, allocate]
    optional: dict[Step, bool] = {
        reward_typed_words: rewards,
        reward_related_words: related_words,
        relax: relaxes,
    }
    return steps + [step for step, is_wanted in optional.items() if is_wanted]


def expand(body: Query, chain: Sequence[Step], setup: Setup, max_clauses: int) -> Steps[Expansion]:
    """The expansion of a query or search body, which is plain JSON and is not changed."""
    if not setup.lookups or relax in chain:  # whether a page is empty must be asked each time
        return (yield from _expand(body, chain, setup, max_clauses))
    key = "expansion", key_of(body), setup.decisions.version, setup.approved_only
    if (known := setup.lookups.recall(key)) is not None:
        query, expansion = known
        return replace(expansion, query=json.loads(query), added=[*expansion.added], notes=[*expansion.notes])
    expansion = yield from _expand(body, chain, setup, max_clauses)
    with suppress(TypeError):  # it holds a date or the like, which only its client can write
        kept = replace(expansion, query={}, added=[*expansion.added], notes=[*expansion.notes])
        setup.lookups.keep(key, (query := json.dumps(expansion.query), kept), len(query) // BYTES_OF_A_COUNT)
    return expansion


def _expand(body: Query, chain: Sequence[Step], setup: Setup, max_clauses: int) -> Steps[Expansion]:
    tree = Tree.parse(body, setup.model.vocabulary.may_be_dropped)
    texts = [SearchText(clause, place) for place, _, clause in tree.leaves if clause]
    typed = " ".join(text.clause.text for text in texts)
    if 2 * len(tokens_in(typed)) > max_clauses:
        return Expansion(body, notes=["The query is too long to expand within max_clauses."])
    query = TypedQuery(tree, setup.ranking, texts, setup.schema, max_clauses).with_notes(*tree.notes)
    for step in chain:
        if query.texts:
            result = step(query, setup)
            query = result if isinstance(result, TypedQuery) else (yield from result)
    expanded = query.render()
    if setup.lookups and expanded is not body:
        # A script may fail on any one hit, so then the trial scores them all.
        is_scripted = any(text.place.is_scripted for text in query.texts)
        is_doubtful = is_scripted or _may_not_fit(query)
        if is_doubtful and not (yield from setup.lookups.accepts(query.render_search(), whole=is_scripted)):
            remedy = "Its script may not bear other scores." if is_scripted else "Lower max_clauses."
            return Expansion(body, notes=[f"The server refused the expanded query. {remedy}"])
    return Expansion(
        expanded, list(query.added), list(dict.fromkeys(query.notes)), corrected=_corrected(query)
    )


def _may_not_fit(query: TypedQuery) -> bool:
    """Whether an analyzer might make so many tokens that only the server can count the clauses."""
    schema, clauses = query.schema, query.spent - query.in_functions
    return clauses * _MAX_TOKENS_PER_WORD > query.max_clauses and any(
        not schema.field(name).is_word_for_word or "analyzer" in own.options or "~" in own.text
        for _, own, _ in query.tree.leaves
        for name in schema.text_fields(own.fields or {"*": 1})
    )


def _corrected(query: TypedQuery) -> str | None:
    """The text that the user typed, with any syntax in it, and with the repairs that were added."""
    repairs = {
        one.typed: one.term for one in query.added if one.relation is AddedAs.REPAIR and one.score >= SURE
    }
    for text in query.texts if repairs else ():
        if text.corrected != text.clause.text:
            written = read_text_query(*next(iter(query.tree.node(text.place.path).items())))
            typed = "|".join(map(re.escape, sorted(repairs, key=len, reverse=True)))
            whole = written.text if written else text.clause.text
            return re.sub(rf"(?<![^\W_])(?:{typed})(?![^\W_])", lambda found: repairs[found[0]], whole)
    return None

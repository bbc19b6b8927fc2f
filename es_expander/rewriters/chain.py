"""Expands one query: parses it, hands it from rewriter to rewriter, and renders it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..backend.lookups import Lookups
from ..backend.probes import Counts
from ..backend.steps import Steps
from ..dsl.clause_count import tokens_in
from ..dsl.clauses import Query, read_text_query
from ..dsl.schema import Schema
from ..dsl.tree import Tree
from ..ranking.rankings import Ranking
from ..ranking.slots import analysed_slots, assumed_slots, groups_of, probed_slots, slot_probes
from .candidates import CandidateFinder
from .conditions import without_conditions
from .pins import fitted_to_analyzers
from .query import Expansion, Rewriter, SearchText, TypedQuery

MAX_TEXT_CHARS = 10_000  # of all a query's clauses together
_MAX_TOKENS_PER_WORD = 32  # that any analyzer is expected to make
_TRIAL_TEXT = "alpha gamma"


@dataclass(frozen=True)
class Chain:
    """The rewriters in their order, and what they share."""

    finder: CandidateFinder
    rewriters: Sequence[Rewriter]
    ranking: Ranking
    max_clauses: int
    fields: Sequence[str] | None  # that hold the search text
    lookups: Lookups | None
    schema: Schema  # what the caller says of the fields, where there are no `lookups`
    stop_words: Collection[str] | None  # likewise

    def expand(self, body: Query) -> Steps[Expansion]:
        """The expansion of a query or search body, which is plain JSON and is not changed."""
        tree = Tree.parse(body)
        texts = [SearchText(clause, place) for place, _, clause in tree.leaves if clause]
        typed = " ".join(text.clause.text for text in texts)
        if len(typed) > MAX_TEXT_CHARS:
            return Expansion(body, notes=[f"The query has over {MAX_TEXT_CHARS:,} characters of text."])
        if 2 * len(tokens_in(typed)) > self.max_clauses:
            return Expansion(body, notes=["The query is too long to expand within max_clauses."])
        query = TypedQuery(tree, self.ranking, texts, self.schema, self.max_clauses).with_notes(*tree.notes)
        for rewriter in self.rewriters:
            query = rewriter.propose(query)
        if not self.lookups:
            query = yield from self.finder.find(query)
        if not (texts := [text for text in query.texts if self._may_change(text)]):
            return Expansion(body, notes=list(query.notes))

        schema = (yield from self.lookups.schema()) if self.lookups else self.schema
        query = yield from without_conditions(
            query._replace(texts=texts, schema=schema), self.fields, self.lookups
        )
        if self.lookups:
            query = yield from self.finder.find(query)
        query = yield from fitted_to_analyzers(query, self.lookups)
        room = self.max_clauses - query.clauses_before_additions()
        if room <= 0:
            return Expansion(body, notes=["The query leaves no room within max_clauses."])

        query, counts = yield from self._ask(query._replace(room=room))
        for rewriter in self.rewriters:
            query = yield from rewriter.rewrite(query, counts)
        if (
            self.lookups
            and query.room < room
            and self._may_not_fit(query)
            and not (yield from self.lookups.accepts(query.render_search()))
        ):
            return Expansion(body, notes=["The server refused the expanded query. Lower max_clauses."])
        return Expansion(
            query.render(), list(query.added), list(dict.fromkeys(query.notes)), corrected=_corrected(query)
        )

    def _may_change(self, text: SearchText) -> bool:
        """With a client, only the index can tell whether a word needs repair."""
        return bool(text.candidates or (self.lookups and tokens_in(text.clause.text)))

    def _ask(self, query: TypedQuery) -> Steps[tuple[TypedQuery, Counts | None]]:
        """Splits the texts into slots and makes every rewriter's counts, in two requests at most."""
        query = query._replace(
            texts=[
                text._replace(groups=groups_of(text.clause, query.schema, text.fields, cuts))
                if (cuts := _cuts(text))
                else text
                for text in query.texts
            ]
        )
        counts = None
        if self.lookups:
            query = yield from _with_plain_slots(query, self.lookups)
            query = yield from _with_analysed_slots(query, self.lookups)
            probes = {probe for rewriter in self.rewriters for probe in rewriter.probes(query)}
            probes.update(
                probe
                for text in query.texts
                for group in text.groups
                if group.is_guessed
                for probe in slot_probes(group)
            )
            counts = yield from self.lookups.counts(probes)
        texts, notes = [], []
        for text in query.texts:
            groups = []
            for group in text.groups:
                slots = group.slots
                if group.is_guessed:
                    slots = (
                        assumed_slots(group, self.stop_words)
                        if counts is None
                        else probed_slots(group, counts)
                    ) or []
                if slots:
                    groups.append(group._replace(slots=slots))
                else:
                    notes.append(f"Cannot tell how {', '.join(group.fields)} splits the text.")
            texts.append(text._replace(groups=groups))
        return query._replace(texts=texts).with_notes(*notes), counts

    def _may_not_fit(self, query: TypedQuery) -> bool:
        """Whether an analyzer might make so many tokens that only the server can count the clauses."""
        schema, clauses = query.schema, self.max_clauses - query.room - query.in_functions
        return clauses * _MAX_TOKENS_PER_WORD > self.max_clauses and any(
            not schema.field(name).is_word_for_word or "analyzer" in own.options or "~" in own.text
            for _, own, _ in query.tree.leaves
            for name in schema.text_fields(own.fields or {"*": 1})
        )


def _cuts(text: SearchText) -> set[int]:
    """Where the concepts start and end that have a term which may add hits."""
    concepts = (one.concept for one in text.candidates if one.synonym.relation != "related")
    return {edge for concept in concepts for edge in (concept.start, concept.end)}


def _corrected(query: TypedQuery) -> str | None:
    """The text that the user typed, with any syntax in it, and with the repairs that were added."""
    repairs = {one.typed: one.term for one in query.added if one.relation == "repair"}
    for text in query.texts if repairs else ():
        if text.corrected != text.clause.text:
            written = read_text_query(*next(iter(query.tree.node(text.place.path).items())))
            typed = "|".join(map(re.escape, sorted(repairs, key=len, reverse=True)))
            whole = written.text if written else text.clause.text
            return re.sub(rf"(?<![^\W_])(?:{typed})(?![^\W_])", lambda found: repairs[found[0]], whole)
    return None


def _with_plain_slots(query: TypedQuery, lookups: Lookups) -> Steps[TypedQuery]:
    """Where no tokens are counted, it is enough to know that the analyzer splits at spaces."""
    texts = []
    for text in query.texts:
        groups, is_lenient = [], not text.clause.counts_tokens and text.clause.type != "combined_fields"
        for group in text.groups:
            fields = list(group.fields.values())
            if (
                is_lenient
                and group.analyzer
                and not group.clause.analyzer
                and all(one.is_word_for_word for one in fields)
            ):
                tokens = yield from lookups.tokens(fields[0], group.analyzer, _TRIAL_TEXT)
                if len(tokens or ()) == len(_TRIAL_TEXT.split()):
                    group = group._replace(slots=assumed_slots(group, None) or [], is_guessed=False)
            groups.append(group)
        texts.append(text._replace(groups=groups))
    return query._replace(texts=texts)


def _with_analysed_slots(query: TypedQuery, lookups: Lookups) -> Steps[TypedQuery]:
    """Asks `_analyze` about the one text and analyzer where it matters most. Counts reveal the others."""
    known = [group for text in query.texts for group in text.groups if group.analyzer and group.is_guessed]
    chosen = max(known, key=lambda group: group.clause.counts_tokens, default=None)
    if chosen is None or chosen.analyzer is None:
        return query
    analyzer, typed = chosen.analyzer, chosen.clause.text
    tokens = yield from lookups.tokens(next(iter(chosen.fields.values())), analyzer, typed)
    if tokens is None:
        return query
    slots = analysed_slots(typed, tokens) or []
    return query._replace(
        texts=[
            text._replace(
                groups=[
                    group._replace(slots=slots, is_guessed=False) if group.analyzer == analyzer else group
                    for group in text.groups
                ]
            )
            if text.clause.text == typed
            else text
            for text in query.texts
        ]
    )

"""The typed query that the chain's steps hand on, and the result that it is rendered to."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import starmap
from types import MappingProxyType
from typing import Any, NamedTuple

from spacy_relsim.lang import Language

from ..backend.index_words import IndexWords
from ..backend.probes import Counts
from ..dsl.clause_count import clause_count
from ..dsl.clauses import Clause, Path, Query
from ..dsl.roots import Root
from ..dsl.schema import Schema
from ..dsl.scope import Scope, scope_of
from ..dsl.tree import Place, Tree, node_at, plain_copy, replaced, second_copy
from ..ranking.query_builders import added_query
from ..ranking.rankings import Ranking
from ..ranking.slots import Group, Slot
from ..synonyms.added_as import AddedAs
from ..synonyms.negation import without_negated
from ..synonyms.thesaurus import Concept, Synonym

MAX_CANDIDATES = 100  # of a query, which also bounds what is asked of the index
_LEAD_OVER_FILLERS = 1000
_PLAIN_TEXT = re.compile(r"[A-Za-z0-9 ]*")


class Addition(NamedTuple):
    """A term that was added to a query, and the typed text that it was added for."""

    typed: str
    term: str
    score: float
    relation: AddedAs
    fields: tuple[str, ...]


@dataclass(frozen=True)
class Expansion:
    """The query to run, with what was added to it."""

    query: Query
    added: list[Addition] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why something was not expanded
    error: str | None = None  # why the index gave no answer, in which case `query` is the original
    corrected: str | None = None  # the search text with its repairs, for a "showing results for" line

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"added": [one._asdict() for one in self.added]}


class Candidate(NamedTuple):
    """A term that may be added for a concept, if the index has it and there is room."""

    concept: Concept
    synonym: Synonym
    meant: str = ""  # the concept as the index spells it, if the synonym is of that

    def added_as(self, kind: AddedAs) -> "Candidate":
        return self._replace(synonym=self.synonym._replace(relation=kind, stands_in=kind is AddedAs.REPAIR))

    def with_forms(self, allowed: Collection[str]) -> "Candidate":
        """With only these of its forms, of which the first then names it."""
        forms = tuple(form for form in self.synonym.forms if form in allowed)
        return self._replace(synonym=self.synonym._replace(text=forms[0], forms=forms))

    def covers(self, slot: Slot) -> bool:
        """Whether the slot is one of the concept's words, and holds no other word."""
        start, end = self.concept.start - slot.start, self.concept.end - slot.start
        if start >= len(slot.text) or end <= 0:
            return False
        return not any(map(str.isalnum, slot.text[: max(0, start)] + slot.text[end:]))


class SearchText(NamedTuple):
    """A clause that holds the user's search, with all that the steps have made of it."""

    clause: Clause
    place: Place
    candidates: Sequence[Candidate] = ()  # best first
    fields: Sequence[str] = ()  # those in which added terms are searched
    groups: Sequence[Group] = ()  # their slots hold the terms that may add hits
    fuzzy: Query | None = None  # the options of the typed words, once a slot has an alternative
    rewards: Sequence[Query] = ()  # these only order the hits
    words: IndexWords | None = None  # None without a client
    filler: Query | None = None  # finds more hits, which rank after all the others

    @property
    def corrected(self) -> str:
        """The typed text, with the index's word for each that it lacks."""
        text, limit = self.clause.text, len(self.clause.text)
        repairs = [one for one in self.candidates if one.synonym.stands_in]
        for concept, synonym, _ in sorted(repairs, key=lambda one: (-one.concept.end, one.concept.start)):
            if concept.end <= limit:
                text, limit = text[: concept.start] + synonym.text + text[concept.end :], concept.start
        return text

    def sought(self, language: Language) -> str:
        """The corrected text, less what it says that it does not want."""
        return without_negated(self.corrected, language)

    @property
    def needs_guard(self) -> bool:
        """Whether the server might split or parse it in another way than relsim does."""
        return bool(self.place.part) or not _PLAIN_TEXT.fullmatch(self.clause.text)

    def added_queries(self) -> list[Query]:
        """One for each term that may add hits."""
        own = ((group, one) for group in self.groups for slot in group.slots for one in slot.alternatives)
        return list({repr(query): query for query in starmap(partial(added_query, boost=1), own)}.values())

    def without_orphans(self, kept: Sequence[Candidate]) -> list[Candidate]:
        """Those of the kept candidates that are no synonym of a spelling that was taken out."""
        before, after = (
            {
                (one.concept, form)
                for one in own
                if one.synonym.relation.is_spelling
                for form in one.synonym.forms
            }
            for own in (self.candidates, kept)
        )
        gone = before - after
        return [one for one in kept if (one.concept, one.meant) not in gone]


class TypedQuery(NamedTuple):
    """A parsed query on its way through the chain."""

    tree: Tree
    ranking: Ranking
    texts: Sequence[SearchText]
    schema: Schema
    max_clauses: int
    room: int = 0  # the clauses that may still be added
    counts: Counts = MappingProxyType({})  # that splitting the texts asked for
    added: tuple[Addition, ...] = ()
    notes: tuple[str, ...] = ()
    in_functions: int = 0  # clauses in the filters of score functions, which the server counts one by one

    def with_notes(self, *notes: str) -> "TypedQuery":
        """The query with these notes too."""
        return self._replace(notes=self.notes + notes) if notes else self

    @property
    def spent(self) -> int:
        """The clauses that it has so far."""
        return self.max_clauses - self.room

    def scope_of(self, text: SearchText) -> Scope:
        return scope_of(self.tree, text.place, [one.place for one in self.texts])

    def with_text(self, number: int, text: SearchText) -> "TypedQuery":
        return self._replace(texts=[*self.texts[:number], text, *self.texts[number + 1 :]])

    def boosts_of(self, text: SearchText, *, for_phrase: bool = False) -> dict[str, float]:
        """The boost of each field in which the text's added terms are searched."""
        resolved, field = self.schema.resolve(text.clause.fields), self.schema.field
        return {name: resolved[name] for name in text.fields if not for_phrase or field(name).has_positions}

    def with_rewards(self, number: int, rewards: Sequence[Query]) -> "TypedQuery":
        """The query with these rewards for the text of that number, if there is room for them."""
        cost = clause_count(list(rewards), self.schema)
        if self.has_min_score and not any(text.rewards for text in self.texts):
            cost += self.spent  # the query is then rendered twice
        if not rewards or cost > self.room:
            return self
        text = self.texts[number]
        return self.with_text(number, text._replace(rewards=[*text.rewards, *rewards]))._replace(
            room=self.room - cost
        )

    @property
    def has_min_score(self) -> bool:
        """Whether a reward could lift a document into the hits."""
        return any(text.place.has_min_score for text in self.texts)

    def render(self) -> Query:
        """The query or search body as JSON."""
        body = self._body(with_rewards=True)
        if any(text.filler for text in self.texts):
            top, loose = self.tree.root, self._body(with_rewards=True, with_fillers=True)
            return replaced(body, top, _strict_first(second_copy(node_at(body, top)), node_at(loose, top)))
        guarded = [text.place.path for text in self.texts if text.rewards and self.has_min_score]
        for root in self.tree.roots:
            if any(path[: len(root.path)] == root.path for path in guarded):
                # The hits are those that reach min_score without any reward.
                hits = _reaching(second_copy(node_at(self._body(with_rewards=False), root.path)), root)
                body = replaced(body, root.path, {"bool": {"must": node_at(body, root.path), "filter": hits}})
        return body

    def render_search(self) -> Query:
        """A search body that has the same hits as `render`, without its sorting, paging or aggregations.

        Of `hybrid` or a retriever it has the queries with search text, so it needs no pipeline or model.
        """
        return self._as_search(self.render())

    def _as_search(self, body: Query) -> Query:
        kept = ("query", "min_score", "post_filter", "runtime_mappings", "derived")
        search = {key: body[key] for key in kept if key in body} if self.tree.root else {"query": body}
        wrapped = [
            {
                "bool": {
                    "must": _reaching(second_copy(node_at(body, root.path)), root),
                    "filter": list(root.filters),
                }
            }
            for root in self.tree.roots
            if root.is_wrapped and any(text.place.path[: len(root.path)] == root.path for text in self.texts)
        ]
        return search | {"query": {"bool": {"should": wrapped}}} if wrapped else search

    def clauses_before_additions(self) -> int:
        """Those of the original, and of the copies and stand-ins that its expansion needs."""
        tree, places = self.tree, [text.place for text in self.texts]
        nodes = [tree.node(path) for path in {place.averaged_at for place in places} if path is not None]
        nodes += [tree.stand_ins[path] for path in {place.path for place in places if place.part}]
        nodes += [text.clause.original for text in self.texts if text.needs_guard and not text.place.part]
        return sum(clause_count(node, self.schema) for node in (tree.node(tree.root), *nodes))

    def _body(self, with_rewards: bool, with_fillers: bool = False) -> Query:
        nodes, added = {}, defaultdict[Path, list[Query]](list)
        for text in self.texts:
            node = clause = text.clause.original
            if text.fuzzy is not None:
                node = self.ranking.build(text.clause, text.groups, text.fuzzy)
                if text.place.part:
                    added[text.place.path] += text.added_queries()
                elif text.needs_guard:
                    node = _explained(node, clause, text.added_queries())
            if with_fillers and text.filler:
                node = {"bool": {"should": [node, text.filler]}}
            if with_rewards and text.rewards:
                node = {"bool": {"must": node, "should": list(text.rewards)}}
            if node is not clause:
                nodes[text.place] = {kind: body | text.clause.outermost for kind, body in node.items()}
        body = self.tree.with_parts(nodes)
        for path in {place.path for place in nodes if place.part}:
            original, stand_in = node_at(body, at := (*path, "dis_max", "queries"))
            body = replaced(body, (*at, 1), _explained(stand_in, original, added[path]))
        return self.tree.keeping_scores(body, nodes)


def _explained(expanded: Query, original: Query, added: list[Query]) -> Query:
    """However the server reads the expansion, each of its hits is the original's or holds an added term."""
    return {"bool": {"must": expanded, "filter": {"bool": {"should": [plain_copy(original), *added]}}}}


def _strict_first(strict: Query, loose: Query) -> Query:
    """Around the whole query, since a wrapper inside it may do anything to a score."""
    ahead = {"query": strict, "functions": [{"weight": _LEAD_OVER_FILLERS}], "boost_mode": "sum"}
    behind = {"query": loose, "functions": [{"weight": _LEAD_OVER_FILLERS - 1}], "boost_mode": "min"}
    return {"dis_max": {"queries": [{"function_score": ahead}, {"function_score": behind}]}}


def _reaching(query: Query, root: Root) -> Query:
    """The query's hits that reach the root's min_score."""
    return (
        query if root.min_score is None else {"function_score": {"query": query, "min_score": root.min_score}}
    )

"""The typed query that rewriters hand on, and the result that it is rendered to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ..backend.probes import Counts, Probe
from ..backend.steps import Steps
from ..dsl.clauses import Clause, Query
from ..dsl.schema import Schema
from ..dsl.tree import Place, Tree, replaced, second_copy
from ..ranking.rankings import Ranking
from ..ranking.slots import Group, Slot
from ..synonyms.thesaurus import Concept, Synonym


class Addition(NamedTuple):
    """A term that was added to a query, and the typed text that it was added for."""

    typed: str
    term: str
    score: float
    relation: str  # what `term` is to `typed`, or "pinned", "accepted", "spelling" or "feedback"
    fields: tuple[str, ...]


@dataclass(frozen=True)
class Expansion:
    """The query to run, with what was added to it."""

    query: Query
    added: list[Addition] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # why something was not expanded
    error: str | None = None  # why the index gave no answer, in which case `query` is the original


class Candidate(NamedTuple):
    """A term that may be added for a concept, if the index has it and there is room."""

    concept: Concept
    synonym: Synonym

    def covers(self, slot: Slot) -> bool:
        """Whether the slot is one of the concept's words."""
        return slot.start < self.concept.end and self.concept.start < slot.end


class SearchText(NamedTuple):
    """A clause that holds the user's search, with all that rewriters have made of it."""

    clause: Clause
    place: Place
    candidates: Sequence[Candidate] = ()  # best first
    content_words: Sequence[str] = ()  # the typed words that rewards are worked out from
    fields: Sequence[str] = ()  # those in which added terms are searched
    groups: Sequence[Group] = ()  # their slots hold the terms that may add hits
    fuzzy: Query | None = None  # the options of the typed words, once a slot has an alternative
    rewards: Sequence[Query] = ()  # these only order the hits


class TypedQuery(NamedTuple):
    """A parsed query on its way through the chain."""

    tree: Tree
    ranking: Ranking
    texts: Sequence[SearchText]
    schema: Schema
    room: int  # the clauses that may still be added
    added: tuple[Addition, ...] = ()
    notes: tuple[str, ...] = ()

    def with_notes(self, *notes: str) -> "TypedQuery":
        """The query with these notes too."""
        return self._replace(notes=self.notes + notes) if notes else self

    @property
    def has_min_score(self) -> bool:
        """Whether a reward could lift a document into the hits."""
        return any(text.place.has_min_score for text in self.texts)

    def render(self) -> Query:
        """The query or search body as JSON."""
        body = self._body(with_rewards=True)
        if not any(text.rewards for text in self.texts) or not self.has_min_score:
            return body
        # The hits are those that reach min_score without any reward.
        hits = self._body(with_rewards=False)
        hits = second_copy(hits.get("query", hits))
        if "min_score" in body:
            hits = {"function_score": {"query": hits, "min_score": body["min_score"]}}
        return replaced(body, self.tree.root, {"bool": {"must": body.get("query", body), "filter": hits}})

    def render_search(self) -> Query:
        """A search body that has the same hits as `render`, without its sorting, paging or aggregations."""
        body = self.render()
        if not self.tree.root:
            return {"query": body}
        return {
            key: body[key]
            for key in ("query", "min_score", "post_filter", "runtime_mappings", "derived")
            if key in body
        }

    def _body(self, with_rewards: bool) -> Query:
        nodes = {}
        for text in self.texts:
            node = clause = text.clause.original
            if text.fuzzy is not None:
                node = self.ranking.build(text.clause, text.groups, text.fuzzy)
            if with_rewards and text.rewards:
                node = {"bool": {"must": node, "should": list(text.rewards)}}
            if node is not clause:
                nodes[text.place] = {kind: body | text.clause.outermost for kind, body in node.items()}
        return self.tree.with_nodes(nodes)


class Rewriter(Protocol):
    """One link of the chain. Each method is called on all the rewriters, in order, before the next is."""

    def propose(self, query: TypedQuery) -> TypedQuery:
        """Notes what it might add, without the index. A text with no proposal is left alone."""

    def probes(self, query: TypedQuery) -> Iterable[Probe]:
        """The counts that it needs. Those of all the rewriters go to the server in one request."""

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        """Makes its changes, and may ask the index for more. `counts` is None without a client."""

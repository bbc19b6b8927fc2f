"""Parses a query into its text queries and their places, and writes a copy with some of them replaced."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from spacy_relsim import RelsimError

from .clauses import Clause, Path, Query, TextQuery, read_clause, read_text_query
from .scripts import script_obstacle

MAX_JSON_DEPTH = 150
_MAX_CLAUSE_DEPTH = 20  # Elasticsearch allows 30 levels of queries, and an expansion adds up to ten
_EXPANDED_IN = {"bool", "dis_max", "function_score", "nested"}
_CHILDREN = ("must", "should", "queries", "query", "positive", "organic")  # those that hold search text


class TooDeepError(RelsimError):
    """The query is nested deeper than any server accepts."""


class Branch(NamedTuple):
    """A child of a `bool`. Alternatives under `should` count as one child."""

    parent: Path
    child: Path
    is_required: bool


class Place(NamedTuple):
    """Where a query stands in a search body."""

    path: Path = ()
    depth: int = 0
    obstacle: str | None = None  # why nothing here may be expanded
    branches: tuple[Branch, ...] = ()
    nested_path: str | None = None
    averaged_at: Path | None = None  # the outermost `nested` whose score a weaker child would lower
    shares_nested: bool = False  # with other queries, which may hide some of the children
    has_min_score: bool = False


class Leaf(NamedTuple):
    """A text query that counts towards the score, and so may be the user's search."""

    place: Place
    query: TextQuery
    clause: Clause | None  # None if it cannot be expanded


@dataclass(frozen=True)
class Tree:
    """A query or a whole search body, parsed."""

    body: Query
    root: Path  # of the query in `body`
    leaves: list[Leaf]

    @classmethod
    def parse(cls, body: Query) -> "Tree":
        """`body` is plain JSON, and is never changed."""
        root = ("query",) if "query" in body else ()
        place = Place(root, has_min_score="min_score" in body)
        return cls(body, root, list(_leaves(body.get("query", body), place)))

    @property
    def notes(self) -> list[str]:
        """Why text queries are left alone."""
        return [
            f"The {query.kind} query was left alone: {place.obstacle}."
            for place, query, _ in self.leaves
            if place.obstacle
        ]

    def node(self, path: Path) -> Any:
        """The part of the body at `path`."""
        node: Any = self.body
        for key in path:
            node = node[key]
        return node

    def with_nodes(self, nodes: Mapping[Place, Query]) -> Query:
        """The body with these queries in their places. No hit scores less for a `nested` child gained."""
        body = self.body
        for place, node in nodes.items():
            body = replaced(body, place.path, node)
        for path in {place.averaged_at for place in nodes if place.averaged_at is not None}:
            both = [second_copy(self.node(path)), Tree(body, self.root, []).node(path)]
            body = replaced(body, path, {"dis_max": {"queries": both}})
        return body


def _leaves(node: Any, place: Place) -> Iterator[Leaf]:
    if not isinstance(node, dict) or len(node) != 1:
        return
    ((kind, body),) = node.items()
    if query := read_text_query(kind, body):
        may_expand = not place.obstacle and place.depth <= _MAX_CLAUSE_DEPTH
        yield Leaf(place, query, read_clause(query, place.nested_path) if may_expand else None)
    elif isinstance(body, dict):
        inside = _inside(place, kind, body)
        for key in _CHILDREN:
            children = body.get(key)
            for number, child in enumerate(children if isinstance(children, list) else [children]):
                step = (kind, key, number) if isinstance(children, list) else (kind, key)
                branches = (_branch(place.path, body, key, number),) if kind == "bool" else ()
                if child:
                    own = inside._replace(path=place.path + step, branches=place.branches + branches)
                    yield from _leaves(child, own)


def _inside(place: Place, kind: str, body: Query) -> Place:
    has_min_score = place.has_min_score or "min_score" in body
    obstacle = script_obstacle(kind, body, has_min_score) if kind in _EXPANDED_IN else f"it is inside {kind}"
    place = place._replace(
        depth=place.depth + 1,
        obstacle=place.obstacle or obstacle,
        shares_nested=place.nested_path is not None,
        has_min_score=has_min_score,
    )
    if kind != "nested":
        return place
    is_averaged = place.averaged_at is None and body.get("score_mode") not in ("max", "sum", "none")
    return place._replace(
        nested_path=str(body.get("path")), averaged_at=place.path if is_averaged else place.averaged_at
    )


def _branch(parent: Path, body: Query, key: str, number: int) -> Branch:
    least = str(body.get("minimum_should_match", 0))
    if key == "must" or least not in ("0", "1"):
        return Branch(parent, (key, number), is_required=True)
    return Branch(parent, (key,), is_required=least == "1")


def replaced(node: Any, path: Path, new: Query) -> Any:
    """`node` with `new` at `path`. Only the containers on the way are copied."""
    if not path:
        return new
    copy = node.copy()
    copy[path[0]] = replaced(node[path[0]], path[1:], new)
    return copy


def second_copy(node: Any) -> Any:
    """A copy that can stand beside the query, which the server refuses if both ask for inner hits."""
    if isinstance(node, list):
        return [second_copy(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: second_copy(item) for key, item in node.items() if key != "inner_hits" or "query" not in node
    }


def plain_copy(value: Any, depth: int = 0) -> Any:
    """A copy in dicts and lists, with `elasticsearch.dsl` objects written out. Raises `TooDeepError`."""
    if isinstance(value, str):
        return value
    if depth > MAX_JSON_DEPTH:
        raise TooDeepError(f"The query is nested over {MAX_JSON_DEPTH} levels deep. Flatten it.")
    if isinstance(value, dict | Mapping):
        return {key: plain_copy(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_copy(item, depth + 1) for item in value]
    try:
        return plain_copy(value.to_dict(), depth + 1) if hasattr(value, "to_dict") else value
    except RecursionError:
        raise TooDeepError("The query is nested too deep for its own library. Flatten it.") from None

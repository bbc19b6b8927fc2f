"""Parses a query into its text queries and their places, and writes a copy with some of them replaced."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy_relsim import RelsimError

from .clauses import Clause, Path, Query, TextQuery, read_text_query
from .parts import parts_of
from .roots import Root, roots_of
from .scripts import reads_score

MAX_JSON_DEPTH = 150
MAX_TEXT_CHARS = 10_000  # of all a query's clauses together
_MAX_CLAUSE_DEPTH = 20  # Elasticsearch allows 30 levels of queries, and an expansion adds up to ten
_EXPANDED_IN = {"bool", "dis_max", "function_score", "nested", "boosting", "script_score", "pinned"}
_EXPANDED_IN |= {"rule", "rule_query"}
_CHILDREN = ("must", "should", "queries", "query", "positive", "organic")  # those that hold search text
_OTHER_TEXT_KINDS = {"intervals", "more_like_this", "span_near", "span_term", "prefix", "wildcard", "fuzzy"}
_OTHER_TEXT_KINDS |= {"sparse_vector", "text_expansion", "neural_sparse", "query_vector_builder", "wrapper"}
_WITHOUT_QUERIES = {"term", "terms", "range", "ids", "script", "query_vector", "vector", "inner_hits"}
_SEARCHING = ("query", "retriever", "knn", "rescore", "post_filter")  # the keys of a body that hold queries
_STRING_MARKS = re.compile(r'[()+|"]')


class TooDeepError(RelsimError):
    """The query is nested deeper than any server accepts."""


class Place(NamedTuple):
    """Where a query stands in a search body."""

    path: Path = ()
    depth: int = 0
    obstacle: str | None = None  # why nothing here may be expanded
    nested_path: str | None = None
    averaged_at: Path | None = None  # the outermost `nested` whose score a weaker child would lower
    shares_nested: bool = False  # with other queries, which may hide some of the children
    has_min_score: bool = False
    is_scripted: bool = False  # under a script that reads its score
    part: Path = ()  # of a clause in the stand-in of the query at `path`


class Leaf(NamedTuple):
    """A text query that counts towards the score, and so may be the search. One for each clause."""

    place: Place
    query: TextQuery
    clause: Clause | None  # None if it cannot be expanded


@dataclass(frozen=True)
class Tree:
    """A query or a whole search body, parsed."""

    body: Query
    root: Path  # of the query or retriever in `body`
    roots: list[Root]
    stop_words: frozenset[str]  # that an analyzer may drop
    leaves: list[Leaf] = field(default_factory=list)
    stand_ins: dict[Path, Query] = field(default_factory=dict)  # for the queries that have several parts
    notes: list[str] = field(default_factory=list)  # on the text that is left alone

    @classmethod
    def parse(cls, body: Query, stop_words: frozenset[str]) -> "Tree":
        """`body` is plain JSON, and is never changed."""
        start = next(((key,) for key in ("query", "retriever") if key in body), ())
        tree = cls(body, start, roots_of(body), stop_words)
        if sum(map(len, _texts_in(body))) > MAX_TEXT_CHARS:  # before any of it is parsed
            tree.notes.append(f"The query has over {MAX_TEXT_CHARS:,} characters of text.")
            return tree
        for root in tree.roots:
            place = Place(root.path, obstacle=root.obstacle, has_min_score=root.min_score is not None)
            tree._read(tree.node(root.path), place)
        seen = {leaf.place.path for leaf in tree.leaves}
        searching = {key: body[key] for key in _SEARCHING if key in body} or body
        tree.notes.extend(dict.fromkeys(_unread_notes(searching, (), seen)))
        return tree

    def node(self, path: Path) -> Any:
        """The part of the body at `path`."""
        return node_at(self.body, path)

    def with_parts(self, nodes: Mapping[Place, Query]) -> Query:
        """The body with these queries in their places."""
        body = self.body
        for path in {place.path for place in nodes if place.part}:
            body = replaced(body, path, self.stand_ins[path])
        for place, node in nodes.items():
            body = replaced(body, place.path + place.part, node)
        return body

    def keeping_scores(self, body: Query, changed: Iterable[Place]) -> Query:
        """The changed body, such that no hit scores less for a `nested` child gained."""
        for path in {place.averaged_at for place in changed if place.averaged_at is not None}:
            both = [second_copy(self.node(path)), node_at(body, path)]
            body = replaced(body, path, {"dis_max": {"queries": both}})
        return body

    def _read(self, node: Any, place: Place) -> None:
        if not isinstance(node, dict) or len(node) != 1:
            return
        ((kind, body),) = node.items()
        if query := read_text_query(kind, body):
            self._read_text(query, place)
        elif isinstance(body, dict):
            inside = _inside(place, kind, body)
            for key in _CHILDREN:
                children = body.get(key)
                for number, child in enumerate(children if isinstance(children, list) else [children]):
                    step = (kind, key, number) if isinstance(children, list) else (kind, key)
                    if child:
                        self._read(child, inside._replace(path=place.path + step))

    def _read_text(self, query: TextQuery, place: Place) -> None:
        clauses, stand_in, note = parts_of(query, place.nested_path, self.stop_words)
        levels = sum(key in ("bool", "dis_max") for key in max(clauses, key=len, default=()))
        is_too_deep = place.depth + levels > _MAX_CLAUSE_DEPTH
        if obstacle := place.obstacle or (is_too_deep and "it is nested too deep"):
            clauses, note = {}, f"The {query.kind} query was left alone: {obstacle}."
        if note and note not in self.notes and query.text.strip():
            self.notes.append(note)
        if stand_in and clauses:
            self.stand_ins[place.path] = stand_in
            query = query._replace(text=_STRING_MARKS.sub(" ", query.text))
        own = [Leaf(place._replace(part=part), query, clause) for part, clause in clauses.items()]
        self.leaves.extend(own or [Leaf(place, query, None)])


def _texts_in(node: Any) -> Iterator[str]:
    """Those of the text queries that score. Even an empty one takes work, so each has a space added."""
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(key, str) and (query := read_text_query(key, child)):
            yield f"{query.text} "
        elif (
            isinstance(child, dict | list)
            and key not in _WITHOUT_QUERIES
            and key not in ("filter", "must_not")
        ):
            yield from _texts_in(child)


def _unread_notes(node: Any, path: Path, seen: set[Path]) -> Iterator[str]:
    """For the text that stands where no search text is looked for."""
    if path in seen:
        return
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if not isinstance(child, dict | list) or key in _WITHOUT_QUERIES:
            continue
        if isinstance(key, str) and read_text_query(key, child):
            where = next((step for step in reversed(path) if isinstance(step, str)), "the body")
            yield f"The {key} query was left alone: nothing under {where} is expanded."
        elif key in _OTHER_TEXT_KINDS:
            yield f"The {key} query was left alone: relsim does not expand its kind."
        else:
            if isinstance(child, dict) and any(
                isinstance(child.get(k), str) for k in ("query", "inference_text")
            ):
                yield f"The text that {key} itself holds was left alone."
            yield from _unread_notes(child, (*path, key), seen)


def node_at(node: Any, path: Path) -> Any:
    """The part of `node` at `path`."""
    for key in path:
        node = node[key]
    return node


def _inside(place: Place, kind: str, body: Query) -> Place:
    has_min_score = place.has_min_score or "min_score" in body
    is_scripted = place.is_scripted or reads_score(kind, body)
    obstacle = None if kind in _EXPANDED_IN else f"it is inside {kind}"
    if is_scripted and has_min_score:
        obstacle = obstacle or "a script may read its _score, so that min_score could lose hits"
    place = place._replace(
        depth=place.depth + 1,
        obstacle=place.obstacle or obstacle,
        shares_nested=place.nested_path is not None,
        has_min_score=has_min_score,
        is_scripted=is_scripted,
    )
    if kind != "nested":
        return place
    is_averaged = place.averaged_at is None and body.get("score_mode") not in ("max", "sum", "none")
    return place._replace(
        nested_path=str(body.get("path")), averaged_at=place.path if is_averaged else place.averaged_at
    )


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

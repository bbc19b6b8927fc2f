"""Finds the queries of a search body that the server runs each by itself: in `hybrid`, or in retrievers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .clauses import Path, Query, listed_queries

_FUSED = "its scores are fused or reranked before min_score applies, so that hits could be lost"
_COMPOUND_RETRIEVERS = {"rrf", "linear", "text_similarity_reranker", "rule", "rescorer", "pinned"}


class Root(NamedTuple):
    """A query that stands in no other."""

    path: Path
    min_score: Any = None
    filters: tuple[Query, ...] = ()  # which `hybrid` or retrievers add to it
    is_wrapped: bool = False  # in `hybrid` or a retriever
    obstacle: str | None = None  # why it may not be expanded


def roots_of(body: Query) -> list[Root]:
    """The roots of a query or search body."""
    min_score, roots = body.get("min_score"), list[Root]()
    if "query" in body:
        roots += _in_query(body["query"], Root(("query",), min_score))
    if "retriever" in body:
        outer = Root(("retriever",), is_wrapped=True, obstacle=None if min_score is None else _FUSED)
        roots += _in_retriever(body["retriever"], outer)
    if body.get("terminate_after"):
        roots = [
            root._replace(obstacle="under terminate_after, an added hit could push another out")
            for root in roots
        ]
    return roots if "query" in body or "retriever" in body else list(_in_query(body, Root(())))


def _in_query(node: Any, root: Root) -> Iterator[Root]:
    hybrid = node.get("hybrid") if isinstance(node, dict) else None
    if not isinstance(hybrid, dict) or not isinstance(hybrid.get("queries"), list):
        yield root
        return
    obstacle = None if root.min_score is None else _FUSED
    for number in range(len(hybrid["queries"])):
        yield Root((*root.path, "hybrid", "queries", number), None, _filters(hybrid), True, obstacle)


def _in_retriever(node: Any, outer: Root) -> Iterator[Root]:
    if not isinstance(node, dict):
        return
    for kind, body in node.items():
        if not isinstance(body, dict):
            continue
        root = outer._replace(path=(*outer.path, kind), filters=outer.filters + _filters(body))
        if kind == "standard" and "query" in body:
            yield root._replace(path=(*root.path, "query"), min_score=body.get("min_score"))
        elif kind == "retriever":  # an entry of `linear` or `rrf`, beside its weight
            yield from _in_retriever(body, outer._replace(path=root.path))
        elif kind in _COMPOUND_RETRIEVERS:
            root = root._replace(obstacle=_FUSED) if "min_score" in body else root
            yield from _in_retriever({"retriever": body.get("retriever")}, root)
            children = body.get("retrievers")
            for number, child in enumerate(children if isinstance(children, list) else ()):
                yield from _in_retriever(child, root._replace(path=(*root.path, "retrievers", number)))


def _filters(body: Query) -> tuple[Query, ...]:
    return tuple(listed_queries(body.get("filter")))

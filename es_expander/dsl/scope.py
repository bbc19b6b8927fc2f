"""The documents that a search text may see: those that pass all of the query but its search texts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .clauses import Query, in_nested, listed_queries
from .tree import Place, Tree, node_at, replaced, second_copy

_ANYTHING: Query = {"match_all": {}}
_DEFINITIONS = ("runtime_mappings", "derived")  # of fields that a filter may name


class Scope(NamedTuple):
    levels: list[tuple[str | None, list[Query]]]  # the conditions on the document, and in each `nested`
    definitions: Query

    @property
    def has_conditions(self) -> bool:
        return any(conditions for _, conditions in self.levels)

    def search_for(self, query: Query) -> Query:
        """The body of a search for `query` in the place of the text."""
        for path, conditions in reversed(self.levels):
            query = in_nested(path, {"bool": {"must": query, "filter": conditions}})
        return {"query": query, **self.definitions}


def scope_of(tree: Tree, place: Place, searched: Iterable[Place]) -> Scope:
    """`searched` are the places of all the search texts. Any other clause that is required is a condition."""
    if place.path == tree.root and not place.part and "post_filter" not in tree.body:
        return Scope([], {})
    body = tree.with_parts(dict.fromkeys(searched, _ANYTHING))
    root = next(root for root in tree.roots if place.path[: len(root.path)] == root.path)
    outer = [*root.filters, *listed_queries(body.get("post_filter") if tree.root else None)]
    levels: list[tuple[str | None, list[Query]]] = [(None, outer)]
    path = place.path + place.part
    for depth in range(len(root.path), len(path)):
        if path[depth] == "nested":
            levels.append((node_at(body, path[: depth + 1])["path"], []))
        elif path[depth] == "bool":
            child = path[depth + 1 : depth + (3 if isinstance(node_at(body, path[: depth + 2]), list) else 2)]
            levels[-1][1].extend(_conditions(replaced(node_at(body, path[: depth + 1]), child, _ANYTHING)))
    levels = [(nested, second_copy(conditions)) for nested, conditions in levels]
    return Scope(levels, {key: body[key] for key in _DEFINITIONS if tree.root and key in body})


def _conditions(clauses: Query) -> list[Query]:
    """What a `bool` asks of every hit."""
    required = [*listed_queries(clauses.get("must")), *listed_queries(clauses.get("filter"))]
    conditions = [one for one in required if not _is_open(one)]
    if barred := listed_queries(clauses.get("must_not")):
        conditions.append({"bool": {"must_not": barred}})
    should, least = (
        listed_queries(clauses.get("should")),
        clauses.get("minimum_should_match", int(not required)),
    )
    open_ones = sum(map(_is_open, should))
    if open_ones < len(should) and not (str(least).isdecimal() and int(least) <= open_ones):
        conditions.append({"bool": {"should": should, "minimum_should_match": least}})
    return conditions


def _is_open(query: Any) -> bool:
    """Whether it is sure to match every document."""
    match query:
        case {"bool": dict() as clauses}:
            return not _conditions(clauses)
        case {"dis_max": {"queries": list() as queries}}:
            return any(map(_is_open, queries))
    return isinstance(query, dict) and "match_all" in query

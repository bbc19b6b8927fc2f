"""What a change of a query does to its hits, without any judgements."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..dsl.clauses import Query
from ..rewriters.query import Addition, Expansion

FIRST_PAGE = 10
_NOTICED_SHARE = 0.1  # of the hits, which then show under any sorting

Search = Callable[[list[Query]], list[dict[str, Any]]]  # the `hits` and `total` of each body


class Change(NamedTuple):
    """From an old expansion to a new one."""

    hits_before: int
    hits_after: int
    lost: int
    gained: int
    new_on_first_page: int
    is_reordered: bool  # on the first page
    dropped: list[Addition]
    added: list[Addition]


def change_between(search: Search, old: Expansion, new: Expansion) -> Change | None:
    """None if the hits and the first page are the same."""
    if old.query == new.query:
        return None
    bodies = [
        _page(old.query),
        _page(new.query),
        _page({"bool": {"filter": old.query, "must_not": new.query}}, 0),
    ]
    found = search(bodies)
    (before, after, lost), (first, second, _) = map(_total, found), map(_keys, found)
    if first == second and not lost and before == after:
        return None
    return Change(
        before,
        after,
        lost,
        after - before + lost,
        len({*second} - {*first}),
        first != second,
        _only_in(old, new),
        _only_in(new, old),
    )


def changing_terms(
    search: Search, holding: Callable[[str], Query], plain: Query, expansion: Expansion
) -> set[str]:
    """The added terms that bring a hit to the first page, or many hits. `holding` finds a term."""
    if not (terms := list(dict.fromkeys(one.term for one in expansion.added if one.relation.adds_hits))):
        return set()
    named = [{"constant_score": {"filter": holding(term), "boost": 0, "_name": term}} for term in terms]
    brought = ({"bool": {"filter": [expansion.query, holding(term)], "must_not": plain}} for term in terms)
    bodies = [_page(plain), _page({"bool": {"must": expansion.query, "should": named}})]
    before, after, *counts = search([*bodies, *(_page(query, 0) for query in brought)])
    risen = (hit for hit, key in zip(after["hits"], _keys(after), strict=True) if key not in _keys(before))
    many = (
        term for term, own in zip(terms, counts, strict=True) if _total(own) > _NOTICED_SHARE * _total(after)
    )
    return {*many, *(term for hit in risen for term in hit.get("matched_queries", ()))}


def _only_in(one: Expansion, other: Expansion) -> list[Addition]:
    """Those that may add hits come first."""
    shared = {(own.typed, own.term, own.relation.adds_hits) for own in other.added}
    own = [own for own in one.added if (own.typed, own.term, own.relation.adds_hits) not in shared]
    return sorted(own, key=lambda addition: not addition.relation.adds_hits)


def _page(query: Query, size: int = FIRST_PAGE) -> Query:
    return {"query": query, "size": size, "_source": False, "track_total_hits": True}


def _total(found: dict[str, Any]) -> int:
    return found["total"]["value"]


def _keys(found: dict[str, Any]) -> list[tuple[str, str]]:
    return [(hit["_index"], hit["_id"]) for hit in found["hits"]]

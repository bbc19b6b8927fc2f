"""Writes slots, and the terms in them, as queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ..dsl.clauses import Clause, Query, boosted_name
from .slots import Alternative, Group, Slot


def typed_query(group: Group, slot: Slot, fuzzy: Query) -> Query:
    """Finds the slot's typed word as the original clause does."""
    options = dict(fuzzy)
    if group.clause.needs_all:
        options["operator"] = "and"
        if slot.may_be_dropped and not slot.alternatives:
            options["zero_terms_query"] = "all"
    return _match(group, group.fields, slot.text, options)


def added_query(group: Group, alternative: Alternative, boost: float) -> Query:
    """Finds an added term, as a phrase if it has several words."""
    options: Query = {} if boost == 1 else {"boost": boost}
    if alternative.field is None:
        return _match(group, group.open_fields, alternative.text, {"operator": "and", **options})
    if alternative.slop:
        options["slop"] = alternative.slop
    return {"match_phrase": {alternative.field: _options(group, alternative.text, options)}}


def alternatives(slot: Slot, query_of: Callable[[Alternative], Query]) -> Iterator[Query]:
    """One for each term that fills the slot, and one for all those that hold a part of its compound."""
    yield from (query_of(one) for one in slot.alternatives if not one.parts)
    if own := [one for one in slot.alternatives if one.parts]:
        each = [[query_of(one) for one in own if one.parts[at]] for at in range(len(own[0].parts))]
        if all(each) or own[0].is_one_enough:
            yield {
                "bool": {"should" if own[0].is_one_enough else "must": list(map(best_of, filter(None, each)))}
            }


def joined(clause: Clause, slots: list[Query], boost: float) -> Query:
    """Requires as many of the slots as the clause does of its tokens."""
    body: Query = {"must" if clause.needs_all else "should": slots}
    if clause.counts_tokens and len(slots) > 1:  # `match` ignores it for one token, and `bool` does not
        body["minimum_should_match"] = clause.minimum_should_match
    return {"bool": body if boost == 1 else {**body, "boost": boost}}


def best_of(queries: list[Query], tie_breaker: float = 0) -> Query:
    """Scores as the best of the queries, plus `tie_breaker` times the others."""
    if len(queries) == 1:
        return queries[0]
    return {"dis_max": {"queries": queries, **({"tie_breaker": tie_breaker} if tie_breaker else {})}}


def any_of(queries: list[Query]) -> Query:
    """Matches where one of the queries does."""
    return queries[0] if len(queries) == 1 else {"bool": {"should": queries}}


def in_fields(clause: Clause, boosts: Mapping[str, float], text: str, **options: Any) -> Query:
    """Finds the text in the best of these fields, with the clause's analyzer."""
    analyzer = {"analyzer": clause.analyzer} if clause.analyzer else {}
    fields = [boosted_name(name, boost) for name, boost in boosts.items()]
    return {"multi_match": {"query": text, "fields": fields, **analyzer, **options}}


def constant(query: Query, score: float) -> Query:
    """Gives every hit of the query this score."""
    return {"constant_score": {"filter": query, "boost": score}}


def is_per_field(clause: Clause) -> bool:
    """Whether each of the clause's fields is a group of its own."""
    return clause.type in ("best_fields", "most_fields")


def _match(group: Group, fields: Iterable[str], text: str, options: Query) -> Query:
    clause, options = group.clause, _options(group, text, options)
    if is_per_field(clause):
        return {"match": {next(iter(fields)): options}}
    options["fields"] = [boosted_name(name, group.boosts[name]) for name in fields]
    # OpenSearch's combined_fields has no zero_terms_query.
    if clause.type == "combined_fields" and "zero_terms_query" not in options:
        return {"combined_fields": options}
    if clause.tie_breaker is not None:
        options["tie_breaker"] = clause.tie_breaker
    return {"multi_match": {**options, "type": "cross_fields"}}


def _options(group: Group, text: str, options: Query) -> Query:
    options = {"query": text, **options}
    if group.clause.analyzer:
        options["analyzer"] = group.clause.analyzer
    return options

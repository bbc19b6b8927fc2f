"""The two shapes of an expanded clause. Each holds the original, so no hit can be lost."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dsl.clauses import Clause, Query, boosted_name
from .boosts import Alternative
from .slots import Group, Slot


@dataclass(frozen=True, slots=True)
class FilledGroup:
    group: Group
    slots: list[Slot]
    alternatives: list[list[Alternative]]  # of each slot


def blend(clause: Clause, groups: Sequence[FilledGroup], fuzzy: Query) -> Query:
    """BM25, where each slot scores as its best word and the clause as the better of itself and its slots."""
    parts = []
    for filled in groups:
        group = filled.group
        slots = [
            _best_of([_typed(group, slot, added, fuzzy), *(_added(group, one, one.boost) for one in added)])
            for slot, added in zip(filled.slots, filled.alternatives, strict=True)
        ]
        boost = next(iter(group.boosts.values())) if _is_one_field(group) else 1
        parts.append(_joined(clause, slots, boost))
    tie_breaker = clause.tie_breaker
    if tie_breaker is None:
        tie_breaker = int(clause.type == "most_fields")
    return {"dis_max": {"queries": [clause.original, _best_of(parts, tie_breaker)], **clause.outermost}}


def exact_first(clause: Clause, groups: Sequence[FilledGroup], fuzzy: Query) -> Query:
    """A slot is worth at most 1, and matching the original as much as all the slots, so originals lead."""
    top_boost = max(boost for filled in groups for boost in filled.group.boosts.values()) or 1
    parts = []
    for filled in groups:
        group = filled.group
        slots = [
            _best_of(
                [
                    _constant(_typed(group, slot, added, fuzzy), 1),
                    *(_constant(_added(group, one, 1), one.boost) for one in added),
                ]
            )
            for slot, added in zip(filled.slots, filled.alternatives, strict=True)
        ]
        parts.append(_joined(clause, slots, max(group.boosts.values()) / top_boost))
    head_start = _constant(clause.original, max(len(filled.slots) for filled in groups))
    return {"bool": {"should": [clause.original, head_start, _best_of(parts)], **clause.outermost}}


def _typed(group: Group, slot: Slot, added: Sequence[Alternative], fuzzy: Query) -> Query:
    options = dict(fuzzy)
    if group.clause.needs_all:
        options["operator"] = "and"
        if slot.may_be_dropped and not added:
            options["zero_terms_query"] = "all"
            if group.clause.type == "combined_fields":  # OpenSearch's lacks that option
                fields = list(group.fields)
                return {
                    "multi_match": {"query": slot.text, "type": "cross_fields", "fields": fields, **options}
                }
    return _match(group, slot.text, options)


def _added(group: Group, alternative: Alternative, boost: float) -> Query:
    options: Query = {} if boost == 1 else {"boost": boost}
    if alternative.field is None:
        return _match(group, alternative.text, {"operator": "and", **options})
    return {"match_phrase": {alternative.field: _options(group, alternative.text, options)}}


def _match(group: Group, text: str, options: Query) -> Query:
    clause, options = group.clause, _options(group, text, options)
    if _is_one_field(group):
        return {"match": {next(iter(group.fields)): options}}
    options["fields"] = [boosted_name(name, boost) for name, boost in group.boosts.items()]
    if clause.type == "combined_fields":
        return {"combined_fields": options}
    if clause.tie_breaker is not None:
        options["tie_breaker"] = clause.tie_breaker
    return {"multi_match": {**options, "type": "cross_fields"}}


def _is_one_field(group: Group) -> bool:
    return group.clause.type in ("best_fields", "most_fields")


def _options(group: Group, text: str, options: Query) -> Query:
    analyzer = group.clause.analyzer
    return {"query": text, **options, **({"analyzer": analyzer} if analyzer else {})}


def _joined(clause: Clause, slots: list[Query], boost: float) -> Query:
    body: Query = {"must" if clause.needs_all else "should": slots}
    if clause.counts_tokens and len(slots) > 1:  # `match` ignores it for one token, and `bool` does not
        body["minimum_should_match"] = clause.minimum_should_match
    return {"bool": body if boost == 1 else {**body, "boost": boost}}


def _best_of(queries: list[Query], tie_breaker: float = 0) -> Query:
    if len(queries) == 1:
        return queries[0]
    return {"dis_max": {"queries": queries, **({"tie_breaker": tie_breaker} if tie_breaker else {})}}


def _constant(query: Query, score: float) -> Query:
    return {"constant_score": {"filter": query, "boost": score}}

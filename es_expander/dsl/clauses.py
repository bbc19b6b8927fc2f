"""Finds the clauses of a query that can be expanded, and reads their options."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Query = dict[str, Any]

DEFAULT_MAX_EXPANSIONS = 50  # the terms that the server makes of one fuzzy word
_MAX_DEPTH = 23  # the server allows 30 levels, and an expansion adds up to seven
_CHILDREN = {
    "bool": ("must", "should"),
    "dis_max": ("queries",),
    "function_score": ("query",),
    "nested": ("query",),
}
_FUZZY = {"fuzziness", "prefix_length", "max_expansions", "fuzzy_transpositions", "fuzzy_rewrite"}
_OUTERMOST = ("boost", "_name")
_COMMON = {
    *_OUTERMOST,
    "query",
    "operator",
    "minimum_should_match",
    "zero_terms_query",
    "auto_generate_synonyms_phrase_query",
}
_OPTIONS = {
    "match": {*_COMMON, *_FUZZY, "analyzer", "lenient"},
    "multi_match": {*_COMMON, *_FUZZY, "analyzer", "lenient", "fields", "type", "tie_breaker", "slop"},
    "combined_fields": {*_COMMON, "fields"},
}
_BOOSTED_FIELD = re.compile(r"([^^]+)(?:\^(\d*\.?\d+))?")
_TOKEN = re.compile(r"[^\W_\u2e80-\U0010ffff]+|[\u2e80-\U0010ffff]")  # an ideograph is a token of its own


@dataclass(frozen=True, slots=True)
class Clause:
    node: Query  # where it stands in the query
    original: Query  # without `outermost`
    outermost: Query
    text: str
    type: str  # best_fields, most_fields, cross_fields or combined_fields
    fields: dict[str, float]  # names or patterns, and their boosts
    needs_all: bool
    minimum_should_match: int | str | None
    fuzzy: Query
    analyzer: str | None
    tie_breaker: float | None
    nested_path: str | None

    @property
    def counts_tokens(self) -> bool:
        """Only then does it matter just how the analyzer splits the text."""
        return self.minimum_should_match is not None


def plain_copy(value: Any) -> Any:
    """A copy in dicts and lists, with `elasticsearch.dsl` objects written out."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict | Mapping):
        return {key: plain_copy(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_copy(item) for item in value]
    return plain_copy(value.to_dict()) if hasattr(value, "to_dict") else value


def find_clauses(node: Any, nested_path: str | None = None, depth: int = 0) -> Iterator[Clause]:
    if not isinstance(node, dict) or len(node) != 1 or depth > _MAX_DEPTH:
        return
    ((kind, body),) = node.items()
    if not isinstance(body, dict):
        return
    if kind in _OPTIONS and (clause := _read_clause(node, kind, body, nested_path)):
        yield clause
    for key in _CHILDREN.get(kind, ()):
        children = body.get(key)
        for child in children if isinstance(children, list) else [children]:
            yield from find_clauses(child, body.get("path") if kind == "nested" else nested_path, depth + 1)


def _read_clause(node: Query, kind: str, body: Query, nested_path: str | None) -> Clause | None:
    if kind == "match":
        if len(body) != 1:
            return None
        ((field, options),) = body.items()
        options = options if isinstance(options, dict) else {"query": options}
        fields = None if "*" in field else {field: 1.0}
    else:
        options, fields = body, _read_fields(body.get("fields"))
    clause_type = kind if kind == "combined_fields" else options.get("type", "best_fields")
    operator = str(options.get("operator", "or")).lower()
    if (
        not fields
        or not isinstance(options.get("query"), str)
        or not isinstance(options.get("analyzer", ""), str)
        or not options.keys() <= _OPTIONS[kind]
        or clause_type not in ("best_fields", "most_fields", "cross_fields", kind)
        or operator not in ("and", "or")
    ):
        return None
    inner = {key: value for key, value in options.items() if key not in _OUTERMOST}
    is_fuzzy = str(options.get("fuzziness", 0)) != "0"
    return Clause(
        node=node,
        original={kind: {field: inner} if kind == "match" else inner},
        outermost={key: options[key] for key in _OUTERMOST if key in options},
        text=options["query"],
        type=clause_type,
        fields=fields,
        needs_all=operator == "and",
        minimum_should_match=options.get("minimum_should_match"),
        fuzzy={key: value for key, value in options.items() if is_fuzzy and key in _FUZZY},
        analyzer=options.get("analyzer"),
        tie_breaker=options.get("tie_breaker"),
        nested_path=nested_path,
    )


def _read_fields(fields: Any) -> dict[str, float] | None:
    listed = fields if isinstance(fields, list) else [fields]
    matches = [_BOOSTED_FIELD.fullmatch(field) for field in listed if isinstance(field, str)]
    boosts = {match[1]: float(match[2] or 1) for match in matches if match}
    return boosts if len(boosts) == len(listed) else None


def boosted_name(field: str, boost: float) -> str:
    return field if boost == 1 else f"{field}^{boost:g}"


def token_count(text: str) -> int:
    return len(_TOKEN.findall(text))


def terms_per_token(options: Query) -> int:
    if str(options.get("fuzziness", 0)) == "0":
        return 1
    limit = str(options.get("max_expansions"))
    return int(limit) if limit.isdecimal() else DEFAULT_MAX_EXPANSIONS


def clause_count(node: Any, field_count: int) -> int:
    """About how many clauses the server makes of a query. `field_count` is what a pattern may stand for."""
    if isinstance(node, str):
        return token_count(node)
    if isinstance(node, list):
        return sum(clause_count(item, field_count) for item in node)
    if not isinstance(node, dict):
        return 0
    if isinstance(text := node.get("query"), str):
        fields = node.get("fields")
        width = sum(field_count if "*" in str(name) else 1 for name in fields) if type(fields) is list else 1
        return token_count(text) * width * terms_per_token(node)
    if "terms" in node or "ids" in node:
        return 1
    return max(1, sum(clause_count(item, field_count) for item in node.values()))

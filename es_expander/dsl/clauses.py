"""Reads one leaf of the DSL: the text that it searches for, and the options of a clause that can expand."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

Query = dict[str, Any]
Path = tuple[str | int, ...]  # the keys and list indices that lead to a node

FUZZY = {"fuzziness", "prefix_length", "max_expansions", "fuzzy_transpositions", "fuzzy_rewrite"}
OUTERMOST = ("boost", "_name")
_COMMON = {
    *OUTERMOST,
    "query",
    "operator",
    "minimum_should_match",
    "zero_terms_query",
    "auto_generate_synonyms_phrase_query",
}
_OPTIONS = {
    "match": {*_COMMON, *FUZZY, "analyzer", "lenient"},
    "multi_match": {*_COMMON, *FUZZY, "analyzer", "lenient", "fields", "type", "tie_breaker", "slop"},
    "combined_fields": {*_COMMON, "fields"},
}
_ON_ONE_FIELD = {"match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "neural"}
_ON_FIELDS = {"multi_match", "combined_fields", "query_string", "simple_query_string", "semantic"}
_WITH_DEFAULT_FIELDS = {"multi_match", "query_string", "simple_query_string"}
_BOOSTED_FIELD = re.compile(r"([^^]+)(?:\^(\d*\.?\d+))?")


class TextQuery(NamedTuple):
    """Any query that searches for text, whether or not it can be expanded."""

    kind: str
    text: str
    fields: dict[str, float] | None  # names or patterns, and their boosts; None for the index's default
    options: Query

    @property
    def has_default_fields(self) -> bool:
        """Whether it names none, and so searches those of the index's `default_field` setting."""
        return self.kind in _WITH_DEFAULT_FIELDS and not any(
            map(self.options.get, ("fields", "default_field"))
        )


@dataclass(frozen=True, slots=True)
class Clause:
    """A text query that can be expanded."""

    original: Query  # without `outermost`
    outermost: Query  # the options that must cover the whole expansion
    text: str
    type: str  # best_fields, most_fields, cross_fields or combined_fields
    fields: dict[str, float]
    needs_all: bool
    minimum_should_match: int | str | None
    fuzzy: Query
    analyzer: str | None
    tie_breaker: float | None
    nested_path: str | None
    has_default_fields: bool = False  # then `fields` is "*" until the index tells them

    @property
    def counts_tokens(self) -> bool:
        """Whether it matters just how the analyzer splits the text."""
        return self.minimum_should_match is not None


def read_text_query(kind: str, body: Any) -> TextQuery | None:
    """The query `{kind: body}`, or None if it searches for no text."""
    if not isinstance(body, dict):
        return None
    if kind in _ON_ONE_FIELD and len(body) == 1:
        ((field, options),) = body.items()
        options = options if isinstance(options, dict) else {"query": options}
        fields = None if "*" in field else {field: 1.0}
    elif kind in _ON_FIELDS:
        options, fields = body, read_boosts(body.get("fields", body.get("default_field")))
    else:
        return None
    text = options.get("query", options.get("query_text"))
    return TextQuery(kind, text, fields, options) if isinstance(text, str) else None


def read_clause(query: TextQuery, nested_path: str | None) -> Clause | None:
    """None for a kind of query, or an option, whose meaning an expansion might change."""
    kind, text, fields, options = query
    clause_type = kind if kind == "combined_fields" else options.get("type", "best_fields")
    operator = str(options.get("operator", "or")).lower()
    if (
        not (fields or query.has_default_fields)
        or not options.keys() <= _OPTIONS.get(kind, set())
        or not isinstance(options.get("analyzer", ""), str)
        or clause_type not in ("best_fields", "most_fields", "cross_fields", kind)
        or operator not in ("and", "or")
    ):
        return None
    original, outermost = written(query)
    is_fuzzy = str(options.get("fuzziness", 0)) != "0"
    return Clause(
        original=original,
        outermost=outermost,
        text=text,
        type=clause_type,
        fields=fields or {"*": 1.0},
        needs_all=operator == "and",
        minimum_should_match=options.get("minimum_should_match"),
        fuzzy={key: value for key, value in options.items() if is_fuzzy and key in FUZZY},
        analyzer=options.get("analyzer"),
        tie_breaker=options.get("tie_breaker"),
        nested_path=nested_path,
        has_default_fields=not fields,
    )


def written(query: TextQuery) -> tuple[Query, Query]:
    """The query as JSON, and apart from it the options that must cover its whole expansion."""
    kind, _, fields, options = query
    inner = {key: value for key, value in options.items() if key not in OUTERMOST}
    outermost = {key: options[key] for key in OUTERMOST if key in options}
    return {kind: {next(iter(fields)): inner} if fields and kind in _ON_ONE_FIELD else inner}, outermost


def read_boosts(fields: Any) -> dict[str, float] | None:
    """The boost of each name in a list like ["title^2", "body"], or None if it is no such list."""
    listed = fields if isinstance(fields, list) else [fields]
    matches = [_BOOSTED_FIELD.fullmatch(field) for field in listed if isinstance(field, str)]
    boosts = {match[1]: float(match[2] or 1) for match in matches if match}
    return boosts if len(boosts) == len(listed) else None


def boosted_name(field: str, boost: float) -> str:
    """The field as a `fields` list names it."""
    return field if boost == 1 else f"{field}^{boost:g}"


def in_nested(path: str | None, query: Query, **options: Any) -> Query:
    """The query as it must be written for a field under this nested path, if there is one."""
    return {"nested": {"path": path, "query": query, **options}} if path else query


def listed_queries(queries: Any) -> list[Query]:
    """The server takes one query wherever it takes a list of them."""
    return queries if isinstance(queries, list) else [queries] if queries else []

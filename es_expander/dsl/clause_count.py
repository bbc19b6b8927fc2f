"""Estimates how many Lucene clauses the server makes of a query, which it limits."""

import re
from typing import Any

from .clauses import Query, TextQuery, read_text_query
from .schema import Schema

_DEFAULT_MAX_EXPANSIONS = 50  # the terms that the server makes of one fuzzy word
_FIXED_COUNTS = {"terms": 1, "ids": 1, "fuzzy": _DEFAULT_MAX_EXPANSIONS}
_GRAMS_PER_CHARACTER = 2  # unless an index allows more, its n-grams have two lengths at most
_FIELDS_PER_UNKNOWN_PATTERN = 10
_TOKEN = re.compile(r"[^\W_\u2e80-\U0010ffff]+|[\u2e80-\U0010ffff]")  # an ideograph is a token of its own


def tokens_in(text: str) -> list[str]:
    """The tokens that a usual analyzer makes of the text."""
    return _TOKEN.findall(text)


def terms_per_token(options: Query) -> int:
    """How many terms a text query with these options searches for each of its words."""
    if str(options.get("fuzziness", 0)) == "0":
        return 1
    limit = str(options.get("max_expansions"))
    return int(limit) if limit.isdecimal() else _DEFAULT_MAX_EXPANSIONS


def clause_count(node: Any, schema: Schema) -> int:
    """The clauses of any part of a query, on an index with this schema."""
    if isinstance(node, str):
        return len(tokens_in(node))
    if isinstance(node, list):
        return sum(clause_count(item, schema) for item in node)
    if not isinstance(node, dict):
        return 0
    count = 0
    for kind, body in node.items():
        query = read_text_query(kind, body)
        count += (
            _text_count(query, schema) if query else _FIXED_COUNTS.get(kind) or clause_count(body, schema)
        )
    return max(1, count)


def _text_count(query: TextQuery, schema: Schema) -> int:
    patterns = query.fields or schema.default_fields or {"*": 1.0}
    words = max(1, len(tokens_in(query.text)))
    count = 0 if schema.is_complete else words * _FIELDS_PER_UNKNOWN_PATTERN * sum("*" in p for p in patterns)
    for name in schema.resolve(patterns):
        field = schema.field(name)
        # Of a subfield that nobody described, assume the worst.
        is_unknown = name not in schema.fields and field.is_text and name.rpartition(".")[0] in patterns
        if field.has_ngrams or is_unknown:
            count += _GRAMS_PER_CHARACTER * len(query.text)
        else:
            count += words if field.is_text else 1
    return count * terms_per_token(query.options)

"""Reads a query that came as JSON text."""

import json
from typing import NoReturn

from spacy_relsim import RelsimError

from .clauses import Query
from .tree import plain_copy

EXAMPLE = {"match": {"title": "red sofa"}}


def parse_query(text: str | bytes, source: str) -> Query:
    """`source` names the text in an error."""
    remedy = f"Write a query like {json.dumps(EXAMPLE)}."
    try:
        query = json.loads(text, parse_constant=_refuse)
        json.dumps(query, ensure_ascii=False).encode()  # half of a surrogate pair is no text
    except (ValueError, RecursionError) as error:
        raise RelsimError(f"{source} is not JSON ({error}). {remedy}") from None
    if not isinstance(query, dict):
        raise RelsimError(f"{source} is not a JSON object. {remedy}")
    if isinstance(query.get("query"), str):
        raise RelsimError(f"{source} has bare text as its 'query'. {remedy}")
    return plain_copy(query)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no number")

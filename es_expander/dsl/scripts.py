"""Tells whether a scoring script can bear the scores that an expansion changes."""

import re
from typing import Any

from .clauses import Query

_STRING = re.compile(r"'[^']*'|\"[^\"]*\"")
_SCORE = re.compile(r"\b_score\b")
_BRACKETS_WITHOUT_SCORE = re.compile(r"\((?:(?!\b_score\b)[^()])*\)")
_MAY_GO_NEGATIVE = re.compile(r"-|log(?:10)?\s*\(\s*_score\b(?!\s*\+\s*[1-9])")
_MAX_BRACKET_DEPTH = 10


def script_obstacle(kind: str, body: Query, has_min_score: bool) -> str | None:
    """Why the query inside `{kind: body}` must keep its scores, or None if it need not."""
    for source in _sources(kind, body):
        if source is not None and not _SCORE.search(source):
            continue
        if has_min_score:
            return "a script may read its _score, so that min_score could lose hits"
        if source is not None and _may_go_negative(source):
            return "a script could make a negative score of its _score, which fails the search"
    return None


def _sources(kind: str, body: Query) -> list[str | None]:
    """None stands for a stored script."""
    holders: list[Any] = [body] if kind == "script_score" else []
    if kind == "function_score":
        functions = body.get("functions")
        functions = [body, *functions] if isinstance(functions, list) else [body]
        holders = [function.get("script_score") for function in functions if isinstance(function, dict)]
    scripts = [holder.get("script") for holder in holders if isinstance(holder, dict)]
    sources = [s.get("source", s.get("inline")) if isinstance(s, dict) else s for s in scripts]
    return [source if isinstance(source, str) else None for source in sources]


def _may_go_negative(source: str) -> bool:
    source = _STRING.sub("", source)
    for _ in range(_MAX_BRACKET_DEPTH):
        source = _BRACKETS_WITHOUT_SCORE.sub(" ", source)
    return bool(_MAY_GO_NEGATIVE.search(source))

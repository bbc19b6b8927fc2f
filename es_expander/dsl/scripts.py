"""Finds scripts that read a score, which an expansion changes. What they do with it is never guessed."""

import re
from typing import Any

from .clauses import Query

_SCORE = re.compile(r"\b_score\b")


def reads_score(kind: str, body: Query) -> bool:
    """Whether `{kind: body}` has a script that does, or a stored one, which may."""
    holders: list[Any] = [body] if kind == "script_score" else []
    if kind == "function_score":
        functions = body.get("functions")
        functions = [body, *functions] if isinstance(functions, list) else [body]
        holders = [function.get("script_score") for function in functions if isinstance(function, dict)]
    scripts = [holder.get("script") for holder in holders if isinstance(holder, dict)]
    sources = [one.get("source", one.get("inline")) if isinstance(one, dict) else one for one in scripts]
    return any(not isinstance(source, str) or _SCORE.search(source) for source in sources)

"""What the wildcards, prefixes and fuzzy words of a text query could match, beside its plain words."""

import re
from fnmatch import fnmatchcase

from rapidfuzz.distance import OSA

from spacy_relsim.lang.words import words_of

from .clauses import TextQuery

_LOOSE_WORD = re.compile(r"([\w*?]+)(~?)")
_PATTERN_OR_RANGE = re.compile(r"(?<![:\w])(?:/.+/|[\[{].+[\]}])|(?<![:\w])[<>]")  # that names no field
_MAX_EDITS = 2


def may_match_loosely(query: TextQuery, term: str) -> bool:
    """If so, one word of a document could meet both that part and the word that `term` is added for."""
    text, words = query.text.lower(), words_of(term)
    if "prefix" in f"{query.kind} {query.options.get('type')}" and not text[-1:].isspace():
        return any(word.startswith(last) for word in words for last in words_of(text)[-1:])
    if not query.kind.endswith("query_string"):
        return False
    if query.kind == "query_string" and _PATTERN_OR_RANGE.search(text):
        return True
    return any(
        OSA.distance(word, typed) <= _MAX_EDITS if tilde else fnmatchcase(word, typed)
        for typed, tilde in _LOOSE_WORD.findall(text)
        if tilde or (typed.strip("*?") and {"*", "?"} & set(typed))
        for word in words
    )

"""Finds the clauses in a text query. One with syntax of its own is rewritten as a `bool` of its parts.

That stand-in finds no more than the query does until its clauses are expanded, and is searched beside it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .clauses import FUZZY, OUTERMOST, Clause, Path, Query, TextQuery, boosted_name, read_clause, written
from .schema import is_shingle_subfield
from .string_syntax import Boolean, Node, UnclearSyntaxError, Verbatim, Words, parse_classic, parse_simple

MAX_STRING_CHARS, MAX_FIELDS = 2000, 100
_SHARED = {
    "analyzer",
    "lenient",
    "minimum_should_match",
    "auto_generate_synonyms_phrase_query",
    "tie_breaker",
}
_STRING_OPTIONS = {
    *_SHARED,
    *OUTERMOST,
    *("query", "fields", "default_field", "default_operator", "flags", "type", "escape"),
    # These bear only on parts that stay as they were typed.
    *("allow_leading_wildcard", "analyze_wildcard", "enable_position_increments", "max_determinized_states"),
    *("fuzziness", "fuzzy_max_expansions", "fuzzy_prefix_length", "fuzzy_rewrite", "fuzzy_transpositions"),
    *("phrase_slop", "quote_analyzer", "quote_field_suffix", "rewrite", "time_zone"),
}
_PREFIX_OPTIONS = {*_SHARED, *OUTERMOST, *FUZZY, "query", "fields", "type", "operator", "zero_terms_query"}
_FLAGS = {
    "AND": r"\+",
    "OR": r"\|",
    "NOT": r"(?<![^\s(|+\"])-",
    "PHRASE": '"',
    "PRECEDENCE": "[()]",
    "PREFIX": r"\*",
    "ESCAPE": r"\\",
    "FUZZY": "~",
}
_LAST_WORD = re.compile(r"(.*\S)\s+(\S+)", re.DOTALL)


class Parts(NamedTuple):
    """The clauses of a text query, by their paths in `stand_in`. Without a stand-in, the path is empty."""

    clauses: dict[Path, Clause]
    stand_in: Query | None = None
    note: str | None = None  # what is left alone, and why


def parts_of(query: TextQuery, nested_path: str | None, stop_words: frozenset[str]) -> Parts:
    """What can be expanded of the query, where an analyzer may drop `stop_words`."""
    try:
        if len(query.fields or ()) > MAX_FIELDS:
            raise UnclearSyntaxError(f"it names over {MAX_FIELDS} fields")
        if query.kind in ("simple_query_string", "query_string"):
            return _string_parts(query, nested_path, stop_words)
        if query.kind == "match_bool_prefix" or query.options.get("type") == "bool_prefix":
            return _prefix_parts(query, nested_path)
        return Parts({(): _clause(query, nested_path)})
    except UnclearSyntaxError as error:
        return Parts({}, note=f"The {query.kind} query was left alone: {error}.")


def _clause(query: TextQuery, nested_path: str | None) -> Clause:
    if "phrase" in f"{query.kind} {query.options.get('type')}":
        raise UnclearSyntaxError("a phrase is searched as it was typed")
    if clause := read_clause(query, nested_path):
        return clause
    raise UnclearSyntaxError("relsim does not expand its kind, or one of its options")


def _check_options(query: TextQuery, known: set[str]) -> None:
    if unknown := query.options.keys() - known:
        raise UnclearSyntaxError(f"relsim does not know its option {min(map(str, unknown))}")
    if query.fields is None and not query.has_default_fields:
        raise UnclearSyntaxError("its fields cannot be read")


def _words_query(query: TextQuery, text: str, fields: dict[str, float] | None, **own: object) -> TextQuery:
    """A `multi_match` for some of the query's words."""
    options = {key: value for key, value in query.options.items() if key in _SHARED} | {"query": text, **own}
    if fields:
        options["fields"] = [boosted_name(*field) for field in fields.items()]
    return TextQuery("multi_match", text, fields, options)


def _as_whole(query: TextQuery, words: TextQuery, nested_path: str | None) -> Parts:
    """For a query that is nothing but these words, and so needs no stand-in."""
    original, outermost = written(query)
    return Parts({(): replace(_clause(words, nested_path), original=original, outermost=outermost)})


def _beside(query: TextQuery, rewritten: Query, nested_path: str | None, note: str | None) -> Parts:
    """`rewritten` has a `TextQuery` in the place of each clause."""
    clauses: dict[Path, Clause] = {}

    def filled(node: object, path: Path) -> object:
        if isinstance(node, TextQuery):
            clauses[path] = _clause(node, nested_path)
            return clauses[path].original
        if isinstance(node, list):
            return [filled(item, (*path, number)) for number, item in enumerate(node)]
        return {k: filled(v, (*path, k)) for k, v in node.items()} if isinstance(node, dict) else node

    original, outermost = written(query)
    queries = [original, filled(rewritten, ("dis_max", "queries", 1))]
    return Parts(clauses, {"dis_max": {"queries": queries, **outermost}}, note)


def _prefix_parts(query: TextQuery, nested_path: str | None) -> Parts:
    """The last word stays a prefix, unless a space shows that it is finished."""
    _check_options(query, _PREFIX_OPTIONS)
    options = query.options
    fields = query.fields and {name: b for name, b in query.fields.items() if not is_shingle_subfield(name)}
    if fields == {}:
        raise UnclearSyntaxError("it searches only shingles")
    own = {key: options[key] for key in (*FUZZY, "operator") if key in options} | {"type": "most_fields"}
    if query.text[-1:].isspace():
        return _as_whole(query, _words_query(query, query.text, fields, **own), nested_path)
    if not (split := _LAST_WORD.fullmatch(query.text)):
        raise UnclearSyntaxError("its only word may be unfinished")

    needs_all = str(options.get("operator")).lower() == "and"
    least = str(options.get("minimum_should_match", ""))
    if least and (needs_all or (least.isdecimal() and int(least) > 2)):
        raise UnclearSyntaxError("minimum_should_match counts its unfinished word")
    # The words cannot be counted across two clauses, so an added hit needs them all.
    needs_all |= least not in ("", "1")
    units = [fields]
    if needs_all:  # in one field
        if not fields or any("*" in name.removesuffix(".*") for name in fields):
            raise UnclearSyntaxError("it needs all its words in one field, and does not name each field")
        units, own["operator"] = [{name: boost} for name, boost in fields.items()], "and"
    plain = query._replace(options={k: v for k, v in options.items() if k != "minimum_should_match"})
    joined = []
    for unit in units:
        last = _words_query(plain, split[2], unit, **own | {"type": "bool_prefix"}).options
        both = [_words_query(plain, split[1], unit, **own), {"multi_match": last}]
        joined.append({"bool": {"must" if needs_all else "should": both}})
    return _beside(query, {"bool": {"should": joined}}, nested_path, None)


def _string_parts(query: TextQuery, nested_path: str | None, stop_words: frozenset[str]) -> Parts:
    _check_options(query, _STRING_OPTIONS)
    if len(query.text) > MAX_STRING_CHARS:
        raise UnclearSyntaxError(f"it has over {MAX_STRING_CHARS:,} characters")
    if "\\" in query.text:
        raise UnclearSyntaxError("it has a backslash")
    string = _QueryString(query, stop_words)
    node = string.parse()
    if isinstance(node, Words) and not string.kept_words(node):
        return _as_whole(query, string.words(node), nested_path)
    if "minimum_should_match" in query.options:
        raise UnclearSyntaxError("minimum_should_match counts parts that are not plain words")
    kept = ", ".join(dict.fromkeys(part.strip() for part in _verbatim(node)))
    note = f"These parts of the {query.kind} query stay as they were typed: {kept}" if kept else None
    return _beside(query, string.rewritten(node), nested_path, note)


def _verbatim(node: Node) -> Iterator[str]:
    if isinstance(node, Verbatim):
        yield node.text
    elif isinstance(node, Boolean):
        yield from (text for _, part in node.parts for text in _verbatim(part))


class _QueryString:
    """Writes the parts of one `simple_query_string` or `query_string` as queries."""

    def __init__(self, query: TextQuery, stop_words: frozenset[str]) -> None:
        self._query, self._stop_words, options = query, stop_words, query.options
        self._operator = str(options.get("default_operator", "or")).lower()
        self._flags = set(str(options.get("flags", "ALL")).upper().replace(" ", "").split("|"))
        if self._flags & {"ALL", "-1"}:
            self._flags = {*_FLAGS, "WHITESPACE"}
        # simple_query_string lets each word match in another field.
        self._is_per_word = query.kind == "simple_query_string" and "WHITESPACE" in self._flags

    def parse(self) -> Node:
        """Raises `UnclearSyntaxError`."""
        text, needs_all = self._query.text, self._operator == "and"
        if self._query.kind == "query_string":
            node = parse_classic(text, needs_all, self._stop_words)
            if str(self._query.options.get("escape")).lower() == "true" and node != Words(
                " ".join(text.split())
            ):
                raise UnclearSyntaxError("it escapes the signs in its text")
            return node
        used = {flag for flag, sign in _FLAGS.items() if re.search(sign, text)}
        if self._is_per_word and used <= self._flags:
            return parse_simple(text, needs_all, self._stop_words)
        if self._is_per_word or used & self._flags or any(map(str.isdigit, "".join(self._flags))):
            raise UnclearSyntaxError("its flags switch off a part of the syntax that it uses")
        return Words(text)

    def words(self, node: Words) -> TextQuery:
        """The clause for plain words."""
        query, kind = self._query, self._query.options.get("type", "best_fields")
        own: Query = {"operator": self._operator, "type": kind}
        if query.kind == "simple_query_string":
            is_crossed = self._is_per_word and not self._has_one_field()
            own |= {"type": "cross_fields", "tie_breaker": 1} if is_crossed else {"type": "most_fields"}
        if self._is_per_word and "minimum_should_match" in query.options:
            words = node.text.lower().split()
            if not all(map(str.isalnum, words)) or (is_crossed and self._stop_words.intersection(words)):
                raise UnclearSyntaxError("it is unclear how minimum_should_match counts its words")
        return _words_query(query, node.text, query.fields, **own)

    def kept_words(self, node: Words) -> list[str]:
        """Stop words that stay required if any field keeps them, which `cross_fields` would not see to."""
        if not self._is_per_word or self._operator != "and" or self._has_one_field():
            return []
        return [word for word in dict.fromkeys(node.text.lower().split()) if word in self._stop_words]

    def rewritten(self, node: Node) -> Query:
        """A `bool` with the same hits, and a `TextQuery` for each run of plain words."""
        body: dict[str, list[object]] = {}
        for occur, part in node.parts if isinstance(node, Boolean) else [("should", node)]:
            if isinstance(part, Verbatim):
                body.setdefault("should" if occur == "must" else occur, []).append(self._string(part.text))
                if occur == "must":
                    body.setdefault("must_not", []).append(self._lacking(part.text))
            elif isinstance(part, Boolean):
                body.setdefault(occur, []).append(self.rewritten(part))
            elif kept := self.kept_words(part):
                guarded = {"must": self.words(part), "must_not": list(map(self._lacking, kept))}
                body.setdefault(occur, []).append({"bool": guarded})
            else:
                body.setdefault(occur, []).append(self.words(part))
        return {"bool": body}

    def _has_one_field(self) -> bool:
        fields = self._query.fields or {}
        return len(fields) == 1 and "*" not in next(iter(fields))

    def _string(self, text: str) -> Query:
        options = {key: value for key, value in self._query.options.items() if key not in OUTERMOST}
        if "flags" in options:  # the text uses none that is off
            options["flags"] = "ALL"
        return {self._query.kind: options | {"query": text}}

    def _lacking(self, text: str) -> Query:
        """Under `must_not` this requires the text, unless the analyzer drops it: then it finds nothing."""
        return self._string(f"-({text})")

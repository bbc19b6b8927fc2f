"""Parses the text of `simple_query_string` and `query_string` into its plain words and the rest."""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

Occur = Literal["must", "should", "must_not"]

_MAX_BRACKET_DEPTH = 3
_MAX_OPERATOR_CHANGES = 6  # each nests the query one level deeper
_PHRASE = r'"(?:\\.|[^"\\])*"'
_SIMPLE_TOKEN = re.compile(
    rf"""(?P<space>[ \t\n\r]+) | (?P<open>-*\() | (?P<close>\)) | (?P<AND>\+) | (?P<OR>\|)
    | (?P<other>-*{_PHRASE}(?:~[^ \t\n\r"|+()]*)?) | (?P<quote>") | (?P<term>(?:\\.|[^ \t\n\r"|+()\\])+)""",
    re.VERBOSE | re.DOTALL,
)
_SPACE = r"[ \t\n\r\u3000]"  # all that Lucene's classic parser takes for one
_CHARACTER = r'(?:\\.|[^ \t\n\r\u3000+\-!():^\[\]"{}~\\/])'
_TERM = rf"{_CHARACTER}(?:{_CHARACTER}|[+-])*"
_FIELD = rf"(?:{_TERM}{_SPACE}*:{_SPACE}*)"
_SUFFIX = r"(?:[~^][\d.]*)*"
_CLASSIC_TOKEN = re.compile(
    rf"""(?P<space>{_SPACE}+) | (?P<open>{_FIELD}?\() | (?P<close>\){_SUFFIX})
    | (?:(?P<AND>AND|&&) | (?P<OR>OR|\|\|) | (?P<NOT>NOT))(?!{_CHARACTER}|[+\-])
    | (?P<other>{_FIELD}?(?:{_PHRASE} | [\[{{][^\]}}"]*[\]}}] | /(?:\\.|[^/\\])*/){_SUFFIX} | [+\-!]{_SPACE})
    | (?P<plus>\+) | (?P<minus>[\-!]) | (?P<term>{_FIELD}?{_TERM}{_SUFFIX})""",
    re.VERBOSE | re.DOTALL,
)
_SIMPLE_WORD = re.compile(r"[^-\\~*][^\\~*]*")
_CLASSIC_WORD = re.compile(r"[^<>\\~*?:^][^\\~*?:^]*")


class UnclearSyntaxError(Exception):
    """The server might read the text in another way. The message says what is unclear."""


class Words(NamedTuple):
    """Neighbouring words with no syntax of their own."""

    text: str


class Verbatim(NamedTuple):
    """A part that keeps its meaning as it was typed: a phrase, a negation, a field's value, a wildcard."""

    text: str


class Boolean(NamedTuple):
    """Parts that are joined as a `bool` query joins them."""

    parts: list[tuple[Occur, "Node"]]


Node = Words | Verbatim | Boolean


class _Token(NamedTuple):
    kind: str
    text: str
    inner: list["_Token"] | None = None  # of a plain group in brackets


def parse_simple(text: str, needs_all: bool, stop_words: Collection[str]) -> Node:
    """As Lucene's SimpleQueryParser reads it: from left to right, with no precedence."""
    return _simple(_tokens(text, _SIMPLE_TOKEN, stop_words), "must" if needs_all else "should")


def parse_classic(text: str, needs_all: bool, stop_words: Collection[str]) -> Node:
    """As Lucene's classic QueryParser reads it, where an operator marks the clauses on both its sides."""
    return _classic(_tokens(text, _CLASSIC_TOKEN, stop_words), needs_all)


def _simple(tokens: list[_Token], default: Occur) -> Node:
    parts: list[tuple[Occur, Node]] = []
    typed: Occur | None = None
    changes = 0
    for token in tokens:
        if token.kind in ("AND", "OR"):
            typed = typed or ("must" if token.kind == "AND" else "should")
        elif token.kind != "quote":  # the server skips one that is never closed, as in 27"
            node: Node = Verbatim(token.text)
            if token.inner is not None:
                node = _if_it_has_words(_simple(token.inner, default)) or node
            elif token.text == "*" or (token.kind == "term" and _SIMPLE_WORD.fullmatch(token.text)):
                node = Words(token.text)  # a star on its own would find everything, but among words is a sign
            occur = typed or default
            if parts and parts[-1][0] != occur:
                changes += len(parts) > 1
                if changes > _MAX_OPERATOR_CHANGES:
                    raise UnclearSyntaxError("it changes its operator too often")
                parts = [(occur, _joined(parts))]
            if parts and not typed and isinstance(node, Words) and isinstance(last := parts[-1][1], Words):
                parts[-1] = occur, Words(f"{last.text} {node.text}")
            else:
                parts.append((occur, node))
            typed = None
    return _joined(parts)


def _classic(tokens: list[_Token], needs_all: bool) -> Node:
    parts: list[tuple[Occur, Node]] = []
    before: set[str] = set()
    is_in_run = False
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.kind in ("AND", "OR", "NOT", "plus", "minus"):
            before.add(token.kind)
            continue
        node: Node = Verbatim(token.text)
        is_negated = not before.isdisjoint(("NOT", "minus"))
        if token.inner is not None and not is_negated:
            node = _if_it_has_words(_classic(token.inner, needs_all)) or node
        elif token.kind == "term" and _CLASSIC_WORD.fullmatch(token.text) and not is_negated:
            node = Words(token.text)
        if parts and parts[-1][0] != "must_not" and ("AND" in before or (needs_all and "OR" in before)):
            parts[-1] = "must" if "AND" in before else "should", parts[-1][1]
        is_required = "OR" not in before if needs_all else not before.isdisjoint(("AND", "plus"))
        occur: Occur = "must_not" if is_negated else "must" if is_required else "should"
        is_free = token.kind == "term" and not before and not (following and following.kind in ("AND", "OR"))
        if is_in_run and is_free and isinstance(node, Words) and isinstance(last := parts[-1][1], Words):
            parts[-1] = occur, Words(f"{last.text} {node.text}")
        else:
            parts.append((occur, node))
        is_in_run, before = is_free, set()
    return _joined(parts)


def _if_it_has_words(node: Node) -> Node | None:
    has_words = isinstance(node, Boolean) and any(_if_it_has_words(part) for _, part in node.parts)
    return node if has_words or isinstance(node, Words) else None


def _joined(parts: list[tuple[Occur, Node]]) -> Node:
    if not parts:
        raise UnclearSyntaxError("a part of it is empty")
    return parts[0][1] if len(parts) == 1 and parts[0][0] != "must_not" else Boolean(parts)


def _tokens(text: str, pattern: re.Pattern[str], stop_words: Collection[str]) -> list[_Token]:
    """With each group in brackets as one token."""
    levels: list[list[_Token]] = [[]]
    openers: list[re.Match[str]] = []
    for match in _matches(text, pattern):
        kind = match.lastgroup or ""
        if kind == "open":
            levels.append([])
            openers.append(match)
        elif kind == "close" and openers:
            opener, inner = openers.pop(), levels.pop()
            is_plain = opener[0] + match[0] == "()" and len(openers) < _MAX_BRACKET_DEPTH
            whole = text[opener.start() : match.end()]
            levels[-1].append(_Token("group", whole, _checked(inner, stop_words) if is_plain else None))
        elif kind == "close" or (pattern is _SIMPLE_TOKEN and kind == "other" and {"(", ")"} & set(match[0])):
            raise UnclearSyntaxError("its brackets do not pair up")
        elif kind != "space":
            levels[-1].append(_Token(kind, match[0]))
    if openers:
        raise UnclearSyntaxError("its brackets do not pair up")
    return _checked(levels[0], stop_words)


def _matches(text: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    place = 0
    while place < len(text):
        if not (match := pattern.match(text, place)):
            raise UnclearSyntaxError(f"its syntax is unclear at character {place + 1}")
        yield match
        place = match.end()


def _checked(tokens: list[_Token], stop_words: Collection[str]) -> list[_Token]:
    """If the analyzer drops a word, the server applies the operator beside it to another."""
    for number, token in enumerate(tokens):
        beside = tokens[max(0, number - 1) : number + 2]
        words = re.findall(r"\w+", token.text.lower())
        is_operand = token.kind in ("term", "other", "group")
        if (
            is_operand
            and all(word in stop_words for word in words)
            and any(t.kind in ("AND", "OR") for t in beside)
        ):
            raise UnclearSyntaxError("an operator stands beside a word that the analyzer may drop")
    return tokens

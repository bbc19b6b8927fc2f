"""One decision, whose terms are written in Solr's syntax."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from ..errors import RelsimError

MAX_RULE_TERMS, MAX_TERM_CHARS = 300, 200
_PIECE = re.compile(r"\\(.)|(=>|,)|([^\\=,]+|.)", re.DOTALL)
_SYNTAX = re.compile(r"[\\,=#]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class RuleError(RelsimError):
    """The message completes "It cannot be used, since"."""


class Verdict(StrEnum):
    """A pin and a block are for search alone, and change no score."""

    ACCEPT = "accept"
    REJECT = "reject"
    PIN = "pin"
    BLOCK = "block"


class Rule(NamedTuple):
    """Each term on the left finds, or never finds, each on the right. Without a right side, each other."""

    verdict: Verdict
    left: tuple[str, ...]
    right: tuple[str, ...] = ()
    origin: str = ""
    time: str = ""  # as `now` gives it

    @classmethod
    def parse(cls, text: str, verdict: Verdict = Verdict.ACCEPT, origin: str = "", time: str = "") -> "Rule":
        """From `a, b` or `a => b`. Raises `RuleError`."""
        sides = [[""]]
        for escaped_char, separator, chars in _PIECE.findall(text[: 2 * MAX_RULE_TERMS * MAX_TERM_CHARS]):
            if separator == "=>":
                sides.append([""])
            elif separator:
                sides[-1].append("")
            else:
                sides[-1][-1] += escaped_char or chars
        if len(sides) > 2:
            raise RuleError("it has more than one =>")
        left, *right = map(_tidied, sides)
        if right and not (left and right[0]):
            raise RuleError("a side of => is empty")
        return cls(verdict, left, right[0] if right else (), origin, time).checked()

    def checked(self) -> "Rule":
        """Returns the rule, or raises `RuleError`."""
        terms = {*self.left, *self.right}
        if len(terms) > MAX_RULE_TERMS:
            raise RuleError(f"it has over {MAX_RULE_TERMS} terms")
        for term in terms:
            if len(term) > MAX_TERM_CHARS:
                raise RuleError(f"a term has over {MAX_TERM_CHARS} characters")
            if _CONTROL.search(term):
                raise RuleError("it has a control character")
        if terms and not any(map(str.isalnum, "".join(terms))):
            raise RuleError("it has no letter or digit")
        if len({term.casefold() for term in terms}) < 2 and not self.bars_a_term:
            raise RuleError("it has only one term (a comma parts two)" if terms else "it has no term")
        return self

    @property
    def text(self) -> str:
        return " => ".join(", ".join(map(escaped, side)) for side in (self.left, self.right) if side)

    @property
    def is_accepted(self) -> bool:
        return self.verdict in (Verdict.ACCEPT, Verdict.PIN)

    @property
    def is_for_search(self) -> bool:
        return self.verdict in (Verdict.PIN, Verdict.BLOCK)

    @property
    def bars_a_term(self) -> bool:
        """Whether its one term is neither expanded nor added."""
        return self.verdict == Verdict.BLOCK and len(self.left) == 1 and not self.right

    @property
    def has_one_direction(self) -> bool:
        return len(self.left) == len(self.right) == 1

    def directions(self) -> list[tuple[str, str]]:
        """Each typed term with a term that it does or does not find."""
        return [pair for pair in product(self.left, self.right or self.left) if pair[0] != pair[1]]


def escaped(term: str) -> str:
    """The term as it stands in a rule."""
    return _SYNTAX.sub(r"\\\g<0>", " ".join(term.split()))


def now() -> str:
    """In a form that sorts by time."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _tidied(terms: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (" ".join(term.split()) for term in terms))))

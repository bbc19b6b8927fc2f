"""Synonym rules in Solr's format, which Elasticsearch and OpenSearch use too."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from ..decisions.rule import Rule, RuleError
from ..errors import RelsimError
from .files import STANDARD_INPUT, content_suffix, read_lines

MAX_PAIRS = 1_000_000
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_HEADING = re.compile(r"\b(word|term)[ _]?1\W+(word|term)[ _]?2\b", re.IGNORECASE)
_TABLE_MARK = re.compile(r'[\t;]|(?:^|,) *"')  # a quote after a number is an inch sign
_OTHER_FORMAT = re.compile(r'([{[]\s*(?:$|["{]))|s\(\d+,\d+,')
_QUOTED_LINE = re.compile(r'"[^"]*",?')  # as in an index's settings
_SAMPLED_LINES = 200


class RuleLine(NamedTuple):
    number: int
    text: str
    rule: Rule | None
    fault: str | None = None  # why there is no rule

    def pairs(self) -> list[tuple[str, str]]:
        """Of `a, b`, in one order only."""
        if not self.rule:
            return []
        return self.rule.directions() if self.rule.right else list(combinations(self.rule.left, 2))


def is_solr_file(path: Path, is_label: Callable[[str], bool]) -> bool:
    """Whether a file holds rules, and not a table whose rows have a cell for which `is_label` holds."""
    if path == STANDARD_INPUT or content_suffix(path) in _TABLE_SUFFIXES:
        return False
    lines = [line for _, line in islice(_rule_lines(path), _SAMPLED_LINES)]
    if lines and (other := _OTHER_FORMAT.match(lines[0])):
        raise RelsimError(
            f"{path} is in {'JSON' if other[1] else 'the format of WordNet'}. "
            "Give one rule a line, like `sofa, couch` or `tv => television`."
        )
    if any(_HEADING.search(line) for line in lines[:10]):
        return False
    labelled = sum(_has_label([cell.strip() for cell in line.split(",")], is_label) for line in lines)
    ruled = sum("," in line and not _TABLE_MARK.search(line) for line in lines)
    return any("=>" in line for line in lines) or (2 * ruled >= len(lines) > 2 * labelled)


def _has_label(cells: list[str], is_label: Callable[[str], bool]) -> bool:
    """Beside two terms. At the start of a line, "yes" is a word with synonyms."""
    return any(map(is_label, cells[2:])) or (len(cells) > 2 and len(cells[0]) > 3 and is_label(cells[0]))


def read_rules(path: Path) -> list[RuleLine]:
    """Returns every line that is neither empty nor a comment, usable or not."""
    rules, pairs = [], 0
    for number, line in _rule_lines(path):
        rules.append(_parsed(number, line))
        if (pairs := pairs + len(rules[-1].pairs())) > MAX_PAIRS:
            raise RelsimError(f"The rules in {path} make over {MAX_PAIRS:,} pairs. Split the file.")
    if not pairs:
        cause = f" Line {rules[0].number}: {rules[0].fault}." if rules else ""
        raise RelsimError(
            f"{path} has no usable rule.{cause} Write lines like `sofa, couch` or `tv => television`."
        )
    return rules


def _rule_lines(path: Path) -> Iterator[tuple[int, str]]:
    # Lucene parts the words of a phrase with NUL, and some files are written so.
    lines = ((number, line.replace("\0", " ")) for number, line in read_lines(path, allow_nul=True))
    return ((number, line.strip()) for number, line in lines if line.strip() and not line.startswith("#"))


def _parsed(number: int, line: str) -> RuleLine:
    if _QUOTED_LINE.fullmatch(line):
        return RuleLine(number, line[:200], None, "the whole rule is in quotes, which would join its terms")
    try:
        return RuleLine(number, line[:200], Rule.parse(line))
    except RuleError as error:
        return RuleLine(number, line[:200], None, str(error))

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
_CELL_GAP = re.compile(r"[,;|\t ]+")
_HEADING = re.compile(r"(word|term)[ _]?[12]", re.IGNORECASE)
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
    if any(_HEADING.search(line) for line in lines[:10]):
        return False
    labelled = sum(any(is_label(cell.strip('"')) for cell in _CELL_GAP.split(line)) for line in lines)
    ruled = sum("=>" in line or ("," in line and not re.search(r'[\t;"]', line)) for line in lines)
    return any("=>" in line for line in lines) or (2 * ruled >= len(lines) > 2 * labelled)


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
    lines = ((number, line.replace("\0", " ").strip()) for number, line in read_lines(path, allow_nul=True))
    return ((number, line) for number, line in lines if line and not line.startswith("#"))


def _parsed(number: int, line: str) -> RuleLine:
    try:
        return RuleLine(number, line[:200], Rule.parse(line))
    except RuleError as error:
        return RuleLine(number, line[:200], None, str(error))

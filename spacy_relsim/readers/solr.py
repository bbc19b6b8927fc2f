"""Synonym rules in Solr's format, which Elasticsearch and OpenSearch use too."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from pathlib import Path
from typing import NamedTuple

from ..errors import RelsimError
from .files import STANDARD_INPUT, content_suffix, read_lines

MAX_RULE_TERMS, MAX_TERM_CHARS, MAX_PAIRS = 300, 200, 1_000_000
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_PIECE = re.compile(r"\\(.)|(=>|,)|(.)", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CELL_GAP = re.compile(r"[,;|\t ]+")
_HEADING = re.compile(r"(word|term)[ _]?[12]", re.IGNORECASE)
_SAMPLED_LINES = 200


class Rule(NamedTuple):
    """`a, b` has no `right`, and makes all its terms equal. `a => b` lets a find b."""

    line: int
    text: str
    left: list[str]
    right: list[str] | None = None
    fault: str | None = None  # why it cannot be used

    def pairs(self) -> list[tuple[str, str]]:
        both = combinations(self.left, 2) if self.right is None else product(self.left, self.right)
        return [] if self.fault else [(first, second) for first, second in both if first != second]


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


def read_rules(path: Path) -> list[Rule]:
    """Returns every line that is neither empty nor a comment, usable or not."""
    rules, pairs = [], 0
    for number, line in _rule_lines(path):
        rules.append(_parsed(number, line))
        if (pairs := pairs + len(rules[-1].pairs())) > MAX_PAIRS:
            raise RelsimError(f"The rules in {path} make over {MAX_PAIRS:,} pairs. Split the file.")
    if not pairs:
        cause = f" Line {rules[0].line}: {rules[0].fault}." if rules else ""
        raise RelsimError(
            f"{path} has no usable rule.{cause} Write lines like `sofa, couch` or `tv => television`."
        )
    return rules


def _rule_lines(path: Path) -> Iterator[tuple[int, str]]:
    # Lucene parts the words of a phrase with NUL, and some files are written so.
    lines = ((number, line.replace("\0", " ").strip()) for number, line in read_lines(path, allow_nul=True))
    return ((number, line) for number, line in lines if line and not line.startswith("#"))


def _parsed(number: int, line: str) -> Rule:
    sides: list[list[list[str]]] = [[[]]]
    for escaped, separator, char in _PIECE.findall(line[: MAX_RULE_TERMS * MAX_TERM_CHARS]):
        if separator == "=>":
            sides.append([[]])
        elif separator:
            sides[-1].append([])
        else:
            sides[-1][-1].append(escaped or char)
    spelt = ([" ".join("".join(chars).split()) for chars in side] for side in sides)
    terms = [list(dict.fromkeys(filter(None, side))) for side in spelt]
    rule, every = Rule(number, line[:200], terms[0], terms[1] if terms[1:] else None), sum(terms, [])  # noqa: RUF017
    faults = {
        "it has more than one =>": len(terms) > 2,
        "a side of => is empty": not all(terms),
        f"it has over {MAX_RULE_TERMS} terms": len(every) > MAX_RULE_TERMS,
        f"a term has over {MAX_TERM_CHARS} characters": any(len(term) > MAX_TERM_CHARS for term in every),
        "it has a control character": bool(_CONTROL.search("".join(every))),
        "a term has no letter or digit": not all(any(map(str.isalnum, term)) for term in every),
        "it has only one term": len(set(every)) < 2,
    }
    return rule._replace(fault=next((fault for fault, applies in faults.items() if applies), None))

"""Takes a review table, Solr rules or another decisions file as new decisions."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from ..decisions.lines import is_header
from ..decisions.pairs import rules_of
from ..decisions.rule import now
from ..errors import RelsimError
from ..readers.files import STANDARD_INPUT, read_lines
from ..readers.solr import RuleLine, is_solr_file, read_rules
from ..readers.tables import WORKBOOK_SUFFIXES
from .decisions_file import read_decision_lines
from .table import is_verdict, read_decisions


def read_import(path: Path, key: Callable[[str], str]) -> list[RuleLine]:
    """A line that cannot be used has a fault in place of its rule. Only Solr's have a number."""
    origin, time = " ".join(f"import of {path.name}".split()), now()
    if _is_decisions_file(path):
        return [RuleLine(0, rule.text, rule) for _, rule in read_decision_lines(path) if rule]
    if not is_solr_file(path, is_verdict):
        try:
            decisions = read_decisions(path, key)
        except RelsimError as error:
            if path.suffix.lower() != ".csv":
                raise
            raise RelsimError(f"{error} If the file holds Solr rules, end its name in .txt.") from None
        return [RuleLine(0, rule.text, rule) for rule in rules_of(decisions, origin, time)]
    return [
        line._replace(rule=line.rule and line.rule._replace(origin=origin, time=time))
        for line in read_rules(path)
    ]


def _is_decisions_file(path: Path) -> bool:
    if path == STANDARD_INPUT or path.suffix.lower() in WORKBOOK_SUFFIXES:
        return False
    return any(is_header(line) for _, line in islice(read_lines(path, allow_nul=True), 20))

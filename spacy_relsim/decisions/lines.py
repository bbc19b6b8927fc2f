"""The text of a decisions file: a line for each rule, so that git can merge it."""

import csv
import re
from collections.abc import Iterable, Mapping

from ..errors import RelsimError
from .rule import Rule, RuleError, Verdict

HEADER = "decision\trule\torigin\ttime"
MAX_LINES = 1_000_000
_FIRST_CELL = re.compile(r'[\s,;|]*"?([^\s",;|]*)"? *([\t,;|]?)')
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_MISREAD = re.compile(r"^[+\-@]|(?<=-)>|→")  # as a formula by a spreadsheet, or as a mistyped arrow by us
_WRONG_ARROW = re.compile(r"->|(?<!\\)→")
_COMMENT = re.compile(r"\s#(?:\s.*)?$")
_TITLE_LINES = 5
_EXAMPLE = "Write it like `reject sofa => couch`."

Line = tuple[str, Rule | None]  # a comment, a heading or an empty line has no rule


def line_of(rule: Rule) -> str:
    cells = rule.verdict, _MISREAD.sub(r"\\\g<0>", rule.text), rule.origin, rule.time
    quoted = ('"' + cell.replace('"', '""') + '"' if '"' in cell else cell for cell in cells)
    return "\t".join(quoted).rstrip("\t")


def text_of(rules: Iterable[Rule]) -> str:
    return "\n".join([HEADER, *map(line_of, rules), ""])


def is_header(line: str) -> bool:
    return re.findall(r"\w+", line[:100].casefold())[:2] == HEADER.split()[:2]


def parse_lines(lines: list[str], name: str, known: Mapping[str, Rule | None]) -> list[Line]:
    """`known` are lines that were parsed before. An error has the file's `name` and the line's number."""
    title = next((number for number, line in enumerate(lines[:_TITLE_LINES]) if is_header(line)), 0)
    parsed: list[Line] = []
    for number, line in enumerate(lines):
        try:
            parsed.append((line, known.get(line) or _rule_in(line, may_be_title=number < title)))
        except RuleError as error:
            raise RelsimError(f"{name}, line {number + 1}: {error}") from None
    return parsed


def _rule_in(line: str, may_be_title: bool) -> Rule | None:
    start = _FIRST_CELL.match(line)
    assert start
    word, separator = start.groups()
    if (verdict := _VERDICTS.get(word.casefold())) is None:
        if may_be_title or not line.strip(' \t,;|"') or word.startswith(("#", "sep=")) or is_header(line):
            return None
        if word.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise RuleError("git left a merge conflict here. Keep the lines that you want, less its marks.")
        raise RuleError(
            f"{word[:40]!r} is not accept, reject, pin or block, with which a line starts. {_EXAMPLE} "
            "For a synonym file or a review table, import it with `relsim review FILE --decisions NAME.tsv`."
        )
    try:
        cells = next(csv.reader([line[start.end() :]], delimiter=separator or "\t", skipinitialspace=True))
        text, origin, time = (cell.strip() for cell in [*cells, "", "", ""][:3])
        if _WRONG_ARROW.search(text := _COMMENT.sub("", text)):
            raise RuleError("its arrow is not =>")
        return Rule.parse(text, verdict, origin, time)
    except (RuleError, csv.Error) as error:
        raise RuleError(f"the rule cannot be used, since {error}. {_EXAMPLE}") from None

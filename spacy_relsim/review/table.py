"""The table in which a user reviews what a model learned, written and read back."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..decisions.pairs import Decision, OneWay
from ..errors import RelsimError
from ..model.explanation import Explanation
from ..readers.tables import read_rows
from ..scoring.model import StoredModel
from ..util.atomic import write_text

COLUMNS = (
    "decision",
    "word1",
    "word2",
    "score",
    "relation",
    "basis",
    "patterns",
    "snippets",
    "count1",
    "count2",
)
_VERDICTS = {
    **dict.fromkeys(("one-way", "one way"), True),
    "one-way reject": False,
    **dict.fromkeys(("accept", "accepted", "a", "yes", "y", "true", "1", "ok", "keep", "✓", "✔"), True),
    **dict.fromkeys(("reject", "rejected", "r", "no", "n", "false", "0", "drop", "✗", "✘"), False),
}
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What a spreadsheet would run as a formula, or turn into a date, number or truth value.
_NOT_KEPT_AS_TEXT = re.compile(
    rf"\s*['=+\-@#].*|true|false|(?:{_MONTHS})[a-z]*\W*\d+.*|\d+\W*(?:{_MONTHS}).*|[\d\We]+(?:[ap]m?)?",
    re.IGNORECASE | re.DOTALL,
)
_MADE_BY_A_SPREADSHEET = re.compile(
    rf"#[A-Z/0]+[?!]|#N/A|\d(?:[.,]\d+)?E[+-]\d+|\d\d?-(?:{_MONTHS})|(?:{_MONTHS})-\d\d", re.IGNORECASE
)


def review_rows(model: StoredModel) -> list[dict[str, Any]]:
    """Decided pairs, and the synonyms that came from the user's text. Those used most come first."""
    counts, find = model.vocabulary.counts, model.vocabulary.find
    is_adapted = model.metadata.is_adapted
    explained = [model.explain(*pair) for pair in model.synonym_names()]
    learned = [
        explanation
        for explanation in explained
        if explanation.basis != "decision"
        and (explanation.is_learned if is_adapted else explanation.basis != "lexicon")
    ]
    learned.sort(key=lambda explanation: (-explanation.snippets, -explanation.score))

    def row(explanation: Explanation, decision: str) -> dict[str, Any]:
        first, second = explanation.first, explanation.second
        patterns = "  •  ".join(f"{pattern} ×{count}" for pattern, count in explanation.patterns)
        cells = (
            decision,
            first,
            second,
            round(explanation.score, 3),
            explanation.relation,
            explanation.basis,
        )
        uses = (0 if term is None else int(counts[term]) for term in map(find, (first, second)))
        return dict(zip(COLUMNS, (*cells, patterns, explanation.snippets, *uses), strict=True))

    decided = [row(model.explain(*one[:2]), _mark(one)) for one in model.decisions]
    return [*(row(explanation, "") for explanation in learned), *decided]


def _mark(decision: Decision) -> str:
    if decision.is_one_way:
        return "one-way" if decision.is_accepted else "one-way reject"
    return "accept" if decision.is_accepted else "reject"


def write_review_table(path: Path, rows: list[dict[str, Any]], columns: Sequence[str] = COLUMNS) -> None:
    text = io.StringIO("\ufeff")  # without the mark, Excel does not take it for UTF-8
    text.seek(1)
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    # Quotes keep a semicolon in a cell from starting a new one where that is the usual separator.
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(map(_guarded, row.values()) for row in rows)
    write_text(path, text.getvalue())


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _NOT_KEPT_AS_TEXT.fullmatch(cell) else cell


def read_decisions(path: Path, key: Callable[[str], str] = str) -> list[Decision]:
    """Rows with no decision are passed over. `key` is equal for all forms of a term."""
    decided: dict[tuple[str, str], tuple[int, bool]] = {}
    rows = list(_marked_rows(path))
    for line, decision in rows:
        first, second = map(key, decision[:2])
        if first == second:
            raise RelsimError(f"{path}, line {line}: the two terms are forms of one. Remove the row.")
        for direction in [(first, second), (second, first)][: 1 if decision.is_one_way else 2]:
            earlier, is_accepted = decided.setdefault(direction, (line, decision.is_accepted))
            if is_accepted != decision.is_accepted:
                raise RelsimError(f"{path}: lines {earlier} and {line} decide one pair both ways. Keep one.")
    if not decided:
        raise RelsimError(f"{path} has no decisions. Write accept or reject in the column headed 'decision'.")
    return [decision for _, decision in rows]


def is_verdict(cell: str) -> bool:
    return cell[:1].isalpha() and cell.casefold() in _VERDICTS


def _is_spoilt(cell: str) -> bool:
    return not any(map(str.isalpha, cell)) or bool(_MADE_BY_A_SPREADSHEET.fullmatch(cell))


def _marked_rows(path: Path) -> Iterator[tuple[int, Decision]]:
    headings = {"decision": {"decision", "verdict", "status", "review", "accepted"}}
    for row in read_rows(path, headings, is_verdict):
        if mark := row.get("decision"):
            if (verdict := _VERDICTS.get(mark.casefold().rstrip(".!"))) is None:
                raise row.error(
                    f"the decision {mark!r} is unclear. Write accept or reject, or leave it empty."
                )
            first, second = (term.removeprefix("'") for term in row.terms())
            if any(_is_spoilt(term) for term in row.terms()):
                raise row.error(
                    "a term has no letter, or became a date, number or error. Type it again after a '."
                )
            yield (
                row.line,
                (OneWay if mark.casefold().startswith("one") else Decision)(first, second, verdict),
            )

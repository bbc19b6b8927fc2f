"""Tables of term pairs as people save them: any common separator, a title, empty rows and columns."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from ..decisions.rule import MAX_TERM_CHARS
from ..errors import RelsimError
from .delimited import likely_separators, split_rows
from .files import read_lines

MAX_ROW_CHARS = 100_000
_ROWS_SAMPLED = 100
WORKBOOK_SUFFIXES = {".xlsx", ".xls", ".ods"}
_HEADING_WORDS = re.compile(r"word|term|score|rat(?:ing|ed)|sim|mean|average|human|relation|label|type|col")
_TERM_COLUMNS = {
    "first": {"word1", "term1", "w1", "worda", "terma", "first"},
    "second": {"word2", "term2", "w2", "wordb", "termb", "second"},
}


@dataclass(slots=True)
class Row:
    """One row of a table, with its cells by column name."""

    path: Path
    line: int
    cells: list[str]
    columns: dict[str, int]

    def get(self, column: str) -> str:
        position = self.columns.get(column, len(self.cells))
        return self.cells[position] if position < len(self.cells) else ""

    def error(self, message: str) -> RelsimError:
        """Returns an error with `message` that names this row's file and line."""
        return RelsimError(f"{self.path}, line {self.line}: {message}")

    def terms(self) -> tuple[str, str]:
        """Returns the row's two terms, or raises if they are not usable."""
        first, second = self.get("first"), self.get("second")
        if not first or not second:
            raise self.error("a term is missing. Give two terms a row, parted by a tab, comma or semicolon.")
        if max(len(first), len(second)) > MAX_TERM_CHARS:
            raise self.error(f"a term is over {MAX_TERM_CHARS} characters. Check the quotes and separators.")
        return first, second

    def number(self, column: str) -> float:
        """Returns the number in `column`, or raises if it holds none."""
        if not self.get(column):
            raise self.error(f"there is no {column}. Give one in each row, in a column headed {column!r}.")
        if (value := as_number(self.get(column))) is None:
            raise self.error(f"the {column} {self.get(column)!r} is not a number. Write it like 7.5.")
        return value


def as_number(cell: str) -> float | None:
    """Returns the number in `cell`, or None. Ratings never reach thousands, so a comma is a decimal one."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_rows(
    path: Path,
    names: Mapping[str, set[str]],
    is_value: Callable[[str], bool],
    *,
    is_third_needed: bool = True,
) -> Iterator[Row]:
    """The rows of a table with two terms and further columns, which `names` lists with their headings.

    Without known headings, the columns are the two terms and then those of `names`, in order.
    `is_value` tells a cell of the third column from its heading.
    """
    rows = read_cells(path, MAX_ROW_CHARS)
    sample = list(islice(rows, _ROWS_SAMPLED))
    if not sample:
        raise RelsimError(f"{path} has no rows. Give two terms a row, parted by a tab, comma or semicolon.")
    start, header, columns = _find_columns(
        path, sample, {**_TERM_COLUMNS, **names}, is_value, is_third_needed
    )
    width = len(header or sample[start][1])
    for number, cells in chain(sample[start:], rows):
        row = Row(path, number, cells, columns)
        if len(cells) > max(width, max(columns.values()) + 1):
            raise row.error(
                "more cells than the rows above. Put quotes around a cell that holds the separator."
            )
        if cells != header:
            yield row


def read_cells(path: Path, max_chars: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on. Trailing empty cells are dropped."""
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    for number, row in _workbook_rows(path) if is_workbook else _text_rows(path, max_chars):
        cells = [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _workbook_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = [
                workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in workbook.sheet_names
            ]
    except (CalamineError, OSError) as error:
        raise RelsimError(
            f"Cannot read the workbook {path}: {error}. Check the path, or save it as CSV."
        ) from None
    if len(filled := list(filter(None, sheets))) > 1:
        raise RelsimError(f"{path} has {len(filled)} sheets with content. Save the one to read as CSV UTF-8.")
    for number, row in enumerate(chain.from_iterable(filled), 1):
        yield number, [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]


def _text_rows(path: Path, max_chars: int) -> Iterator[tuple[int, list[str]]]:
    lines = (line for _, line in read_lines(path, max_chars=max_chars))
    head = list(islice(lines, _ROWS_SAMPLED))
    separator = likely_separators(head)[0]
    uncommented = ("\n" if line.startswith(("# ", "sep=")) else line for line in chain(head, lines))
    padding = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)') if separator != " " else re.compile(" +$")
    return split_rows(path, enumerate((padding.sub("", line) for line in uncommented), 1), separator)


def _find_columns(
    path: Path,
    sample: list[tuple[int, list[str]]],
    names: Mapping[str, set[str]],
    is_value: Callable[[str], bool],
    is_third_needed: bool,
) -> tuple[int, list[str] | None, dict[str, int]]:
    """The first row of data, the known headings if there are any, and where each column is."""
    for index, (number, cells) in enumerate(sample):
        headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
        found = {name: [i for i, h in enumerate(headings) if h in known] for name, known in names.items()}
        if found["first"] and found["second"] and not {"first", "second"} <= set(headings):
            if repeated := next((places for places in found.values() if len(places) > 1), None):
                clash = " and ".join(repr(cells[place]) for place in repeated)
                raise RelsimError(f"{path}, line {number}: the columns {clash} mean the same. Keep one.")
            columns = {name: places[0] for name, places in found.items() if places}
            for third in set(list(names)[2 : 2 + is_third_needed]) - set(columns):
                _adopt_unnamed_column(path, sample[index:], columns, third, is_value)
            return index + 1, cells, columns

    used = sorted(
        {place for _, cells in sample[len(sample) // 2 :] for place, cell in enumerate(cells) if cell}
    )
    places = [*used, *range(used[-1] + 1, used[-1] + len(names))]
    columns = dict(zip(names, places, strict=False))
    wide = [index for index, (_, cells) in enumerate(sample) if len(cells) > places[1]]
    if not wide:
        return 0, None, columns
    values = sample[wide[0]][1][places[2] :][:1] if len(places) > 2 else []
    # Only a row that reads like headings is passed over. Any other is data, and its fault is reported.
    is_headings = any(not is_value(cell) and _HEADING_WORDS.search(cell.casefold()) for cell in values)
    return wide[0] + is_headings, None, columns


def _adopt_unnamed_column(
    path: Path,
    rows: list[tuple[int, list[str]]],
    columns: dict[str, int],
    name: str,
    is_value: Callable[[str], bool],
) -> None:
    """Take the one column that holds the right kind of value, whatever its heading."""
    (number, header), body = rows[0], [cells for _, cells in rows[1:]]
    spare = [place for place, heading in enumerate(header) if heading and place not in columns.values()]
    fitting = [
        p for p in spare if 2 * sum(p < len(cells) and is_value(cells[p]) for cells in body) > len(body)
    ]
    if len(fitting) == 1:
        columns[name] = fitting[0]
    elif spare:
        raise RelsimError(f"{path}, line {number}: cannot tell which column is the {name}. Head it {name!r}.")

"""The text in named columns of a CSV or TSV corpus."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ..errors import RelsimError
from .files import MAX_LINE_CHARS, content_suffix

_SEPARATORS = "\t,;|"
_LINES_ABOVE_HEADINGS = 30


def read_columns(path: Path, lines: Iterator[tuple[int, str]], names: Sequence[str]) -> Iterator[str]:
    csv.field_size_limit(MAX_LINE_CHARS)
    head = list(islice(lines, _LINES_ABOVE_HEADINGS))
    if not any(line.strip() for _, line in head):
        return
    start, separator, headings = _find_headings(path, [line for _, line in head], names)
    places = [headings.index(_heading(name)) for name in names]
    body = (line for _, line in chain(head[start + 1 :], lines))
    # Tab-separated text is often written without quoting, and then a quote may open a cell and never close.
    is_quoted = separator != "\t" or _reads_as_quoted([line for _, line in head[start + 1 :]], len(headings))
    reader = csv.reader(
        body,
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    number = first = head[start][0] + 1
    try:
        for row in reader:
            if len(headings) == 1:
                row = [f"{separator} ".join(row)]
            if any(cell.strip() for cell in row[len(headings) :]):
                raise csv.Error("more cells than headings")
            cells = [row[place] for place in places if place < len(row)]
            if any(cells) and list(map(_heading, cells)) != list(map(_heading, names)):
                yield "\n".join(filter(None, cells))
            number = first + reader.line_num
    except csv.Error as error:
        raise RelsimError(
            f"{path}, line {number}: {error}. Put quotes around a cell that holds a separator or a quote, "
            'and write a quote inside them as "".'
        ) from None


def _find_headings(path: Path, lines: Sequence[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    usual = "\t" if content_suffix(path) == ".tsv" else ","
    widest: list[str] = []
    for start, line in enumerate(lines):
        splits = {separator: list(map(_heading, line.split(separator))) for separator in usual + _SEPARATORS}
        separator, headings = max(splits.items(), key=lambda split: len(split[1]))
        if set(map(_heading, names)) <= set(headings):
            if repeated := [name for name in names if headings.count(_heading(name)) > 1]:
                raise RelsimError(f"{path} has two columns headed {repeated[0]!r}. Rename one.")
            return start, separator, headings
        if not widest and len(headings) > 1:
            widest = headings
    missing = next((name for name in names if _heading(name) not in widest), names[0])
    found = ", ".join(heading[:30] for heading in widest[:12]) or lines[0].strip()[:60]
    raise RelsimError(
        f"{path} has no column headed {missing!r}, only: {found}. Name the text's with --field."
    )


def _heading(cell: str) -> str:
    return " ".join(cell.strip().strip('"').casefold().split()) if len(cell) < 200 else cell


def _reads_as_quoted(lines: Sequence[str], width: int) -> bool:
    """A writer that quotes does so for every cell with a quote in it, and for a cell with a line break."""
    cells = [cell.strip() for line in lines for cell in line.split("\t")]
    is_ragged = any(line.strip() and line.count("\t") != width - 1 for line in lines)
    whole = [len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells if '"' in cell]
    return all(whole) or is_ragged

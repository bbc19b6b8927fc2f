"""The text in named columns of a delimited corpus."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ..errors import RelsimError
from .delimited import likely_separators, split_rows
from .files import content_suffix

_LINES_ABOVE_HEADINGS = 30
_MAX_HEADINGS_CHARS = 100_000


def read_columns(path: Path, lines: Iterator[tuple[int, str]], names: Sequence[str]) -> Iterator[str]:
    """A text for each row of the numbered `lines`: its cells under the headings `names`, one a line."""
    head = list(islice(lines, _LINES_ABOVE_HEADINGS))
    if not any(line.strip() for _, line in head):
        return
    wanted = list(map(_heading, names))
    start, separator, headings = _find_headings(path, [line for _, line in head], names)
    if repeated := [name for name in names if headings.count(_heading(name)) > 1]:
        raise RelsimError(f"{path} has two columns headed {repeated[0]!r}. Rename one.")
    places = list(map(headings.index, wanted))
    for number, row in split_rows(path, chain(head[start:], lines), separator, is_prose=True):
        if len(headings) == 1:
            row = [f"{separator} ".join(map(str.strip, row))]
        if any(cell.strip() for cell in row[len(headings) :]):
            raise RelsimError(
                f"{path}, line {number}: more cells than headings. "
                "Put quotes around a cell that holds the separator."
            )
        cells = [row[place].strip() for place in places if place < len(row)]
        if any(cells) and list(map(_heading, cells)) != wanted:
            yield "\n".join(filter(None, cells))


def _find_headings(path: Path, lines: Sequence[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    """The place among `lines` of the one that has all the `names`, its separator and its headings."""
    lines = [line[:_MAX_HEADINGS_CHARS] for line in lines]
    splits = [
        (start, separator, list(map(_heading, cells)))
        for start, line in enumerate(lines)
        for separator in likely_separators([line])
        if separator != " "
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    wanted = set(map(_heading, names))
    wide = [split for split in splits if len(split[2]) > 1]
    # Several columns come first, since a title may read like the heading of a single one.
    if found := next((split for split in wide if wanted <= set(split[2])), None):
        return found
    suffix = content_suffix(path)
    for start, _, headings in splits:
        # Further down in a text file, a line of one word is prose.
        if wanted <= set(headings) and (start == 0 or suffix in (".csv", ".tsv")):
            return start, "\t" if suffix == ".tsv" else ",", headings
    seen = next((headings for *_, headings in wide if sum(map(bool, headings)) > 1), [])
    missing = next((name for name in names if _heading(name) not in seen), names[0])
    shown = ", ".join(heading[:30] for heading in seen[:12]) or lines[0].strip()[:60]
    remedy = "" if suffix in (".csv", ".tsv") else " Plain text has no columns, and is read without --field."
    raise RelsimError(
        f"{path} has no column headed {missing!r}, only: {shown}. Name the text's with --field.{remedy}"
    )


def _heading(cell: str) -> str:
    return " ".join(cell.strip().strip('"').casefold().split()) if len(cell) < 200 else cell

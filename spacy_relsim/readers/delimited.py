"""Rows and cells of delimited text, for tables and corpora alike."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import RelsimError
from .files import MAX_LINE_CHARS

# Phrases hold spaces and numbers hold commas, so these only win where nothing else parts the rows.
_SEPARATOR_WEIGHTS = {"\t": 1, ";": 1, ",": 0.6, "|": 1, " ": 0.2}
_QUOTED = re.compile(r'"[^"]*"')


def likely_separators(lines: Sequence[str]) -> list[str]:
    """All separators, from the one that parts most of the lines to the one that parts fewest."""
    bare = [_QUOTED.sub("x", line).strip() for line in lines]
    return sorted(
        _SEPARATOR_WEIGHTS, key=lambda mark: -_SEPARATOR_WEIGHTS[mark] * sum(mark in line for line in bare)
    )


def split_rows(
    path: Path, lines: Iterable[tuple[int, str]], separator: str, *, is_prose: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row of the numbered `lines`, with the line that it starts on.

    A quote that would swallow whole rows is an error. With `is_prose` it is text if tabs part the cells,
    since such files are often written without quoting, and it is trusted with any other separator.
    """
    csv.field_size_limit(MAX_LINE_CHARS)
    rest, returned = iter(lines), deque[tuple[int, str]]()
    taken: list[tuple[int, str]] = []
    width = 0
    may_be_unquoted = is_prose and separator == "\t"

    def next_line() -> tuple[int, str] | None:
        return returned.popleft() if returned else next(rest, None)

    def is_whole_row(line: str) -> bool:
        return line.count(separator) + 1 == width

    def lines_of_row() -> Iterator[str]:
        yield taken[0][1]
        while following := next_line():
            taken.append(following)
            if may_be_unquoted and is_whole_row(taken[0][1]) and is_whole_row(following[1]):
                return
            yield following[1]

    while first := next_line():
        number, line = first
        if '"' not in line and separator != " ":
            row = line.rstrip("\n").split(separator)
        else:
            taken[:], width = [first], width or line.count(separator) + 1
            try:
                row = next(
                    csv.reader(lines_of_row(), delimiter=separator, skipinitialspace=True, strict=True)
                )
            except csv.Error as error:
                if not (may_be_unquoted and (len(taken) == 1 or is_whole_row(line))):
                    raise _bad_quotes(path, number, str(error)) from None
                row = line.rstrip("\n").split(separator)
                returned.extendleft(reversed(taken[1:]))
            else:
                # The first and the last line of a quoted cell may each look whole by chance, but not both.
                whole = [is_whole_row(text) for _, text in taken]
                is_checked = len(taken) > 1 and width > 1 and (may_be_unquoted or not is_prose)
                if is_checked and (any(whole[1:-1]) or (whole[0] and whole[-1])):
                    raise _bad_quotes(path, number, f"a quote runs over whole rows, to line {taken[-1][0]}")
        width = max(width, len(row))
        yield number, row


def _bad_quotes(path: Path, number: int, cause: str) -> RelsimError:
    return RelsimError(
        f'{path}, line {number}: {cause}. Close the quotes, and write a quote inside them as "".'
    )

"""A log of searches: a query a line, or a table with a column of queries and perhaps one of counts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path

from ..errors import RelsimError
from .delimited import likely_separators, split_rows
from .files import content_suffix, read_lines
from .tables import MAX_ROW_CHARS, WORKBOOK_SUFFIXES, read_cells

Rows = Iterator[tuple[int, list[str]]]

_ROWS_SAMPLED = 100
_TITLE_ROWS = 10
_QUERY_HEADING = re.compile(
    r"(?:top|user|search)?(?:query|queries|terms?|keywords?|phrases?)(?:text|string)?|q|search(?:text)?|text"
)
_COUNT_HEADING = re.compile(
    r"(?:total|search|query|doc|event|num|numberof)?(?:counts?|searches|freq|frequency|volume|times|total)"
    r"|totaluniquesearches|n"
)
_COUNT = re.compile(r"(\d{1,15}|\d{1,3}(?:[,.' ’]\d{3}){1,4})(?:[.,]00?)?")
_COUNTED_BY_UNIQ = re.compile(r"(?=[ \d]{7} |[ \d]{4} ) *(\d+) (.*)")  # GNU's width, and macOS's
_NO_COUNT = re.compile(r"id\b|time|date|rank|position|year", re.IGNORECASE)
_RULED_OFF = re.compile(r"# ?-{5}")  # how Google Analytics opens the notes above its table
_REMEDY = "Head the columns 'query' and 'count', or give a .txt file with one query a line."


def read_query_log(path: Path) -> Counter[str]:
    """Returns how often each query was searched."""
    rows = takewhile(lambda row: row[1][0] != "Day Index", _rows(path))  # Google Analytics's second table
    sample = list(islice(rows, _ROWS_SAMPLED))
    start, query_at, count_at = _find_columns(path, sample)
    header = sample[start - 1][1] if start else []
    width = len(header) or max(query_at, count_at or 0) + 1
    searches: Counter[str] = Counter()
    for number, cells in chain(sample[start:], rows):
        if len(cells) > width:
            raise RelsimError(
                f"{path}, line {number}: more cells than the rows above. "
                f"Put quotes around a query that holds the separator. {_REMEDY}"
            )
        padded = [*cells, *[""] * (width - len(cells))]
        if cells == header or not any(map(str.isalnum, padded[query_at])):
            continue
        if not (count := _COUNT.fullmatch("1" if count_at is None else padded[count_at] or "1")):
            raise RelsimError(
                f"{path}, line {number}: the count is no whole number. Write it like 1200."
                + f" {_REMEDY}" * (not header)
            )
        searches[padded[query_at]] += int(re.sub(r"\D", "", count[1]))
    for label in ("Total", "TOTAL", "Totals", "Grand Total"):
        if count_at is not None and 2 * searches[label] >= searches.total():  # a report's sum of the rest
            del searches[label]
    if not +searches:
        raise RelsimError(f"{path} has no queries. Put one on each line.")
    return +searches


def _rows(path: Path) -> Rows:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        yield from read_cells(path, MAX_ROW_CHARS)
        return
    for number, row in _text_rows(path):
        cells = [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _text_rows(path: Path) -> Rows:
    """In plain text, commas and quotes belong to the query."""
    rest = (one for one in read_lines(path, max_chars=MAX_ROW_CHARS) if not one[1].startswith("sep="))
    head = list(islice(rest, _ROWS_SAMPLED))
    if head and _RULED_OFF.match(head[0][1]):
        head = list(dropwhile(lambda one: one[1].startswith("#") or not one[1].strip(), head))
    texts, lines = [line for _, line in head if line.strip()], chain(head, rest)
    if texts and all(line.lstrip().startswith(('{"', "[")) for line in texts):
        raise RelsimError(f"{path} is JSON. Give one query a line, or a CSV table.")
    if all(map(_COUNTED_BY_UNIQ.match, texts)) and any(line[0] == " " for line in texts):
        return ((number, line.strip().split(" ", 1)) for number, line in lines)
    marks = [mark for mark in likely_separators(texts) if mark != " "]
    for mark in marks:
        rows = [[cell.strip(' "\n') for cell in line.split(mark)] for line in texts]
        has_headings = any(row[1:] and _places(row, _QUERY_HEADING) for row in rows[:_TITLE_ROWS])
        counted = sum(
            bool(row[1:] and (_COUNT.fullmatch(row[0]) or _COUNT.fullmatch(row[-1]))) for row in rows
        )
        if has_headings or 2 * counted > len(rows):
            return split_rows(path, lines, mark, is_prose=True)
    if 2 * sum("\t" in line.strip() for line in texts) > len(texts):
        return split_rows(path, lines, "\t", is_prose=True)
    if content_suffix(path) == ".csv":
        is_table = 2 * sum(marks[0] in line and '"' not in line for line in texts) > len(texts)
        return split_rows(path, lines, marks[0] if is_table else "\t", is_prose=True)
    return ((number, [line]) for number, line in lines)


def _places(cells: list[str], heading: re.Pattern[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if heading.fullmatch(re.sub(r"[\W_]", "", cell.casefold()))]


def _find_columns(path: Path, sample: list[tuple[int, list[str]]]) -> tuple[int, int, int | None]:
    """The first row of data, the column of the queries, and that of the counts if there is one."""
    body = [cells for _, cells in sample[len(sample) // 2 :]]
    used = sorted({at for cells in body for at, cell in enumerate(cells) if cell})
    for index, (number, cells) in enumerate(sample[:_TITLE_ROWS]):
        queries, counts = _places(cells, _QUERY_HEADING), _places(cells, _COUNT_HEADING)
        # Further down a plain list, "keyword" is something that was searched for.
        if queries and (cells[1:] or len(used) < 2) and (cells[1:] or not index or _is_query(cells[0])):
            if queries[1:] or counts[1:]:
                clash = " and ".join(repr(cells[at]) for at in (queries if queries[1:] else counts))
                raise RelsimError(f"{path}, line {number}: the columns {clash} mean the same. Keep one.")
            numbers = [at for at in _numeric(body, used) if at != queries[0] and at < len(cells)]
            if not counts and (names := [cells[at] for at in numbers if not _NO_COUNT.search(cells[at])]):
                raise RelsimError(
                    f"{path}, line {number}: cannot tell whether {' or '.join(map(repr, names))} counts "
                    "searches. Head the column that does 'count', or remove the numbers."
                )
            return index + 1, queries[0], counts[0] if counts else None
    if len(used) == 1 and _numeric(body, used) and _places(sample[0][1], _COUNT_HEADING):
        raise RelsimError(f"{path} has counts and no queries. {_REMEDY}")
    if len(used) < 2:
        return 0, used[0] if used else 0, None
    if len(used) > 2 or len(numbers := _numeric(body, used)) != 1:
        raise RelsimError(f"{path}: cannot tell which column holds the queries. {_REMEDY}")
    first = sample[0][1][numbers[0] :]
    is_headed = bool(first) and first[0].casefold().startswith("count")  # as Kibana heads it
    return int(is_headed), sum(used) - numbers[0], numbers[0]


def _is_query(cell: str) -> bool:
    return cell.casefold() in ("query", "queries")


def _numeric(body: list[list[str]], places: list[int]) -> list[int]:
    """Those of the columns whose cells are mostly counts."""
    columns = {at: [cells[at] for cells in body if cells[at:] and cells[at]] for at in places}
    return [
        at for at, cells in columns.items() if 2 * sum(map(bool, map(_COUNT.fullmatch, cells))) > len(cells)
    ]

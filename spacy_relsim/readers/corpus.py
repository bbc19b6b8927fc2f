"""Documents from text, JSON Lines, CSV and spaCy's DocBin, in files, folders or standard input."""

import logging
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, dropwhile
from pathlib import Path

from ..errors import RelsimError
from .csv_corpus import read_columns
from .files import STANDARD_INPUT, UTF_8, content_suffix, open_bytes, read_lines
from .jsonl import Record, parse_record

logger = logging.getLogger("spacy_relsim")

_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_JSON_START = re.compile(r'\s*\{\s*"')
_TABLE_SUFFIXES = {".csv", ".tsv"}
_SUFFIXES_READ_IN_FOLDERS = {
    "",
    ".txt",
    ".text",
    ".md",
    ".rst",
    ".jsonl",
    ".ndjson",
    ".spacy",
    *_TABLE_SUFFIXES,
}
_UNREADABLE = {
    **dict.fromkeys(
        (".zip", ".tar", ".tgz", ".7z"), "an archive of several files. Unpack it and name the folder"
    ),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a workbook. Save its sheet as CSV UTF-8"),
    **dict.fromkeys((".pdf", ".doc", ".docx"), "not plain text. Export its text"),
}
_KINDS = ".txt, .jsonl, .csv, .tsv or .spacy"


def corpus_files(paths: Iterable[Path], without: Iterable[Path] = ()) -> list[Path]:
    """Each file once, in an order that does not depend on the file system.

    The files and folders in `without` are left out where they lie inside a folder of `paths`.
    """
    others = {path.resolve() for path in without}
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files += _files_in(path, others)
        elif path != STANDARD_INPUT and not path.exists():
            raise RelsimError(f"{path} does not exist. Name a {_KINDS} file, or a folder of them.")
        elif content_suffix(path) in _UNREADABLE:
            raise RelsimError(f"{path} is {_UNREADABLE[content_suffix(path)]}.")
        else:
            files.append(path)
    return list({file.resolve(): file for file in files}.values())


def _files_in(folder: Path, others: set[Path]) -> list[Path]:
    inside = [other for other in others if folder.resolve() in other.parents]
    visible = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not any(path.resolve().is_relative_to(other) for other in inside)
    )
    skipped = [path for path in visible if content_suffix(path) not in _SUFFIXES_READ_IN_FOLDERS]
    if len(skipped) == len(visible):
        raise RelsimError(f"{folder} holds no {_KINDS} file. Put the corpus there, or name its files.")
    if skipped:
        logger.warning("Skipped %d files that are not %s, such as %s.", len(skipped), _KINDS, skipped[0])
    return [path for path in visible if content_suffix(path) in _SUFFIXES_READ_IN_FOLDERS]


def size_of(path: Path) -> int:
    """Returns the bytes in a corpus file, or 0 for standard input."""
    return 0 if path == STANDARD_INPUT else path.stat().st_size


def read_corpus(
    files: Iterable[Path], on_progress: Callable[[int], None] = lambda _: None, fields: Sequence[str] = ()
) -> Iterator[str]:
    """Yields the texts of `files`, and tells `on_progress` the bytes read.

    `fields` name the columns or JSON fields, "text" by default.
    """
    files, done = list(files), 0
    if fields and (docbin := next((path for path in files if content_suffix(path) == ".spacy"), None)):
        raise RelsimError(f"{docbin} is a DocBin, which has no fields. Leave out --field, or the file.")

    def report(position: int) -> None:
        on_progress(done + position)

    for path in files:
        if content_suffix(path) == ".spacy":
            yield from _read_docbin(path)
        else:
            encoding = UTF_8 if content_suffix(path) in _JSON_SUFFIXES else None
            yield from _read_text(path, read_lines(path, on_progress=report, encoding=encoding), fields)
        done += size_of(path)
        report(0)


def _read_text(path: Path, lines: Iterator[tuple[int, str]], fields: Sequence[str]) -> Iterator[str]:
    lines = dropwhile(lambda numbered: numbered[1].isspace(), lines)
    if (first := next(lines, None)) is None:
        return
    suffix, lines = content_suffix(path), chain([first], lines)
    if suffix in _JSON_SUFFIXES or _JSON_START.match(first[1]):
        records = (parse_record(line, f"{path}, line {n}") for n, line in lines if not line.isspace())
        yield from _texts_of_records(records, fields or ["text"])
    elif suffix in _TABLE_SUFFIXES or fields:
        yield from read_columns(path, lines, fields or ["text"])
    else:
        yield from (line for _, line in lines if not line.isspace())


def _texts_of_records(records: Iterator[Record], fields: Sequence[str]) -> Iterator[str]:
    """A record may lack some of the fields, but a field that all lack is misspelt."""
    unseen, record = dict.fromkeys(fields), None
    for record in records:
        found = {name: texts for name in fields if (texts := record.texts(name)) is not None}
        if not found and len(fields) == 1 and fields[0] == "text":
            raise record.lacks("text")
        unseen = {name: None for name in unseen if name not in found}
        if text := "\n".join(chain.from_iterable(found.values())):
            yield text
    if record and unseen:
        name, others = next(iter(unseen)), list(record.fields)[:8]
        raise record.error(f'no line up to here has a "{name}" field; this one has {others}. Check --field.')


def _read_docbin(path: Path) -> Iterator[str]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    with open_bytes(path) as (stream, _):
        data = stream.read()
    try:
        yield from (doc.text for doc in DocBin().from_bytes(data).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError, zlib.error):
        raise RelsimError(f"{path} is not a whole DocBin. Save it again with `DocBin.to_disk`.") from None

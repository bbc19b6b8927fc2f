"""Documents from text and JSON Lines, in files or folders."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..errors import RelsimError
from .files import content_suffix, read_lines
from .records import parse_record

logger = logging.getLogger("spacy_relsim")

_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_SUFFIXES_READ_IN_FOLDERS = {"", ".txt", ".text", ".md", ".rst", ".jsonl", ".ndjson"}
_ARCHIVE_SUFFIXES = {".zip", ".tar", ".tgz", ".7z"}


def corpus_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, in an order that does not depend on the file system."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files += _files_in(path)
        elif not path.exists():
            raise RelsimError(f"{path} does not exist. Name a text or JSON Lines file, or a folder of them.")
        elif content_suffix(path) in _ARCHIVE_SUFFIXES:
            raise RelsimError(f"{path} is an archive of several files. Unpack it and name the folder.")
        else:
            files.append(path)
    return list({file.resolve(): file for file in files}.values())


def _files_in(folder: Path) -> list[Path]:
    visible = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    skipped = [path for path in visible if content_suffix(path) not in _SUFFIXES_READ_IN_FOLDERS]
    if len(skipped) == len(visible):
        raise RelsimError(f"{folder} holds no .txt or .jsonl file. Put the corpus there, or name its files.")
    if skipped:
        logger.warning("Skipped %d files that are not .txt or .jsonl, such as %s.", len(skipped), skipped[0])
    return [path for path in visible if content_suffix(path) in _SUFFIXES_READ_IN_FOLDERS]


def read_corpus(files: Iterable[Path], on_progress: Callable[[int], None] = lambda _: None) -> Iterator[str]:
    """The text of each line or JSON record. `on_progress` is told how many bytes have been read in all."""
    done = 0

    def report(position: int) -> None:
        on_progress(done + position)

    for path in files:
        lines = (
            (number, line) for number, line in read_lines(path, on_progress=report) if not line.isspace()
        )
        if (first := next(lines, None)) is not None:
            is_json = content_suffix(path) in _JSON_SUFFIXES or first[1].lstrip().startswith('{"')
            for number, line in chain([first], lines):
                yield from parse_record(line, f"{path}, line {number}").texts("text") if is_json else [line]
        done += path.stat().st_size
        report(0)

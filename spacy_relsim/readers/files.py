"""Opening users' files, compressed or not, with errors that say where the fault is."""

import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from ..errors import RelsimError

COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
MAX_LINE_CHARS = 200_000_000
STANDARD_INPUT = Path("-")


def content_suffix(path: Path) -> str:
    """ ".jsonl" for "a.jsonl" and for "A.JSONL.gz"."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED_SUFFIXES else suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BinaryIO, Callable[[], int]]]:
    """The decompressed stream, and a function that tells how many bytes of the file were read."""
    try:
        raw = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")
    except OSError as error:
        raise RelsimError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        with raw, xopen(raw, "rb", threads=0) as stream:
            yield stream, raw.tell if raw.seekable() else lambda: 0
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise RelsimError(f"{path} is truncated or damaged ({error}). Copy or download it again.") from None


def read_lines(
    path: Path, *, max_chars: int = MAX_LINE_CHARS, on_progress: Callable[[int], None] | None = None
) -> Iterator[tuple[int, str]]:
    """Numbered lines of UTF-8 text. `on_progress` is told how many bytes of the file have been read."""
    with open_bytes(path) as (stream, position):
        # Bad bytes are kept as surrogates, so that the error can name their line.
        text = TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(max_chars + 1), ""), 1):
            if len(line) > max_chars:
                raise RelsimError(
                    f"{path}, line {number}: over {max_chars:,} characters. Split it into lines."
                )
            if not _is_text(line):
                raise RelsimError(
                    f"{path}, line {number}: not UTF-8 text. Save the file as UTF-8 (in Excel, CSV UTF-8)."
                )
            if on_progress and number % 256 == 0:
                on_progress(position())
            yield number, line


def _is_text(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return "\0" not in line

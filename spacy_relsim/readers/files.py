"""Opening users' files, compressed or not, with errors that say where the fault is."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, RawIOBase, TextIOWrapper
from pathlib import Path
from typing import Any

import chardet
from xopen import xopen

from ..errors import RelsimError

COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
MAX_LINE_CHARS = 200_000_000
STANDARD_INPUT = Path("-")
UTF_8 = "utf-8-sig"

_BYTES_SAMPLED = 4 << 20
# Among all that chardet knows, a short Western table is often taken for another Latin code page.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1250"]
_WINDOWS = ("cp1252", "cp1250")
_NOT_WESTERN = re.compile("[À-ÿ]{5}")


def content_suffix(path: Path) -> str:
    """ ".jsonl" for "a.jsonl" and for "A.JSONL.gz"."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED_SUFFIXES else suffix


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each decompressor that xopen may choose has an error class of its own
        raise RelsimError(f"{path} is truncated or damaged ({error}). Copy or download it again.") from None


class _Decompressed(RawIOBase):
    def __init__(self, path: Path, stream: Any) -> None:
        self._path, self._stream = path, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reporting_damage(self._path):
            return self._stream.readinto(buffer)


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BufferedReader, Callable[[], int]]]:
    """The decompressed stream, and a function that tells how many bytes of the file were read."""
    try:
        raw = sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")
    except OSError as error:
        raise RelsimError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    with raw, ExitStack() as stack:
        with _reporting_damage(path):
            stream = stack.enter_context(xopen(raw, "rb", threads=0))
        position = raw.tell if raw.seekable() else lambda: 0
        yield BufferedReader(_Decompressed(path, stream), _BYTES_SAMPLED), position


def read_lines(
    path: Path,
    *,
    max_chars: int = MAX_LINE_CHARS,
    on_progress: Callable[[int], None] | None = None,
    encoding: str | None = None,
    replace_bad_bytes: bool = False,
    allow_nul: bool = False,
) -> Iterator[tuple[int, str]]:
    """Numbered lines of text, in `encoding` or else in UTF-8, UTF-16 or Windows-1252.

    `on_progress` is told how many bytes of the file have been read. Bytes that are no text are an error,
    or U+FFFD with `replace_bad_bytes`.
    """
    with open_bytes(path) as (stream, position):
        encoding = encoding or _encoding_of(stream.peek())
        # Bad bytes are kept as surrogates, so that the error can name their line.
        text = TextIOWrapper(stream, encoding, "replace" if replace_bad_bytes else "surrogateescape")
        number = 0
        try:
            for number, line in enumerate(iter(lambda: text.readline(max_chars + 1), ""), 1):
                if len(line) > max_chars:
                    raise RelsimError(
                        f"{path}, line {number}: over {max_chars:,} characters. Split it into lines."
                    )
                if "\0" in line and not allow_nul:
                    raise RelsimError(
                        f"{path}, line {number}: a NUL, which is no text. Save it as plain text in UTF-8."
                    )
                if not _is_text(line) or (encoding in _WINDOWS and _is_garbled(line, encoding)):
                    raise _not_text(path, number)
                if on_progress and number % 256 == 0:
                    on_progress(position())
                yield number, line
        except UnicodeError:
            raise _not_text(path, number + 1) from None


def _encoding_of(sample: bytes) -> str:
    found = chardet.detect(sample, max_bytes=_BYTES_SAMPLED, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or UTF_8


def _not_text(path: Path, number: int) -> RelsimError:
    return RelsimError(
        f"{path}, line {number}: not UTF-8 text, or the file mixes encodings. "
        "Save it as UTF-8 (a table in Excel as CSV UTF-8)."
    )


def _is_text(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True


def _is_garbled(line: str, encoding: str) -> bool:
    """Nearly any bytes pass for Windows-1252, also those of another script, or of UTF-8 with one bad byte.

    Windows-1250 is too like it to be trusted, so a line passes only if it reads the same in both.
    """
    if line.isascii():
        return False
    raw = line.encode(encoding)
    is_western = not _NOT_WESTERN.search(line) and raw.decode("cp1252", "replace") == line
    return not is_western or "\ufffd" not in raw.decode(errors="replace")

"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import RelsimError

PARTIAL_SUFFIX = ".relsim-partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """`replacing`, for a file that the user named."""
    try:
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise RelsimError(
            f"Cannot write {path}: {error.strerror}. Name a file in a writable folder."
        ) from None


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode())

"""Files that appear whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import RelsimError

PARTIAL_SUFFIX = ".relsim-partial"


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[BinaryIO]:
    """The new file gets the permissions of the one that it replaces, or else those of `like`."""
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        old = next((one.stat() for one in (path, like) if one and one.exists()), None)
        partial.touch(0o600 if old else 0o666)
        with partial.open("wb") as file:
            if old:
                with suppress(PermissionError, AttributeError):  # not a member of the group; Windows
                    os.chown(partial, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                partial.chmod(stat.S_IMODE(old.st_mode))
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
    """Replaces the file at `path` with `text`, atomically."""
    with writing(path) as file:
        file.write(text.encode())

"""Files that appear whole or not at all, and that one writer changes at a time."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import RelsimError

PARTIAL_SUFFIX = ".relsim-partial"
_LOCK_SECONDS = 600


def stamp_of(path: Path) -> tuple[int, ...] | None:
    """Changes whenever the file does. None if there is none."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def locked(lock: Path, target: Path) -> Iterator[None]:
    """One writer of `target` at a time, who may lock again. The system frees the lock of one that dies."""
    from filelock import FileLock, Timeout  # slow to import, and only writers need it

    try:
        with FileLock(lock, timeout=_LOCK_SECONDS, is_singleton=True):
            yield
    except Timeout:
        raise RelsimError(
            f"Another process has been saving to {target} for {_LOCK_SECONDS // 60} minutes, so nothing "
            "was saved. Stop it or wait, and try again."
        ) from None
    except OSError as error:
        raise RelsimError(
            f"Cannot write to {target}: {error.strerror}. Free space or name another place."
        ) from None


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

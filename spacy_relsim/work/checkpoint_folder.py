"""The folder that holds a run's checkpoints."""

import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import RelsimError, ResumableError

logger = logging.getLogger("spacy_relsim")

_NAME = "relsim-work"
_LOCK = "lock"


def checkpoint_folder(work_dir: Path | None, output: Path | None) -> Path | None:
    """The same on every run that names these. None if neither is named."""
    if output is None:
        return work_dir and work_dir.expanduser() / _NAME
    mark = hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:12]
    return (work_dir or Path(tempfile.gettempdir())).expanduser() / f"{_NAME}-{mark}"


@contextmanager
def claimed(folder: Path | None) -> Iterator[Path]:
    """Locks `folder` for one run and yields it. None stands for a temporary one.

    A named folder outlasts an interruption. Success removes it, as does bad input to a fresh run.
    """
    if folder is None:
        with tempfile.TemporaryDirectory(prefix="relsim-", ignore_cleanup_errors=True) as name:
            yield Path(name).resolve()
        return
    with _locked(folder := folder.absolute()):
        was_empty = _is_empty(folder)
        if not was_empty:
            logger.warning("Resuming from the finished work in %s.", folder)
        try:
            yield folder
        except BaseException as error:
            # A mistyped path in the second command must not cost the hours that the first one worked.
            is_bad_input = isinstance(error, RelsimError) and not isinstance(error, ResumableError)
            if _is_empty(folder) or (was_empty and is_bad_input):
                shutil.rmtree(folder, ignore_errors=True)
            else:
                logger.warning(
                    "The finished work stays in %s. Run the same again to resume, or remove it.", folder
                )
            raise
        shutil.rmtree(folder, ignore_errors=True)


def _is_empty(folder: Path) -> bool:
    return not any(path.is_file() and path.name != _LOCK for path in folder.rglob("*"))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if folder.parent.is_file():
        raise RelsimError(f"{folder.parent} is a file. Name a folder as --work-dir.")
    try:
        folder.parent.mkdir(exist_ok=True)  # but not its parents, which may be a disk that is not mounted
        with suppress(FileExistsError):
            folder.mkdir(0o700)
        about = folder.lstat()
    except OSError as error:
        raise RelsimError(
            f"Cannot work in {folder.parent}: {error.strerror}. Name another --work-dir."
        ) from None
    # Checkpoints are pickles, so whoever can write them can run code as this user.
    if os.name == "posix" and (about.st_uid != os.getuid() or about.st_mode & 0o022 or not folder.is_dir()):
        raise RelsimError(
            f"{folder} is not a folder that only you can write. Remove it, or name another --work-dir."
        )
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise RelsimError(
            f"Another run is using {folder}. Wait for it, or name another --work-dir."
        ) from None
    try:
        yield
    finally:
        lock.release()

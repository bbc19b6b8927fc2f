"""Keeps this process and its workers within a memory limit."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Thread

import psutil

from ..errors import RelsimError, ResumableError
from . import spill

GB = 10**9
MIN_LIMIT = GB
_RESERVED = 0.8 * GB  # for the libraries, the vocabulary and the training pairs
_PER_WORKER = 0.55 * GB
_RELEASE_FROM = 0.75  # of the limit
_SECONDS_BETWEEN_LOOKS = 0.01
_LOOKS_BETWEEN_HEAD_COUNTS = 25
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*([kmgt])(i?)b?", re.IGNORECASE)


def parse_limit(limit: int | float | str) -> int:
    """Bytes, from a number of them or from a size like "4GB" or "1500 MiB"."""
    if isinstance(limit, str):
        if not (size := _SIZE.fullmatch(limit.strip())):
            raise RelsimError(
                f"The memory limit {limit!r} is no size with a unit. Write it like 4GB or 1500MB."
            )
        limit = float(size[1]) * (1024 if size[3] else 1000) ** ("kmgt".index(size[2].lower()) + 1)
    if not limit >= MIN_LIMIT:
        raise RelsimError(
            f"The memory limit is {limit / GB:.2g} GB. Training needs {MIN_LIMIT // GB}GB or more."
        )
    return int(limit)


@dataclass
class Budget:
    limit: int | None = None
    overdraft: int = 0  # the most that was in use past the limit, with all spilled pages released

    def affordable(self, workers: int) -> int:
        return (
            workers
            if self.limit is None
            else max(1, min(workers, int((self.limit - _RESERVED) / _PER_WORKER)))
        )

    def can_keep(self, size: int) -> bool:
        """Whether so many mapped bytes may stay in memory for as long as training runs."""
        return self.limit is None or size < (self.limit - _RESERVED) / 4

    def check(self) -> None:
        if self.limit and self.overdraft:
            raise ResumableError(
                f"What training cannot spill to disk took {(self.limit + self.overdraft) / GB:.2f} GB, and "
                f"the limit is {self.limit / GB:.2f} GB. Raise --memory-limit, or lower --workers."
            )


@contextmanager
def guarded(budget: Budget) -> Iterator[None]:
    """All that grows with the corpus lies in mapped files. Near the limit, a thread releases their pages."""
    if budget.limit is None:
        yield
        return
    is_over = Event()
    guard = Thread(target=_guard, args=(budget, budget.limit, is_over), daemon=True)
    guard.start()
    try:
        yield
    finally:
        is_over.set()
        guard.join()


def _guard(budget: Budget, limit: int, is_over: Event) -> None:
    process, looks = psutil.Process(), 0
    others = set(process.children(recursive=True))  # the caller's own
    # glibc keeps freed memory until it is asked for it.
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if psutil.LINUX else None
    while not is_over.wait(_SECONDS_BETWEEN_LOOKS):
        if looks % _LOOKS_BETWEEN_HEAD_COUNTS == 0:
            members = [process, *(set(process.children(recursive=True)) - others)]
        looks += 1
        if _usage(members)[0] > _RELEASE_FROM * limit:
            spill.release()
            if trim:
                trim(0)
            budget.overdraft = max(budget.overdraft, _usage(members)[1] - limit)


def _usage(members: list[psutil.Process]) -> tuple[int, int]:
    """Resident bytes, and those among them that no file backs."""
    resident = private = 0
    for member in members:
        with suppress(psutil.Error):
            memory = member.memory_info()
            resident += memory.rss
            private += memory.rss - getattr(memory, "shared", 0)
    return resident, private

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
_SECONDS_BETWEEN_CHECKS = 0.01
_CHECKS_BETWEEN_PROCESS_LISTS = 25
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
    """A run's memory limit in bytes, or None, and how far it has been passed."""

    limit: int | None = None
    excess: int = 0  # the most that was in use past the limit, with all spilled pages released

    def max_workers(self, workers: int) -> int:
        """Returns how many of `workers` fit within the limit, and at least one."""
        return (
            workers
            if self.limit is None
            else max(1, min(workers, int((self.limit - _RESERVED) / _PER_WORKER)))
        )

    def can_keep(self, size: int) -> bool:
        """Whether so many mapped bytes may stay in memory for as long as training runs."""
        return self.limit is None or size < (self.limit - _RESERVED) / 4

    def check(self) -> None:
        """Raises if memory that cannot spill has passed the limit."""
        if self.limit and self.excess:
            raise ResumableError(
                f"What training cannot spill to disk took {(self.limit + self.excess) / GB:.2f} GB, and "
                f"the limit is {self.limit / GB:.2f} GB. Raise --memory-limit, or lower --workers."
            )


@contextmanager
def guarded(budget: Budget) -> Iterator[None]:
    """Keeps the block within `budget`: near the limit, a thread releases the pages of mapped files."""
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
    process, checks = psutil.Process(), 0
    others = set(process.children(recursive=True))  # the caller's own
    # glibc keeps freed memory until it is asked for it.
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if psutil.LINUX else None
    while not is_over.wait(_SECONDS_BETWEEN_CHECKS):
        if checks % _CHECKS_BETWEEN_PROCESS_LISTS == 0:
            members = [process, *(set(process.children(recursive=True)) - others)]
        checks += 1
        if _usage(members)[0] > _RELEASE_FROM * limit:
            spill.release()
            if trim:
                trim(0)
            budget.excess = max(budget.excess, _usage(members)[1] - limit)


def _usage(members: list[psutil.Process]) -> tuple[int, int]:
    """Resident bytes, and those among them that no file backs."""
    resident = private = 0
    for member in members:
        with suppress(psutil.Error):
            memory = member.memory_info()
            resident += memory.rss
            private += memory.rss - getattr(memory, "shared", 0)
    return resident, private

"""Runs the tasks of a stage on the workers, in order, with a progress bar."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed
from rich.progress import Progress
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Work:
    """Tasks are cut by the data alone and merged in order, so the number of workers changes no result."""

    folder: Path  # for what does not fit in memory
    workers: int = 1
    progress: Progress = field(default_factory=lambda: Progress(disable=True))

    def map(self, title: str, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """For tasks that spend their time in compiled code, which threads can share."""
        bar = self.progress.add_task(title, total=len(items))
        pool = ThreadPoolExecutor(self.workers)
        try:
            for result in pool.map(task, items):
                self.progress.advance(bar)
                yield result
        finally:
            pool.shutdown(cancel_futures=True)

    def map_in_processes(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """For tasks that spend their time in Python. Items are read only as the workers need them."""
        pool = Parallel(self.workers, return_as="generator", batch_size=1, pre_dispatch="n_jobs+1")
        return pool(delayed(task)(item) for item in items)

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        bar = self.progress.add_task(title, total=None)
        yield
        self.progress.update(bar, total=1, completed=1)


def blocks(costs: np.ndarray, budget: int) -> list[range]:
    """Consecutive ranges whose costs add up to about the budget."""
    block_of = (np.cumsum(costs) - costs) // budget
    edges = [0, *(np.flatnonzero(np.diff(block_of)) + 1).tolist(), len(costs)]
    return [range(start, stop) for start, stop in pairwise(edges)]


@contextmanager
def working(workers: int | None = None, progress: Progress | None = None) -> Iterator[Work]:
    # BLAS sums in another order on another number of threads, so the workers get one each.
    with TemporaryDirectory(prefix="relsim-", ignore_cleanup_errors=True) as folder, threadpool_limits(1):
        yield Work(Path(folder), workers or min(cpu_count(), 8), progress or Progress(disable=True))

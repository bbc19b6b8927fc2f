"""Where tasks run. A task writes its result to a file, so a runner only has to tell when each is done."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor

from . import spill

Task = Callable[[Any], Any]
Job = tuple[Any, Path]  # an item, and the file for its result


class Runner(Protocol):
    """Runs a task on the item of each job, and saves the result in the job's file."""

    def run(self, task: Task, jobs: list[Job]) -> Iterator[None]:
        """For tasks that spend their time in compiled code. Yields as each job ends."""

    def stream(self, task: Task, jobs: Iterable[Job]) -> Iterator[None]:
        """For tasks that spend their time in Python. Jobs are read only as the workers need them."""


def run_job(task: Task, item: Any, path: Path) -> None:
    """Saves `task(item)` in `path`, unless it is there already."""
    if not path.exists():  # a cluster runs a job again if its worker died, finished or not
        spill.save(path, task(item))


@dataclass(frozen=True)
class LocalRunner:
    """A `Runner` on this machine: threads for compiled code, and processes for Python."""

    workers: int = 1

    def run(self, task: Task, jobs: list[Job]) -> Iterator[None]:
        pool = ThreadPoolExecutor(self.workers)
        try:
            yield from pool.map(lambda job: run_job(task, *job), jobs)
        finally:
            pool.shutdown(cancel_futures=True)

    def stream(self, task: Task, jobs: Iterable[Job]) -> Iterator[None]:
        pool = Parallel(self.workers, return_as="generator", batch_size=1, pre_dispatch="n_jobs+1")
        yield from pool(delayed(run_job)(task, *job) for job in jobs)
        if self.workers > 1:
            get_reusable_executor(reuse=True).shutdown()  # idle processes would hold their memory for minutes

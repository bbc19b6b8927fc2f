"""Sets up the folder, the workers and the memory guard of one run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

from joblib import cpu_count
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from ..errors import RelsimError
from .checkpoint_folder import claimed
from .memory import Budget, guarded, parse_limit
from .runners import LocalRunner, Runner
from .stages import Work, code_version


@contextmanager
def working(
    workers: int | None = None,
    progress: Progress | None = None,
    *,
    folder: Path | None = None,
    memory_limit: int | str | None = None,
    scheduler: str | None = None,
) -> Iterator[Work]:
    """Yields the `Work` of one run. The arguments are those of `train`.

    Checkpoints go in `folder`. Without one, they are temporary.
    """
    if workers and scheduler is not None:
        raise RelsimError("With --scheduler, the cluster's workers do the work. Leave out --workers.")
    budget = Budget(None if memory_limit is None else parse_limit(memory_limit))
    if scheduler is not None and not find_spec("distributed"):
        raise RelsimError("--scheduler needs Dask. Install it with `pip install 'dask[distributed]'`.")
    with ExitStack() as stack:
        folder = stack.enter_context(claimed(folder))
        runner: Runner = LocalRunner(budget.max_workers(workers or min(cpu_count(), 8)))
        if scheduler is not None:
            from .dask_runner import connected

            runner = stack.enter_context(connected(scheduler, folder))
        stack.enter_context(guarded(budget))
        # BLAS sums in another order on another number of threads, so the workers get one each.
        stack.enter_context(threadpool_limits(1))
        work = Work(folder, runner, progress or Progress(disable=True), budget)
        yield work.scoped("code", code_version())

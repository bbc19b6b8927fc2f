"""Runs tasks on a Dask cluster whose workers share the work folder."""

import re
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, as_completed
from distributed.comm import CommClosedError
from threadpoolctl import threadpool_limits

from ..errors import RelsimError, ResumableError
from . import spill
from .runners import Job, Task, run_job
from .stages import code_version

_CONNECT_SECONDS = 10
_WAIT_FOR_WORKER_SECONDS = 60
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")


@dataclass(frozen=True)
class ClusterRunner:
    """A `Runner` whose tasks run on the workers of a Dask cluster."""

    client: Client

    def run(self, task: Task, jobs: list[Job]) -> Iterator[None]:
        # A task holds the index and the vectors, so workers map it from the folder.
        saved = jobs[0][1].with_name(f"task-{uuid.uuid4().hex}")
        spill.save(saved, task, by_reference=True)
        yield from self._submit(_run_saved, saved, jobs, len(jobs))
        saved.unlink()

    def stream(self, task: Task, jobs: Iterable[Job]) -> Iterator[None]:
        return self._submit(run_job, task, jobs, 2 * sum(self.client.nthreads().values()) + 1)

    def _submit(self, run: Any, task: Any, jobs: Iterable[Job], at_once: int) -> Iterator[None]:
        pending = as_completed(loop=self.client.loop)
        with _explaining_failure():
            for job in jobs:
                pending.add(self.client.submit(run, task, *job, pure=False))
                if pending.count() >= at_once:
                    yield next(pending).result()
            for future in pending:
                yield future.result()


@contextmanager
def connected(address: str, folder: Path) -> Iterator[ClusterRunner]:
    """Yields a runner for the scheduler at `address`, once its workers have this code and see `folder`."""
    if not _ADDRESS.fullmatch(address):
        raise RelsimError("--scheduler is not a Dask scheduler's address. Write it like tcp://10.0.0.5:8786.")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise ResumableError(
            f"Cannot reach a Dask scheduler at {address} ({error}). "
            "Start `dask scheduler`, and check the address."
        ) from None
    try:
        with _explaining_failure():
            _check_workers(client, folder)
        yield ClusterRunner(client)
    finally:
        client.close(timeout=_CONNECT_SECONDS)


def _check_workers(client: Client, folder: Path) -> None:
    def has_relsim() -> bool:
        """Travels by value, as `look` does. A scheduler unpickles the tasks that it hands on."""
        from importlib.util import find_spec

        return bool(find_spec("spacy_relsim"))

    if not client.run_on_scheduler(has_relsim):
        raise ResumableError("The Dask scheduler lacks spacy-relsim. Install it there, as on the workers.")
    try:
        client.wait_for_workers(1, _WAIT_FOR_WORKER_SECONDS)
    except TimeoutError:
        raise ResumableError("The cluster has no worker. Start one with `dask worker ADDRESS`.") from None
    (mark := folder / f"mark-{uuid.uuid4().hex}").touch()

    def look() -> tuple[str | None, bool]:
        """Travels by value, so that a worker without relsim can say so."""
        import os

        try:
            from .stages import code_version
        except ImportError:
            return None, False
        return code_version(), os.access(mark, os.R_OK | os.W_OK)

    try:
        answers = client.run(look)
    finally:
        mark.unlink()
    for worker, (version, sees_folder) in answers.items():
        if version != code_version():
            raise ResumableError(
                f"The worker {worker} lacks this version of spacy-relsim, NumPy, SciPy or spaCy. "
                "Install the same ones there."
            )
        if not sees_folder:
            raise ResumableError(
                f"The worker {worker} cannot use {folder}. Name a --work-dir that every machine has at "
                "the same path, and run the workers as the same user."
            )


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise ResumableError(
            "One task killed several workers in turn. Give each worker more memory."
        ) from None
    except (CancelledError, CommClosedError):
        raise ResumableError("The Dask scheduler went away. Start it again.") from None


def _run_saved(saved: Path, item: Any, path: Path) -> None:
    if not path.exists():
        run_job(_load_task(saved), item, path)
        spill.release()  # Dask counts mapped pages against a worker's memory limit


@lru_cache(1)
def _load_task(saved: Path) -> Task:
    threadpool_limits(1)
    return spill.load(saved)

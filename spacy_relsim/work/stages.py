"""Runs the stages of training, and keeps each finished task on disk."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, TypeVar

import joblib
import numpy as np
from numpy.typing import DTypeLike
from rich.progress import Progress

from . import spill
from .memory import Budget
from .runners import LocalRunner, Runner

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Results(Generic[Result]):
    """The results of a stage's tasks, in order. Each is read from disk when it is asked for."""

    paths: list[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, number: int) -> Result:
        return spill.load(self.paths[number])

    def __iter__(self) -> Iterator[Result]:
        return map(spill.load, self.paths)

    @property
    def numbers(self) -> range:
        return range(len(self.paths))


@dataclass(frozen=True)
class Work:
    """Runs stages in a folder of checkpoints.

    Tasks are cut by the data alone and merged in order, so where and when they run changes no result. A
    checkpoint is known by its folder and title, so all that it depends on must have gone through `scoped`.
    """

    folder: Path
    runner: Runner = field(default_factory=LocalRunner)
    progress: Progress = field(default_factory=lambda: Progress(disable=True))
    budget: Budget = field(default_factory=Budget)

    def scoped(self, name: str, *inputs: Any) -> "Work":
        """Returns a `Work` for stages that also depend on `inputs`.

        The checkpoints that were made under this `name` for other inputs are removed.
        """
        folder = self.folder / f"{name}-{joblib.hash(inputs)[:16]}"
        for stale in set(self.folder.glob(f"{name}-*")) - {folder}:
            shutil.rmtree(stale)
        folder.mkdir(exist_ok=True)
        return replace(self, folder=folder)

    def quiet(self) -> "Work":
        """Returns a `Work` that shows no progress, for steps too short to be worth a line."""
        return replace(self, progress=Progress(disable=True))

    def map(self, title: str, task: Callable[[Item], Result], items: Sequence[Item]) -> Results[Result]:
        """Returns `task(item)` for each item. It suits compiled code, and may run on other machines."""
        (folder := self._path(title)).mkdir(exist_ok=True)
        paths = [folder / str(number) for number in range(len(items))]
        if jobs := [(item, path) for item, path in zip(items, paths, strict=True) if not path.exists()]:
            bar = self.progress.add_task(title, total=len(items), completed=len(items) - len(jobs))
            for _ in self.runner.run(task, jobs):
                self.budget.check()
                self.progress.advance(bar)
        return Results(paths)

    def map_texts(self, title: str, task: Callable[[str], Result], texts: Iterable[str]) -> Results[Result]:
        """Returns `task(text)` for each text. It suits Python code, and reads `texts` only once."""
        (folder := self._path(title)).mkdir(exist_ok=True)
        paths: list[Path] = []

        def jobs() -> Iterator[tuple[str, Path]]:
            for text in texts:
                paths.append(folder / hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32])
                if not paths[-1].exists():
                    yield text, paths[-1]

        for _ in self.runner.stream(task, jobs()):
            self.budget.check()
        return Results(paths)

    def checkpoint(self, title: str, compute: Callable[["Work"], Result]) -> Result:
        """Returns what `compute` gives, from disk if an earlier run finished it.

        It runs in this process, and gets a `Work` whose checkpoints are removed when it is done.
        """
        path = self._path(title)
        if not path.exists():
            (inner := path.with_suffix(".parts")).mkdir(exist_ok=True)
            with self.step(title):
                spill.save(path, compute(replace(self, folder=inner)))
            shutil.rmtree(inner, ignore_errors=True)
        return spill.load(path)

    def each(self, title: str, values: Iterable[Result]) -> Results[Result]:
        """Puts values on disk as they come."""
        (folder := self._path(title)).mkdir(exist_ok=True)
        paths: list[Path] = []
        for value in values:
            paths.append(folder / str(len(paths)))
            spill.save(paths[-1], value)
        return Results(paths)

    def joined(self, title: str, parts: Iterable[np.ndarray], dtype: DTypeLike) -> np.ndarray:
        """The parts end to end in one flat array on disk."""
        if not (path := self._path(title)).exists():
            spill.save_joined(path, parts, dtype)
        return spill.load_joined(path, dtype)

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        """Shows the block as a line of progress, and checks the memory limit after it."""
        bar = self.progress.add_task(title, total=None)
        yield
        self.budget.check()
        self.progress.update(bar, total=1, completed=1)

    def _path(self, title: str) -> Path:
        return self.folder / re.sub(r"\W+", "_", title.lower())


def blocks(costs: np.ndarray, budget: int) -> list[range]:
    """Consecutive ranges whose costs add up to about the budget."""
    block_of = (np.cumsum(costs) - costs) // budget
    edges = [0, *(np.flatnonzero(np.diff(block_of)) + 1).tolist(), len(costs)]
    return [range(start, stop) for start, stop in pairwise(edges)]


@cache
def code_version() -> str:
    """Returns a hash of relsim's source and its numerical libraries' versions.

    Checkpoints and workers of other code would give a model that neither would train alone.
    """
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return joblib.hash((sources, [version(name) for name in ("numpy", "scipy", "spacy")]))

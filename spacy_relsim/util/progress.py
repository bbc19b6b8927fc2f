"""Progress on standard error: bars in a terminal, and a line for each stage in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn


class _Lines(Progress):
    def add_task(self, description: str, *args: Any, **kwargs: Any) -> TaskID:
        self.console.log(description)
        return super().add_task(description, *args, **kwargs)

    def stop(self) -> None:
        """There is no display to close."""


def progress_bars(quiet: bool = False) -> Progress:
    """Returns the commands' progress display, which shows nothing if `quiet`."""
    console = Console(stderr=True, log_path=False, quiet=quiet)
    if not console.is_terminal:
        return _Lines(console=console, disable=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=console, disable=quiet)


@contextmanager
def stage_bars(first_stage: str) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function of a stage, its work done and its total. Nothing shows in a pipe or a log."""
    tasks: dict[str, TaskID] = {}
    with progress_bars(quiet=not sys.stderr.isatty()) as bars:

        def on_progress(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        on_progress(first_stage, 0, 1)
        yield on_progress
        on_progress(first_stage, 1, 1)

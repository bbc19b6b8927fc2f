"""Progress on standard error: bars in a terminal, and a line for each stage in a log."""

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

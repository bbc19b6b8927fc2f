"""What all commands share: options, output, and errors without a traceback."""

import json
import logging
import signal
import sys
import warnings
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..api import Model, load, own_folder
from ..errors import RelsimError, UnknownTermWarning
from ..model.storage import DECISIONS

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, help="Default: one a core, up to 8. Changes no result.")
]
QuietOption = Annotated[bool, typer.Option("--quiet", "-q", help="No progress bars.")]


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", metavar="DIR", help="Or an installed one, such as de. Default: en."),
    ] = None
    decisions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your decisions. Default: decisions.tsv in --model.")
    ] = None

    def load(self) -> Model:
        return load(self.model, decisions=self.decisions)

    def decisions_file(self) -> Path | None:
        """Where new decisions go. The packaged model has no such place."""
        folder = own_folder(self.model)
        return self.decisions or (folder and folder / DECISIONS)


class Commands(TyperGroup):
    """Prints errors and warnings as single lines, and leaves the process's handlers as it found them."""

    def invoke(self, ctx: Any) -> Any:
        handler = _WarningHandler(logging.WARNING)
        logging.getLogger("spacy_relsim").addHandler(handler)
        on_termination = signal.getsignal(signal.SIGTERM)
        try:
            with warnings.catch_warnings(category=UnknownTermWarning, action="always"):
                warnings.showwarning = lambda message, *_, **__: warn(str(message))
                return super().invoke(ctx)
        except RelsimError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None
        finally:
            logging.getLogger("spacy_relsim").removeHandler(handler)
            if signal.getsignal(signal.SIGTERM) != on_termination:
                signal.signal(signal.SIGTERM, on_termination)


class _WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"spacy-relsim {version('spacy-relsim')}")
        raise typer.Exit


def version_option(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Declares --version, which prints before any command is required."""


def exit_when_terminated() -> None:
    """Makes SIGTERM exit cleanly until the command ends, so that scratch files and indices are removed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def warn(message: str) -> None:
    """Prints a warning to standard error."""
    typer.echo(f"Warning: {message}", err=True)


def printable(line: str) -> str:
    """Without codes that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in line)


def show(as_json: bool, data: Any, text: str) -> None:
    """Prints `data` as JSON if `as_json`, and else `text`."""
    if as_json:
        typer.echo(json.dumps(data, ensure_ascii=False))
    elif text:
        typer.echo(text)


def is_given(context: typer.Context, option: str) -> bool:
    """Whether the user typed the option, even with its default value."""
    origin = context.get_parameter_source(option)
    return origin is not None and origin.name != "DEFAULT"

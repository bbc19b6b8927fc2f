"""`relsim group`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..errors import RelsimError
from ..scoring.model import MAX_GROUPED_TERMS
from .common import JsonOption, ModelOptions, show
from .option_groups import grouped

app = typer.Typer()

_MAX_LINES = 100 * MAX_GROUPED_TERMS  # a column repeats its terms


@app.command()
@grouped
def group(
    *,
    file: Annotated[
        Path, typer.Argument(help="One term a line, or a table with --field. - is standard input.")
    ],
    field: Annotated[str | None, typer.Option(help="The column or JSON field with the terms.")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The score that every pair of a group needs.")
    ] = None,
    model: ModelOptions,
    as_json: JsonOption = False,
) -> None:
    """Group a list of tags, skills or other terms by meaning. Prints a group a line, parted by tabs."""
    groups = model.load().group(read_terms(file, field), threshold)
    show(as_json, groups, "\n".join(map("\t".join, groups)))


def read_terms(file: Path, field: str | None = None) -> list[str]:
    """Returns the distinct terms of a file, in order."""
    from ..readers.corpus import corpus_files, read_corpus

    texts = read_corpus(corpus_files([file]), fields=[field] if field else ())
    lines = list(islice((line for text in texts for line in text.splitlines()), _MAX_LINES + 1))
    if len(lines) > _MAX_LINES:
        raise RelsimError(f"{file} has over {_MAX_LINES:,} lines. Remove the repeats, or split it.")
    if not (terms := [term for term in dict.fromkeys(" ".join(line.split()) for line in lines) if term]):
        raise RelsimError(f"{file} has no terms. Put one on each line.")
    return terms

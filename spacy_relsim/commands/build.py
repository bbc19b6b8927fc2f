"""`relsim build`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import RelsimError
from .common import JsonOption, QuietOption, WorkersOption, exit_when_terminated, show

app = typer.Typer()


@app.command()
def build(
    recipe: Annotated[Path, typer.Argument(help="A TOML file that names the inputs.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, or a model to replace.")
    ],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Holds the inputs. Default: the recipe's folder.")
    ] = None,
    workers: WorkersOption = None,
    work_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where checkpoints go. Default: TMPDIR.")
    ] = None,
    quiet: QuietOption = False,
    as_json: JsonOption = False,
) -> None:
    """Build a model with senses and knowledge, from a corpus and dictionaries.

    If it is interrupted, the same command resumes it.
    """
    from ..building.recipe import read_recipe

    inputs = read_recipe(recipe.expanduser(), data and data.expanduser())
    exit_when_terminated()

    from ..building import pipeline
    from ..util.progress import progress_bars

    try:
        with progress_bars(quiet) as progress:
            model = pipeline.build(
                inputs, output.expanduser(), workers=workers, work_dir=work_dir, progress=progress
            )
    except OSError as error:
        raise RelsimError(
            f"Cannot write scratch files: {error.strerror}. Free space, or name another --work-dir."
        ) from None
    counts = model.metadata.counts
    kinds = ("terms", "rare_names", "concepts", "synonym_pairs")
    summary = ", ".join(f"{counts[kind]:,} {kind.replace('_', ' ')}" for kind in kinds)
    show(as_json, {"id": model.id, "output": str(output), **counts}, f"Saved {output}: {summary}.")

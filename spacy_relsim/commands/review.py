"""`relsim review`."""

from pathlib import Path
from typing import Annotated

import typer

from ..api import load
from ..errors import RelsimError
from .common import JsonOption, ModelOption, show, warn

app = typer.Typer()


@app.command()
def review(
    table: Annotated[Path, typer.Argument(help="From `relsim synonyms --table`, with decisions filled in.")],
    model: ModelOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Default: the model's own folder.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Apply your accepted and rejected synonyms to a model."""
    from ..editing.decisions import apply_decisions
    from ..editing.review_table import read_decisions
    from ..model.folder import check_writable, locked

    if output is None and (model is None or (str(model) == "en" and not model.is_dir())):
        raise RelsimError(
            "The packaged model is never changed. Name yours with --model, or add --output DIR."
        )
    folder = Path(output or model or "").expanduser()
    check_writable(folder)
    loaded = load(model)
    decisions = read_decisions(table, loaded)
    added = sorted({term for decision in decisions for term in decision[:2] if term not in loaded})
    for term in (term for one in decisions if not one.is_accepted for term in one[:2]):
        if term not in loaded:
            warn(f"The model lacks the rejected term {term!r}. Check its spelling.")
        elif loaded.vocabulary.find(term.upper()) != loaded.vocabulary.find(term):
            warn(f"{term!r} and {term.upper()!r} are two terms, and the rejection is only of the first.")
    with locked(folder):  # and loaded again, in case a training has just replaced the model
        apply_decisions(load(model), decisions).to_disk(folder)
        revised = load(folder)
    accepted = sum(decision.is_accepted for decision in decisions)
    counts = {"accepted": accepted, "rejected": len(decisions) - accepted}
    text = f"Saved {folder}: {counts['accepted']:,} accepted, {counts['rejected']:,} rejected."
    new_terms = f" New terms: {', '.join(added[:20])}{' and more' * (len(added) > 20)}." if added else ""
    show(as_json, {"id": revised.id, "output": str(folder), **counts, "new_terms": added}, text + new_terms)

"""`relsim review`."""

from pathlib import Path
from typing import Annotated

import typer

from ..api import load, review_folder
from ..errors import RelsimError
from .common import JsonOption, ModelOption, show, warn

app = typer.Typer()


@app.command()
def review(
    table: Annotated[
        Path,
        typer.Argument(
            help="A table from `relsim synonyms --table` with decisions filled in, or Solr rules."
        ),
    ],
    model: ModelOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Default: the model's own folder.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Apply your accepted and rejected synonyms to a model."""
    from ..editing.review_table import is_verdict, read_decisions
    from ..editing.solr_import import Imported, decisions_of
    from ..model.folder import check_writable
    from ..readers.solr import is_solr_file, read_rules

    if output is None and (model is None or (str(model) == "en" and not model.is_dir())):
        raise RelsimError(
            "The packaged model is never changed. Name yours with --model, or add --output DIR."
        )
    folder = Path(output or model or "").expanduser()
    check_writable(folder)
    loaded = load(model)
    if is_solr_file(table, is_verdict):
        decisions, unused, opposites = decisions_of(read_rules(table), loaded)
    else:
        decisions, unused, opposites = Imported(read_decisions(table, loaded), [], [])
    for rule, reason in unused:
        warn(f"Line {rule.line} is not used, since {reason}: {rule.text!r}")
    for rule, first, second in opposites:
        warn(f"Line {rule.line}: the model takes {first!r} and {second!r} for opposites. They are accepted.")
    added = sorted({term for decision in decisions for term in decision[:2] if term not in loaded})
    for term in (term for one in decisions if not one.is_accepted for term in one[:2]):
        if term not in loaded:
            warn(f"The model lacks the rejected term {term!r}. Check its spelling.")
        elif loaded.vocabulary.find(term.upper()) != loaded.vocabulary.find(term):
            warn(f"{term!r} and {term.upper()!r} are two terms, and the rejection is only of the first.")
    revised = review_folder(folder, decisions, base=model or "en")
    accepted = sum(decision.is_accepted for decision in decisions)
    counts = {"accepted": accepted, "rejected": len(decisions) - accepted}
    text = f"Saved {folder}: {counts['accepted']:,} accepted, {counts['rejected']:,} rejected."
    new_terms = f" New terms: {', '.join(added[:20])}{' and more' * (len(added) > 20)}." if added else ""
    listed = {
        "new_terms": added,
        "unused": [{"line": rule.line, "rule": rule.text, "reason": reason} for rule, reason in unused],
        "opposites": [{"line": rule.line, "terms": terms} for rule, *terms in opposites],
    }
    text += f" {len(unused):,} rules were not used." * bool(unused)
    show(as_json, {"id": revised.id, "output": str(folder), **counts, **listed}, text + new_terms)

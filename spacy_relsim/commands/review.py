"""`relsim review`."""

from pathlib import Path
from typing import Annotated

import typer

from ..api import load, own_folder
from ..decisions.changes import planned
from ..decisions.rule import Rule
from ..errors import RelsimError
from ..model.relations import Relation
from ..model.storage import DECISIONS
from ..scoring.model import StoredModel
from .common import JsonOption, ModelOptions, show, warn
from .option_groups import grouped

app = typer.Typer()

_SHOWN = 20  # warnings of each kind


@app.command()
@grouped
def review(
    file: Annotated[
        Path, typer.Argument(help="Solr rules, a review table with decisions filled in, or a decisions file.")
    ],
    model: ModelOptions,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Copy the model here, with the decisions."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier decisions that say the opposite.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add synonym rules, or accepted and rejected pairs, to your decisions file."""
    from ..review.decisions_file import DecisionsFile
    from ..review.imports import read_import

    if output and model.decisions:
        raise RelsimError("--decisions and --output each name where the decisions go. Leave out --output.")
    if (path := output.expanduser() / DECISIONS if output else model.decisions_file()) is None:
        raise RelsimError("Name the file that keeps your decisions: add --decisions decisions.tsv.")
    loaded = load(model.model)
    lines = read_import(file, loaded.overlay.key)
    if output and own_folder(output) != own_folder(model.model):
        loaded.to_disk(output)
    rules = [line.rule for line in lines if line.rule]
    saved = DecisionsFile(path, loaded.overlay)
    change = saved.change(lambda decisions: planned(decisions, rules, lambda *_: overwrite))

    unused = [{"line": one.number, "rule": one.text, "reason": one.fault} for one in lines if one.fault]
    opposites = [
        {"line": line.number, "terms": pair}
        for line in lines
        if line.number
        for pair in line.pairs()
        if loaded.pair_scorer.relation(*map(loaded.resolver.resolve, pair)) == Relation.ANTONYM
    ]
    kept = [{"rule": _described(new), "earlier": _described(old)} for new, old in change.kept]
    _warn_of(unused, "Line {line} is not used, since {reason}: {rule!r}")
    _warn_of(
        opposites,
        "Line {line}: the model takes {terms[0]!r} and {terms[1]!r} for opposites. They are accepted.",
    )
    _warn_of(kept, "{earlier} stands against {rule}. To replace it, add --overwrite.")
    _warn_of(
        _unknown_rejected(rules, loaded), "The model lacks the rejected term {term!r}. Check its spelling."
    )
    _warn_of([{"rule": _described(rule)} for rule in change.removed], "{rule} was replaced.")
    accepted = _pair_count([rule for rule in change.added if rule.is_accepted])
    rejected = _pair_count([rule for rule in change.added if not rule.is_accepted])
    data = {"decisions": str(path), "accepted": accepted, "rejected": rejected}
    data |= {
        "unused": unused,
        "opposites": opposites,
        "kept": kept,
        "replaced": list(map(_described, change.removed)),
    }
    text = (
        f"Saved {path}: {accepted:,} accepted, {rejected:,} rejected."
        if change.added or change.removed
        else f"Nothing is new to {path}."
    )
    others = {"Not used": len(unused), "Earlier decisions kept": len(kept), "Replaced": len(change.removed)}
    show(as_json, data, " ".join([text, *(f"{name}: {count:,}." for name, count in others.items() if count)]))


def _described(rule: Rule) -> str:
    return f"`{rule.verdict} {rule.text}`" + (f" ({rule.origin})" if rule.origin else "")


def _pair_count(rules: list[Rule]) -> int:
    """The two directions of a pair count once, as does a rule of many terms."""
    return len({frozenset(rule.left + rule.right) for rule in rules})


def _unknown_rejected(rules: list[Rule], model: StoredModel) -> list[dict[str, str]]:
    terms = dict.fromkeys(term for rule in rules if not rule.is_accepted for term in rule.left + rule.right)
    return [{"term": term} for term in terms if term not in model]


def _warn_of(rows: list[dict], message: str) -> None:
    for row in rows[:_SHOWN]:
        warn(message.format(**row))
    if rows[_SHOWN:]:
        warn(f"And {len(rows) - _SHOWN:,} more like these, which --json lists.")

"""`relsim diff`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from spacy_relsim import RelsimError
from spacy_relsim.api import folder_of
from spacy_relsim.commands.common import JsonOption, ModelOptions, printable, show, warn
from spacy_relsim.commands.option_groups import grouped
from spacy_relsim.util.progress import stage_bars

from ..evaluation.changes import Change, change_between
from ..rewriters.query import Addition
from ..service.review_queue import MAX_QUERIES
from . import options as o

app = typer.Typer()

FAILED = 3  # 1 and 2 are for errors
_MAX_CLAUSES = 500  # since one search holds both queries
_TERMS_SHOWN = 4
_TITLES = {"loses": "Lose hits", "gains": "Gain hits", "reorders": "Change only their first page"}


class FailOn(StrEnum):
    LOSS = "loss"
    CHANGE = "change"
    NEVER = "never"


class Row(NamedTuple):
    query: str
    searches: int
    change: Change

    @property
    def kind(self) -> str:
        return "loses" if self.change.lost else "gains" if self.change.gained else "reorders"

    def to_dict(self) -> dict[str, Any]:
        terms = {name: [one._asdict() for one in getattr(self.change, name)] for name in ("dropped", "added")}
        return (
            {"query": self.query, "searches": self.searches, "kind": self.kind}
            | self.change._asdict()
            | terms
        )


@app.command()
@grouped
def diff(
    log: Annotated[Path, typer.Argument(help="A query log.", show_default=False)],
    model: ModelOptions,
    where: o.IndexOptions,
    options: o.ExpanderOptions,
    against: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR|FILE", help="The old model or decisions, or each. Default: the packaged model alone."
        ),
    ] = None,
    fail_on: Annotated[
        FailOn, typer.Option(case_sensitive=False, help=f"What a query must show for exit status {FAILED}.")
    ] = FailOn.LOSS,
    n: Annotated[int, typer.Option("-n", "--n", min=0, help="Queries listed of each kind.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """Replay a query log, and list the searches that a new model or new decisions change."""
    from spacy_relsim.readers.query_log import read_query_log

    if (old := _old_side(model, against or [])) == model:
        raise RelsimError(
            "There is nothing to compare. Name the new --model or --decisions, and the old with --against."
        )
    searches, index = read_query_log(log), where.named_index()
    searched = where.searched()
    expanders = [options.expander(side.load(), searched, max_clauses=_MAX_CLAUSES) for side in (old, model)]
    if len(queries := searches.most_common(MAX_QUERIES)) < len(searches):
        warn(f"Only the {len(queries):,} commonest of {len(searches):,} queries were replayed.")
    rows = []
    assert searched.server
    with stage_bars("Replaying queries") as on_progress:
        for done, (text, count) in enumerate(queries, 1):
            before, after = (one.explain(options.text_query(text, searched.fields)) for one in expanders)
            if error := before.error or after.error:  # or an outage would pass for "no change"
                raise RelsimError(error)
            if change := change_between(partial(searched.server.search_each, index), before, after):
                rows.append(Row(text, count, change))
            on_progress("Replaying queries", done, len(queries))
    share = sum(row.searches for row in rows) / sum(count for _, count in queries)
    summary = f"{len(rows):,} of {len(queries):,} queries change, which are {share:.1%} of their searches."
    data = {"replayed": len(queries), "changed": [row.to_dict() for row in rows]}
    show(as_json, data, "\n".join([*map(printable, _lines(rows, n)), summary]))
    if fail_on is not FailOn.NEVER and any(row.change.lost or fail_on is FailOn.CHANGE for row in rows):
        raise typer.Exit(FAILED)


def _old_side(new: ModelOptions, against: Sequence[Path]) -> ModelOptions:
    """What is not named is as on the new side."""
    files, models = ([path for path in against if path.is_file() == is_file] for is_file in (True, False))
    if files[1:] or models[1:]:
        raise RelsimError("--against takes one model and one decisions file at most. Check the paths.")
    if missing := [path for path in models if not folder_of(path).exists()]:
        raise RelsimError(f"There is no {missing[0]}. Give --against a model's folder or a decisions file.")
    return (
        ModelOptions(next(iter(models), new.model), next(iter(files), new.decisions))
        if against
        else ModelOptions()
    )


def _lines(rows: Sequence[Row], n: int) -> Iterator[str]:
    for kind, title in _TITLES.items():
        if own := [row for row in rows if row.kind == kind]:
            yield f"{title}: {len(own):,}"
            for text, searches, change in own[:n]:
                hits = (
                    f"{change.hits_before:,} -> {change.hits_after:,} hits"
                    + f" ({change.lost:,} lost)" * bool(change.lost)
                )
                page = f"{change.new_on_first_page} new on the first page"
                terms = [*_terms("-", change.dropped), *_terms("+", change.added)] or ["other weights"]
                yield f"{searches:>8,}  {text}: {hits}, {page}; {', '.join(terms)}"
            yield from [f"{'':>8}  and {len(own) - n:,} more"] * (len(own) > n) + [""]


def _terms(sign: str, additions: Sequence[Addition]) -> list[str]:
    shown = [
        f"{sign}{one.term} ({one.relation}" + f" for {one.typed}" * one.relation.adds_hits + ")"
        for one in additions
    ]
    return shown[:_TERMS_SHOWN] + [f"{sign}{len(shown) - _TERMS_SHOWN} more"] * (len(shown) > _TERMS_SHOWN)

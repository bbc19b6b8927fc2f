"""`relsim synonyms --table`: the pairs to review, for a spreadsheet."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import typer

from spacy_relsim import RelsimError
from spacy_relsim.commands.common import ModelOptions, is_given, warn
from spacy_relsim.decisions.overlay import Decisions
from spacy_relsim.util.progress import stage_bars

from ..evaluation.changes import changing_terms
from ..service.review_queue import ReviewQueue
from . import options as o

_QUEUE_COLUMNS = "decision", "word1", "word2", "score", "relation", "changed", "searches", "example"
_FOR_RULES = "output", "upload"
_FOR_RULES_OR_QUERIES = (
    "url",
    "index",
    "field",
    "ca_file",
    "insecure",
    "threshold",
    "max_synonyms",
    "pin",
    "block",
)


def write_table(
    context: typer.Context,
    table: Path,
    queries: Path | None,
    limit: int | None,
    model: ModelOptions,
    where: o.IndexOptions,
    options: o.ExpanderOptions,
) -> list[dict[str, Any]]:
    """Writes the pairs that the searches in `queries` use, or else those that the model learned."""
    from spacy_relsim.readers.query_log import read_query_log
    from spacy_relsim.review.table import COLUMNS, review_rows, write_review_table

    if table.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise RelsimError("--table writes text, which any spreadsheet opens. Name a .csv or .tsv file.")
    for name in _FOR_RULES if queries else _FOR_RULES + _FOR_RULES_OR_QUERIES:
        if is_given(context, name):
            option = f"--{name.replace('_', '-')}"
            raise RelsimError(f"{option} is for rules, and --table lists the model alone. Leave one out.")
    rows = (
        _queue_rows(read_query_log(queries), model, where, options) if queries else review_rows(model.load())
    )
    write_review_table(table, rows[:limit], _QUEUE_COLUMNS if queries else COLUMNS)
    return rows[:limit]


def _queue_rows(
    searches: Counter[str], model: ModelOptions, where: o.IndexOptions, options: o.ExpanderOptions
) -> list[dict[str, Any]]:
    searched = where.searched()
    expander = options.expander(model.load(), searched)
    undecided = expander.with_overlay(Decisions(expander.model.vocabulary))
    queue = ReviewQueue(expander.model, searches)
    search = searched.server and partial(searched.server.search_each, where.named_index())
    holding = partial(options.with_all_words().text_query, fields=searched.fields)
    with stage_bars("Expanding queries") as on_progress:
        while (text := queue.next_query()) is not None:
            expansion = undecided.explain(plain := options.text_query(text, searched.fields))
            queue.record(expansion, changing_terms(search, holding, plain, expansion) if search else ())
            on_progress("Expanding queries", queue.done, queue.total)
    if queue.total < len(searches):
        warn(f"Only the {queue.total:,} commonest of {len(searches):,} queries were expanded.")
    if queue.failed:
        warn(f"{queue.failed:,} queries were left out, since the server gave no answer about them.")
    rows = [
        (
            "",
            added.typed,
            added.term,
            round(added.score, 3),
            added.relation.value,
            changed if search else "",
            count,
            example,
        )
        for added, example, count, changed in queue.undecided(expander.decisions)
    ]
    return [dict(zip(_QUEUE_COLUMNS, row, strict=True)) for row in rows]

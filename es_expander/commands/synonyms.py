"""`relsim synonyms`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import TaskID

from spacy_relsim import RelsimError, load
from spacy_relsim.commands.common import JsonOption, ModelOption, is_given, show, warn
from spacy_relsim.util.atomic import write_text
from spacy_relsim.util.progress import progress_bars

from ..backend.server import connect
from ..dsl.schema import Field
from ..expander import DEFAULT_MAX_SYNONYMS
from ..synonyms import solr_rules as rules
from ..synonyms.index_terms import IndexTerms, likely_broken
from ..synonyms.thesaurus import DEFAULT_THRESHOLD
from ..synonyms.upload import upload as upload_rules
from . import options as o

app = typer.Typer()

_FOR_RULES = "output upload url index field ca_file insecure threshold max_synonyms pin block".split()  # noqa: SIM905


@app.command()
def synonyms(
    context: typer.Context,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write what the model learned as a CSV table to review."),
    ] = None,
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A query log. --table then lists the pairs that its searches use."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Keep this many rules or rows, the most used.")
    ] = None,
    upload: Annotated[
        str | None, typer.Option(metavar="SET", help="Store the rules as this Elasticsearch synonym set.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the set or file if it exists.")
    ] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
    url: o.Url = None,
    index: o.Index = None,
    field: o.Fields = None,
    ca_file: o.CaFile = None,
    insecure: o.Insecure = False,
    threshold: o.Threshold = rules.DEFAULT_THRESHOLD,
    max_synonyms: o.MaxSynonyms = rules.DEFAULT_MAX_SYNONYMS,
    pin: o.Pin = None,
    block: o.Block = None,
) -> None:
    """Export the safest synonyms as Solr-format rules. With --index, only those that the index can use."""
    for path in (output, table):
        if path and path.exists() and not overwrite:
            raise RelsimError(f"{path} exists, and was left alone. Add --overwrite to replace it.")
    if table:
        if table.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise RelsimError("--table writes text, which any spreadsheet opens. Name a .csv or .tsv file.")
        for name in ("output", "upload") if queries else _FOR_RULES:
            if is_given(context, name):
                option = f"--{name.replace('_', '-')}"
                raise RelsimError(f"{option} is for rules, and --table lists the model alone. Leave one out.")
    elif queries:
        raise RelsimError("--queries orders a table to review. Add --table review.csv.")
    o.check_tls_options(url, ca_file, insecure)
    if table and queries:
        from spacy_relsim.editing.review_table import write_review_table
        from spacy_relsim.readers.query_log import read_query_log

        from .queue_table import COLUMNS, queue_rows

        searches, client, searched = read_query_log(queries), None, {"text": Field(is_text=True)}
        if url or index or field:
            own_server, index = o.server_of(url, index, ca_file, insecure)
            client, searched = own_server.client, own_server.text_fields(index, field or ["*"])
        # The table is of what the expander adds, so its defaults hold, and not the stricter ones of rules.
        least = threshold if is_given(context, "threshold") else DEFAULT_THRESHOLD
        most = max_synonyms if is_given(context, "max_synonyms") else DEFAULT_MAX_SYNONYMS
        chosen = o.pinned_and_blocked(pin, block)
        expander = o.expander_of(load(model), client, index, None, least, most, chosen, field or None)
        with _progress("Expanding queries") as on_progress:
            rows = queue_rows(searches, expander, searched, on_progress)[:limit]
        write_review_table(table, rows, COLUMNS)
    elif table:
        from spacy_relsim.editing.review_table import review_rows, write_review_table

        rows = review_rows(load(model))[:limit]
        write_review_table(table, rows)
    if table:
        return show(as_json, rows, f"Wrote {len(rows):,} pairs to {table}. Mark them accept or reject.")
    if overwrite and not (output or upload):
        raise RelsimError("--overwrite has nothing to replace. Add --output, --table or --upload.")
    if (index or upload) and not url:
        raise RelsimError("--index and --upload need a server. Add --url https://localhost:9200.")
    if (field or url) and not (index or (upload and not field)):
        raise RelsimError("Add --index NAME to limit the rules to an index, or --upload SET to store them.")
    server = connect(url, ca_file, not insecure) if url else None
    fields = server.text_fields(index, field or ["*"]) if server and index else {}
    if fields and not (fields := {name: own for name, own in fields.items() if not own.has_ngrams}):
        raise RelsimError("Rules do not work on n-grams or shingles. Name a field of words with --field.")
    with _progress("Making rules") as on_progress:
        terms = IndexTerms(server, index, fields, on_progress) if server and index else None
        made = rules.safe_rules(
            load(model),
            terms,
            threshold=threshold,
            max_synonyms=max_synonyms,
            **o.pinned_and_blocked(pin, block),
        )
        found, dropped = _usable(made, terms, limit)
    if not found:
        warn("No rule is left. Lower --threshold, or name other fields.")
    text = "\n".join(map(str, found))
    done = []
    if output:
        write_text(output, text + "\n")
        done.append(f"Wrote {len(found):,} rules to {output}.")
    if server and upload:
        upload_rules(found, server, upload, overwrite)
        done.append(f"Stored {len(found):,} rules as the set {upload!r}, and read them back.")
    show(as_json, {"rules": list(map(str, found)), "dropped": dropped}, "\n".join(done) or text)


@contextmanager
def _progress(first_stage: str) -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage on a terminal, and nothing in a pipe or a log."""
    tasks: dict[str, TaskID] = {}
    with progress_bars(quiet=not sys.stderr.isatty()) as bars:

        def on_progress(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        on_progress(first_stage, 0, 1)
        yield on_progress
        on_progress(first_stage, 1, 1)


def _usable(
    made: Iterator[rules.Rule], index: IndexTerms | None, limit: int | None
) -> tuple[list[rules.Rule], list[str]]:
    """Up to `limit` rules that lose no hit and block no index. Also those that were cut, with a warning."""
    kept: list[rules.Rule] = []
    phrases, cut, broken, is_unchecked = [], [], set(), False
    while batch := list(islice(made, limit and limit - len(kept))):
        phrases += [str(rule) for rule in batch if not rules.keeps_hits(rule)]
        batch = list(filter(rules.keeps_hits, batch))
        terms = rules.terms_of(batch)
        if (found := index.broken(terms) if index else None) is None:
            found, is_unchecked = likely_broken(terms), index is not None
        broken |= found
        cut += [str(rule) for rule in batch if not found.isdisjoint((rule.typed, *rule.synonyms))]
        kept += rules.without(batch, found)
    if phrases:
        warn("\n".join(["Left out, since several words on the left would match only as a phrase:", *phrases]))
    if is_unchecked:
        warn("The rules were not checked against the analyzer, which takes the manage privilege.")
    if broken:
        cause = f"{'The' if index else 'A usual'} analyzer would break these rules, so left out: "
        warn("\n".join([cause + "; ".join(sorted(broken)), *cut]))
    return kept, phrases + cut

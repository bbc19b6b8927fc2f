"""`relsim synonyms`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_relsim import RelsimError, load
from spacy_relsim.commands.common import JsonOption, ModelOption, is_given, show, warn
from spacy_relsim.util.atomic import write_text

from ..backend.server import connect
from ..synonyms import solr_rules as rules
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
        for name in _FOR_RULES:
            if is_given(context, name):
                option = f"--{name.replace('_', '-')}"
                raise RelsimError(f"{option} is for rules, and --table lists the model alone. Leave one out.")
        from spacy_relsim.editing.review_table import review_rows, write_review_table

        rows = review_rows(load(model))[:limit]
        write_review_table(table, rows)
        return show(as_json, rows, f"Wrote {len(rows):,} pairs to {table}. Mark them accept or reject.")
    o.check_tls_options(url, ca_file, insecure)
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
    found = rules.safe_rules(
        load(model),
        partial(rules.document_counts, server, index, fields) if server and index else None,
        threshold=threshold,
        max_synonyms=max_synonyms,
        **o.pinned_and_blocked(pin, block),
    )
    dropped = [str(rule) for rule in found if not rules.keeps_hits(rule)]
    if dropped:
        warn("\n".join(["Left out, since several words on the left would match only as a phrase:", *dropped]))
    found = list(filter(rules.keeps_hits, found))
    if server and index:
        if (unusable := rules.unusable_terms(found, server, fields)) is None:
            warn("The rules were not checked against the analyzer, which takes the manage privilege.")
        elif unusable:
            broken = [str(rule) for rule in found if unusable & {rule.typed, *rule.synonyms}]
            cause = f"The analyzer would break these rules, so left out: {', '.join(sorted(unusable))}"
            warn("\n".join([cause, *broken]))
            dropped += broken
            found = rules.without(found, unusable)
    found = found[:limit]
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

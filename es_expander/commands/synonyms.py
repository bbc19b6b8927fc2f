"""`relsim synonyms`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from spacy_relsim import Model, RelsimError
from spacy_relsim.commands.common import JsonOption, ModelOptions, is_given, show, warn
from spacy_relsim.commands.option_groups import grouped
from spacy_relsim.util.atomic import write_text
from spacy_relsim.util.progress import stage_bars

from ..synonyms import solr_rules as rules
from ..synonyms.index_terms import IndexTerms, likely_broken
from ..synonyms.upload import upload as upload_rules
from . import options as o
from .review_table import write_table

app = typer.Typer()


@app.command()
@grouped
def synonyms(
    context: typer.Context,
    *,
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
    model: ModelOptions,
    where: o.IndexOptions,
    chosen: o.PinOptions,
    as_json: JsonOption = False,
    threshold: o.Threshold = rules.DEFAULT_THRESHOLD,
    max_synonyms: o.MaxSynonyms = rules.DEFAULT_MAX_SYNONYMS,
) -> None:
    """Export the safest synonyms as Solr-format rules. With --index, only those that the index can use."""
    for path in (output, table):
        if path and path.exists() and not overwrite:
            raise RelsimError(f"{path} exists, and was left alone. Add --overwrite to replace it.")
    if table:
        # The table is of what the expander adds, so its defaults hold, and not the stricter ones of rules.
        given = {
            name: context.params[name] for name in ("threshold", "max_synonyms") if is_given(context, name)
        }
        options = o.ExpanderOptions(**vars(chosen), **given)
        rows = write_table(context, table, queries, limit, model, where, options)
        return show(as_json, rows, f"Wrote {len(rows):,} pairs to {table}. Mark them accept or reject.")
    if queries:
        raise RelsimError("--queries orders a table to review. Add --table review.csv.")
    url, index, field = where.url, where.index, where.field
    if overwrite and not (output or upload):
        raise RelsimError("--overwrite has nothing to replace. Add --output, --table or --upload.")
    if (index or upload) and not url:
        raise RelsimError("--index and --upload need a server. Add --url https://localhost:9200.")
    if (field or url) and not (index or (upload and not field)):
        raise RelsimError("Add --index NAME to limit the rules to an index, or --upload SET to store them.")
    server = where.connect() if url else None
    fields = server.text_fields(index, field or ["*"]) if server and index else {}
    if fields and not (fields := {name: own for name, own in fields.items() if not own.has_ngrams}):
        raise RelsimError("Rules do not work on n-grams or shingles. Name a field of words with --field.")
    with stage_bars("Making rules") as on_progress:
        terms = IndexTerms(server, index, fields, on_progress) if server and index else None
        made = rules.safe_rules(
            loaded := model.load(), terms, threshold=threshold, max_synonyms=max_synonyms, **chosen.terms()
        )
        found, dropped = _usable(made, terms, limit, loaded)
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


def _usable(
    made: Iterator[rules.Rule], index: IndexTerms | None, limit: int | None, model: Model
) -> tuple[list[rules.Rule], list[str]]:
    """Up to `limit` rules that lose no hit and block no index. Also those that were cut, with a warning."""
    kept: list[rules.Rule] = []
    phrases, cut, broken, is_unchecked = [], [], set(), False
    while batch := list(islice(made, limit and limit - len(kept))):
        phrases += [str(rule) for rule in batch if not rules.keeps_hits(rule)]
        batch = list(filter(rules.keeps_hits, batch))
        terms = rules.terms_of(batch)
        if (found := index.broken(terms) if index else None) is None:
            found, is_unchecked = likely_broken(terms, model.vocabulary.may_be_dropped), index is not None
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

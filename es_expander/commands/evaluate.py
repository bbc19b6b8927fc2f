"""`relsim evaluate-search`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_relsim import Model, RelsimError, load
from spacy_relsim.api import own_folder
from spacy_relsim.commands.common import JsonOption, ModelOptions, exit_when_terminated, show
from spacy_relsim.commands.option_groups import grouped
from spacy_relsim.scoring.related import RelatedFinder
from spacy_relsim.util.packaged import installed

from . import options as o

if TYPE_CHECKING:
    from ..evaluation.compare import Comparison

app = typer.Typer()


@app.command()
@grouped
def evaluate_search(
    *,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Holds corpus.jsonl, queries.jsonl and qrels/.")
    ],
    split: Annotated[str, typer.Option(help="The judgements: qrels/SPLIT.tsv.")] = "test",
    analyzer: Annotated[
        str, typer.Option(help="One that the server has built in, like standard.")
    ] = "english",
    every: Annotated[
        bool,
        typer.Option(
            "--all",
            help="Compare every ranking, relax and --encoder. Without your own model, it trains on DIR.",
        ),
    ] = False,
    model: ModelOptions,
    where: o.ServerOptions,
    options: o.ExpanderOptions,
    as_json: JsonOption = False,
) -> None:
    """Compare search with and without expansion on your judgements, in a scratch index."""
    from spacy_relsim.model.related_tables import ENCODED_TOKENS
    from spacy_relsim.readers.encoder import read_encoder

    from ..evaluation.beir import read_collection
    from ..evaluation.compare import FIELD, compare, expanded, plain_query, scratch_index, search_all
    from ..evaluation.setups import setups

    if not where.url:
        raise RelsimError("Name a server for the scratch index: --url https://localhost:9200.")
    if every and (options.ranking or options.relax):
        raise RelsimError("--all tries every ranking, and relax too. Leave out --ranking and --relax.")
    collection, loaded = read_collection(folder, split), model.load()
    encode = read_encoder(options.encoder, ENCODED_TOKENS) if options.encoder else None
    yours = loaded if own_folder(model.model) else None
    if encode and (yours or not every):
        RelatedFinder(loaded, encode)  # a wrong encoder fails now, not after indexing
    chosen: Iterable[tuple[str, Model, dict[str, Any]]] = (
        setups(collection, load(installed(loaded.lang), decisions=model.decisions), yours, encode)
        if every
        else [("", loaded, {"encoder": encode})]
    )
    server = where.connect()
    exit_when_terminated()
    with scratch_index(server, collection, {"analyzer": analyzer}) as index:
        query_of = partial(plain_query, operator=options.operator.value)
        plain, searched = search_all(server, index, collection, query_of), o.Searched(server, index, {})

        def results_of(own: Model, changed: dict[str, Any]) -> dict[str, "Comparison"]:
            expander = options.expander(own, searched, **{"fields": FIELD, "encoder": None} | changed)
            run = search_all(server, index, collection, lambda text: expanded(expander, query_of(text)))
            return compare(collection, plain, run)

        results = {name: results_of(own, changed) for name, own, changed in chosen}
    data = {
        name: {measure: {**asdict(one), "change": one.change} for measure, one in own.items()}
        for name, own in results.items()
    }
    count = len(collection.queries)
    show(
        as_json,
        {"queries": count, **({"setups": data} if every else data[""])},
        "\n".join([f"{count:,} queries", *_table(results)]),
    )


def _table(results: dict[str, dict[str, "Comparison"]]) -> Iterator[str]:
    width = max(len(name) + 2 if name else 0 for name in results)
    yield f"{'':{width + 12}}plain  expanded  change  helped  hurt  p (paired t)"
    for name, own in results.items():
        for row, (measure, result) in enumerate(own.items()):
            change = "" if result.change is None else f"{result.change:+.1%}"
            p_value = "undefined" if result.p_value is None else f"{result.p_value:.3g}"
            means = f"{result.plain:.3f}{result.expanded:10.3f}{change:>8}"
            title = ("" if row else name).ljust(width)
            yield f"{title}{measure:12}{means}{result.helped:8}{result.hurt:6}  {p_value}"

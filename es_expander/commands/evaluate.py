"""`relsim evaluate-search`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_relsim import Model, RelsimError, load
from spacy_relsim.commands.common import JsonOption, ModelOption, exit_when_terminated, show

from ..backend.server import connect
from ..expander import DEFAULT_MAX_SYNONYMS
from ..rewriters.related import related_finder
from ..synonyms.thesaurus import DEFAULT_THRESHOLD
from . import options as o

if TYPE_CHECKING:
    from ..evaluation.compare import Comparison

app = typer.Typer()


@app.command()
def evaluate_search(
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
            "--all", help="Compare every ranking, relax and --encoder. Without --model, it trains on DIR too."
        ),
    ] = False,
    model: ModelOption = None,
    as_json: JsonOption = False,
    url: o.Url = None,
    ca_file: o.CaFile = None,
    insecure: o.Insecure = False,
    operator: o.OperatorOption = o.Operator.OR,
    ranking: o.RankingOption = None,
    threshold: o.Threshold = DEFAULT_THRESHOLD,
    max_synonyms: o.MaxSynonyms = DEFAULT_MAX_SYNONYMS,
    relax: o.Relax = False,
    encoder: o.Encoder = None,
    pin: o.Pin = None,
    block: o.Block = None,
) -> None:
    """Compare search with and without expansion on your judgements, in a scratch index."""
    from spacy_relsim.model.related_tables import ENCODED_TOKENS
    from spacy_relsim.readers.encoder import read_encoder

    from ..evaluation.beir import read_collection
    from ..evaluation.compare import FIELD, compare, expanded, plain_query, scratch_index, search_all
    from ..evaluation.setups import setups

    if not url:
        raise RelsimError("Name a server for the scratch index: --url https://localhost:9200.")
    if every and (ranking or relax):
        raise RelsimError("--all tries every ranking, and relax too. Leave out --ranking and --relax.")
    collection, loaded, terms = read_collection(folder, split), load(model), o.pinned_and_blocked(pin, block)
    encode = read_encoder(encoder, ENCODED_TOKENS) if encoder else None
    if encode and (model or not every):
        related_finder(loaded, encode)  # a wrong encoder fails now, not after indexing
    chosen: Iterable[tuple[str, Model, dict[str, Any]]] = (
        setups(collection, loaded if model else None, encode)
        if every
        else [("", loaded, {"ranking": ranking, "relax": relax, "encoder": encode})]
    )
    server = connect(url, ca_file, not insecure)
    exit_when_terminated()
    with scratch_index(server, collection, {"analyzer": analyzer}) as index:
        query_of = partial(plain_query, operator=operator.value)
        plain = search_all(server, index, collection, query_of)

        def results_of(own: Model, ranking: str | None = None, **options: Any) -> dict[str, "Comparison"]:
            named = o.Ranking(ranking) if ranking else None
            expander = o.expander_of(
                own, server.client, index, named, threshold, max_synonyms, terms, [FIELD], **options
            )
            run = search_all(server, index, collection, lambda text: expanded(expander, query_of(text)))
            return compare(collection, plain, run)

        results = {name: results_of(own, **options) for name, own, options in chosen}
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

"""`relsim evaluate-search`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from spacy_relsim import RelsimError, load
from spacy_relsim.commands.common import JsonOption, ModelOption, exit_when_terminated, show

from ..backend.server import connect
from ..expander import DEFAULT_MAX_SYNONYMS
from ..synonyms.thesaurus import DEFAULT_THRESHOLD
from . import options as o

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
    model: ModelOption = None,
    as_json: JsonOption = False,
    url: o.Url = None,
    ca_file: o.CaFile = None,
    insecure: o.Insecure = False,
    operator: o.OperatorOption = o.Operator.OR,
    ranking: o.RankingOption = None,
    threshold: o.Threshold = DEFAULT_THRESHOLD,
    max_synonyms: o.MaxSynonyms = DEFAULT_MAX_SYNONYMS,
    pin: o.Pin = None,
    block: o.Block = None,
) -> None:
    """Compare search with and without expansion on your judgements, in a scratch index."""
    from ..evaluation.beir import read_collection
    from ..evaluation.compare import FIELD, compare, expanded, plain_query, scratch_index, search_all

    if not url:
        raise RelsimError("Name a server for the scratch index: --url https://localhost:9200.")
    collection, loaded, terms = read_collection(folder, split), load(model), o.pinned_and_blocked(pin, block)
    server = connect(url, ca_file, not insecure)
    exit_when_terminated()
    with scratch_index(server, collection, {"analyzer": analyzer}) as index:
        expander = o.expander_of(
            loaded, server.client, index, ranking, threshold, max_synonyms, terms, [FIELD]
        )
        plain = search_all(server, index, collection, lambda text: plain_query(text, operator.value))
        other = search_all(
            server, index, collection, lambda text: expanded(expander, plain_query(text, operator.value))
        )
    results = compare(collection, plain, other)
    lines = [
        f"{len(collection.queries):,} queries",
        f"{'':12}plain  expanded  change  helped  hurt  p (paired t)",
    ]
    for name, result in results.items():
        change = "" if result.change is None else f"{result.change:+.1%}"
        p_value = "undefined" if result.p_value is None else f"{result.p_value:.3g}"
        means = f"{result.plain:.3f}{result.expanded:10.3f}{change:>8}"
        lines.append(f"{name:12}{means}{result.helped:8}{result.hurt:6}  {p_value}")
    data = {name: {**asdict(result), "change": result.change} for name, result in results.items()}
    show(as_json, {"queries": len(collection.queries), **data}, "\n".join(lines))

"""`relsim serve`."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from spacy_relsim import RelsimError
from spacy_relsim.api import model_folder
from spacy_relsim.commands.common import ModelOption
from spacy_relsim.util.packaged import packaged

from ..expander import DEFAULT_MAX_SYNONYMS, AsyncExpander
from ..synonyms.thesaurus import DEFAULT_THRESHOLD
from . import options as o
from .search import text_query

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but a loopback one needs RELSIM_SERVE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8700,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A query log, for the queue of pairs to review.")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds until a query is returned unexpanded.")] = 1.0,
    model: ModelOption = None,
    url: o.Url = None,
    index: o.Index = None,
    field: o.Fields = None,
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
    """Expand queries over HTTP, and serve a page on which to try and review synonyms."""
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise RelsimError('Serving needs the extra "serve". In the clone, run `pip install ".[serve]"`.')
    from spacy_relsim.readers.query_log import read_query_log

    from ..service.app import listen, make_app, run
    from ..service.current import Current
    from ..service.guard import Tokens
    from ..service.hits import HitFinder
    from ..service.threaded_client import ThreadedClient

    tokens, searches = Tokens.from_environment(host), read_query_log(queries) if queries else None
    server, index = o.server_of(url, index, ca_file, insecure)
    fields = server.text_fields(index, field or ["*"])
    make_expander = partial(
        AsyncExpander,
        client=ThreadedClient(server.client),
        index=index,
        fields=field or None,  # never all the text fields, since some may hold an application's conditions
        ranking=cast(Any, ranking and ranking.value),
        threshold=threshold,
        max_synonyms=max_synonyms,
        relax=relax,
        encoder=encoder,
        timeout=timeout,
        **o.pinned_and_blocked(pin, block),
    )
    query_of = partial(text_query, fields=fields, operator=operator)
    current = Current(_own_folder(model), make_expander, query_of, searches)
    shown = server.schema(index).holders_of([name.split("^")[0] for name in fields])
    finder = HitFinder(server.client, index, shown, partial(query_of, operator=o.Operator.AND))
    with listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        typer.echo(f"Serving {index} at http://{name}:{listener.getsockname()[1]}/")
        run(make_app(current, finder, tokens), listener)


def _own_folder(model: Path | None) -> Path | None:
    """None for the packaged model, by whatever name."""
    folder = model_folder(model)
    return None if folder.resolve() == packaged("en").resolve() else folder

"""`relsim serve`."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from spacy_relsim import RelsimError
from spacy_relsim.commands.common import ModelOptions
from spacy_relsim.commands.option_groups import grouped

from ..dsl.clauses import Query
from ..expander import AsyncExpander
from . import options as o

app = typer.Typer()


@app.command()
@grouped
def serve(
    model: ModelOptions,
    where: o.IndexOptions,
    options: o.ExpanderOptions,
    host: Annotated[str, typer.Option(help="Any but a loopback one needs RELSIM_SERVE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8700,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A query log, for the queue of pairs to review.")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds until a query is returned unexpanded.")] = 1.0,
) -> None:
    """Expand queries over HTTP, and serve a page on which to try and review synonyms."""
    if not all(map(find_spec, ("fastapi", "prometheus_client", "uvicorn"))):
        raise RelsimError('Serving needs the extra "serve". In the clone, run `pip install ".[serve]"`.')
    from spacy_relsim.readers.query_log import read_query_log

    from ..service.app import make_app
    from ..service.current import Current
    from ..service.guard import Tokens
    from ..service.hits import HitFinder
    from ..service.index_link import IndexLink
    from ..service.running import listen, run
    from ..service.threaded_client import ThreadedClient

    tokens, searches = Tokens.from_environment(host), read_query_log(queries) if queries else None
    named, index = where.named_fields(), where.named_index()
    link = IndexLink(where.connect, index, named)
    client = ThreadedClient(link)
    make_expander = partial(
        AsyncExpander, client=client, index=index, fields=named, timeout=timeout, **options.arguments()
    )

    def query_of(text: str, options: o.ExpanderOptions = options) -> Query:
        return options.text_query(text, link.searched_fields())

    finder = HitFinder(link, index, link.shown_fields, partial(query_of, options=options.with_all_words()))
    current = Current(model.model, model.decisions_file(), make_expander, query_of, searches, finder.changing)
    with listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        typer.echo(f"Serving {index} at http://{name}:{listener.getsockname()[1]}/")
        run(make_app(current, finder, tokens), listener)

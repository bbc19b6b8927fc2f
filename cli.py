"""The `relsim` command."""

import typer

from es_expander.commands import evaluate, search, synonyms
from spacy_relsim.commands import query, train
from spacy_relsim.commands.common import Commands

app = typer.Typer(
    cls=Commands,
    help="Word similarity that knows a synonym from an opposite, and can show why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (query, train, search, synonyms, evaluate):
    app.add_typer(commands.app)

if __name__ == "__main__":
    app()

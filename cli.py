"""The `relsim` command."""

import typer

from spacy_relsim.commands import query, train
from spacy_relsim.commands.common import Commands

app = typer.Typer(
    cls=Commands,
    help="Word similarity that knows a synonym from an opposite, and can show why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(query.app)
app.add_typer(train.app)

if __name__ == "__main__":
    app()

"""The `relsim` command."""

import typer

from es_expander.commands import corpus, diff, evaluate, search, serve, synonyms
from spacy_relsim.commands import build, group, measures, review, score, train
from spacy_relsim.commands.common import Commands, version_option

app = typer.Typer(
    cls=Commands,
    help="Word similarity that knows a synonym from an opposite, and can show why.",
    context_settings={"obj": {"read_index": corpus.read_index, "open_index": corpus.open_index}},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(version_option)
for commands in (score, group, train, build, review, measures, search, synonyms, diff, evaluate, serve):
    app.add_typer(commands.app)

if __name__ == "__main__":
    app()

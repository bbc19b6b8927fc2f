"""The options that choose a source and a measure."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..api import Model
from ..errors import RelsimError
from .common import is_given

if TYPE_CHECKING:
    from ..live.model import SourcedModel
    from ..sources.protocol import Source

_KINDS = "a folder from `relsim index`, mediawiki+URL, searxng+URL, or elasticsearch+URL/INDEX?field=NAME"
_PANEL = "Asking a source"

MeasureOption = Annotated[
    str | None,
    typer.Option(
        help="relsim, relational, jaccard, dice, overlap, pmi, ngd, sahami-heilman, codc, swd, "
        "or a file from `relsim train-measure`.",
        rich_help_panel=_PANEL,
    ),
]


@dataclass(frozen=True)
class SourceOptions:
    context: typer.Context
    source: Annotated[str | None, typer.Option(help=f"Where to ask: {_KINDS}.", rich_help_panel=_PANEL)] = (
        None
    )
    rate: Annotated[
        float, typer.Option(help="Requests a second to a web source.", rich_help_panel=_PANEL)
    ] = 1.0

    def __post_init__(self) -> None:
        if is_given(self.context, "rate") and not (self.source or "").startswith(("mediawiki+", "searxng+")):
            raise RelsimError("--rate is for a mediawiki+ or searxng+ source. Leave it out.")

    def open(self, lang: str) -> "Source":
        if not self.source:
            raise RelsimError(f"This needs a source. Add --source, with {_KINDS}.")
        kind, _, url = self.source.partition("+")
        if kind == "mediawiki":
            from ..sources.mediawiki import MediaWikiSource

            return MediaWikiSource(url, lang=lang, rate=self.rate)
        if kind == "searxng":
            from ..sources.searxng import SearxngSource

            return SearxngSource(url, lang=lang, rate=self.rate)
        if kind in ("elasticsearch", "opensearch"):
            return self.context.obj["open_index"](url, lang)  # from `cli.py`; this package knows no servers
        if "://" in self.source:
            raise RelsimError(f"Say what kind of source the address is. --source takes {_KINDS}.")
        from ..sources.local import LocalSource

        return LocalSource(Path(self.source))

    def scorer(self, model: Model, measure: str | None = None) -> "Model | SourcedModel":
        """Returns `model`, joined to the source and the measure, if any."""
        if self.source is None and (measure or "relsim").lower() == "relsim":
            return model
        if self.source is None:
            from ..measures.catalogue import find_measure

            find_measure(measure or "", model)  # a wrong name is the first thing to mend
        return model.with_source(self.open(model.lang), measure)

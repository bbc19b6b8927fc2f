"""The options that choose a source and a measure."""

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

SourceOption = Annotated[str | None, typer.Option(help=f"Where to ask: {_KINDS}.", rich_help_panel=_PANEL)]
MeasureOption = Annotated[
    str | None,
    typer.Option(
        help="relsim, relational, jaccard, dice, overlap, pmi, ngd, sahami-heilman, codc, swd, "
        "or a file from `relsim train-measure`.",
        rich_help_panel=_PANEL,
    ),
]
RateOption = Annotated[float, typer.Option(help="Requests a second to a web source.", rich_help_panel=_PANEL)]


def _check_rate(context: typer.Context, address: str | None) -> None:
    if is_given(context, "rate") and not (address or "").startswith(("mediawiki+", "searxng+")):
        raise RelsimError("--rate is for a mediawiki+ or searxng+ source. Leave it out.")


def open_source(context: typer.Context, address: str | None, rate: float, lang: str) -> "Source":
    """Returns the source that --source names as `address`. `rate` is for a web source."""
    if not address:
        raise RelsimError(f"This needs a source. Add --source, with {_KINDS}.")
    _check_rate(context, address)
    kind, _, url = address.partition("+")
    if kind == "mediawiki":
        from ..sources.mediawiki import MediaWikiSource

        return MediaWikiSource(url, lang=lang, rate=rate)
    if kind == "searxng":
        from ..sources.searxng import SearxngSource

        return SearxngSource(url, lang=lang, rate=rate)
    if kind in ("elasticsearch", "opensearch"):
        return context.obj["open_index"](url, lang)  # from `cli.py`; this package knows no search servers
    if "://" in address:
        raise RelsimError(f"Say what kind of source the address is. --source takes {_KINDS}.")
    from ..sources.local import LocalSource

    return LocalSource(Path(address))


def scorer_of(
    context: typer.Context, model: Model, source: str | None, measure: str | None, rate: float
) -> "Model | SourcedModel":
    """Returns `model`, joined to the source and measure that the options name, if any."""
    if source is None and (measure or "relsim").lower() == "relsim":
        _check_rate(context, source)
        return model
    if source is None:
        from ..measures.catalogue import find_measure

        find_measure(measure or "", model)  # a wrong name is the first thing to mend
    return model.with_source(open_source(context, source, rate, model.lang), measure)

"""Where installed models are. The English one comes with relsim, and others register by an entry point."""

from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

ENTRY_POINTS = "spacy_relsim.models"


def packaged(name: str) -> Path:
    """Returns the installed path of the file or folder `name` of `models/`."""
    return Path(str(files("spacy_relsim_models") / name))


def installed(name: str) -> Path | None:
    return packaged(name) if name == "en" else all_installed().get(name)


def all_installed() -> dict[str, Path]:
    """By name. An entry point names the package whose folder is the model."""
    from importlib.metadata import entry_points  # which takes a while to import

    specs = {point.name: find_spec(point.module) for point in entry_points(group=ENTRY_POINTS)}
    places = {name: spec and spec.submodule_search_locations for name, spec in specs.items()}
    return {name: Path(next(iter(own))) for name, own in places.items() if own} | {"en": packaged("en")}

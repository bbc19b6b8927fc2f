"""Where the files of `models/` are once installed."""

from importlib.resources import files
from pathlib import Path


def packaged(name: str) -> Path:
    """Returns the installed path of the file or folder `name` of `models/`."""
    return Path(str(files("spacy_relsim_models") / name))

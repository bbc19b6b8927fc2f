"""Where the files of `models/` are once installed."""

from importlib.resources import files
from pathlib import Path


def packaged(name: str) -> Path:
    return Path(str(files("spacy_relsim_models") / name))

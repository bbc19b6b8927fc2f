"""A pipe's model and decisions, as a saved pipeline holds them."""

import json
from pathlib import Path

from ..api import Model, load
from ..util.atomic import write_text

_CONFIGURED = "configured-decisions.json"


def save_model(model: Model, folder: Path, configured: str | Path | None) -> None:
    """`configured` is the decisions file that the pipe's config names."""
    model.to_disk(folder, keep_decisions=False)
    write_text(folder / _CONFIGURED, json.dumps(configured and str(configured)))


def load_model(folder: Path, configured: str | Path | None) -> Model:
    """With the saved decisions, unless the config was overridden to name other ones."""
    saved = json.loads(path.read_bytes()) if (path := folder / _CONFIGURED).exists() else None
    return load(folder, decisions=None if str(configured) == saved else configured)

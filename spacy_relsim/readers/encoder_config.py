"""What an encoder's files say of how to use it: its layers, pooling and prompts."""

import json
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import RelsimError

POOLING_FILE, PROMPTS_FILE = "1_Pooling/config.json", "config_sentence_transformers.json"


def read_config(path: Path) -> Any:
    """Empty if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise RelsimError(f"Cannot read {path} ({error}). Download the encoder again.") from None


def modules_of(folder: Path) -> dict[str, str]:
    """The subfolder of each kind of layer."""
    return {one["type"].rpartition(".")[2]: one["path"] for one in read_config(folder / "modules.json")}


def original_of(folder: Path) -> str | None:
    """The hub name of the model from which an export was made."""
    name = read_config(folder / "config.json").get("_name_or_path")
    return name.strip("/") if isinstance(name, str) and name.strip("/").count("/") == 1 else None


def pooling_file(folder: Path) -> Path:
    own = modules_of(folder).get("Pooling")
    return folder / own / "config.json" if own else _own_or_originals(folder, POOLING_FILE)


def prompts_of(folder: Path) -> tuple[str, str]:
    """What goes before a query or a term, and before a document."""
    config = read_config(_own_or_originals(folder, PROMPTS_FILE))
    prompts = config.get("prompts") or {}
    default = prompts.get(config.get("default_prompt_name"), "")
    document = next((prompts[name] for name in ("document", "passage", "corpus") if prompts.get(name)), "")
    return prompts.get("query") or default, document or default


def _own_or_originals(folder: Path, name: str) -> Path:
    """An export leaves these files out. The original's are taken from the hub's cache, not the network."""
    if not (folder / name).exists() and (original := original_of(folder)) and find_spec("huggingface_hub"):
        from huggingface_hub import try_to_load_from_cache

        with suppress(ValueError):
            if isinstance(cached := try_to_load_from_cache(original, name), str):
                return Path(cached)
    return folder / name

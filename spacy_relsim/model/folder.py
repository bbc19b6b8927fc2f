"""Saves a model to a folder that other processes may be reading or writing."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import RelsimError
from ..util.atomic import PARTIAL_SUFFIX, locked, replacing
from .card import CARD, model_card
from .metadata import Metadata
from .storage import ARRAY_FILE, DECISIONS, FORMAT, MANIFEST, Contents

_LOCK = ".relsim-lock"


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Makes the folder if it must, for one writer at a time."""
    check_writable(folder)
    with suppress(OSError):  # locking then says why
        folder.mkdir(parents=True, exist_ok=True)
    with locked(folder.resolve() / _LOCK, folder):
        yield


def write_folder(contents: Contents, folder: Path) -> None:
    """Save a model with the old one's permissions, leaving the user's own files in the folder alone.

    Arrays are named after their content, so the old model stays whole until the manifest is swapped.
    """
    with locked_folder(folder):
        names = set()
        added: list[Path] = []
        try:
            for name, data in contents.files():
                names.add(name)
                if name == MANIFEST:
                    added.clear()  # from here on they may belong to the model
                elif not (folder / name).exists():
                    added.append(folder / name)
                elif (folder / name).read_bytes() == data:
                    continue  # Windows cannot replace a file that a reader has mapped
                with replacing(folder / name, like=folder / MANIFEST) as file:
                    file.write(data)
            with replacing(folder / CARD, like=folder / MANIFEST) as file:
                file.write(model_card(contents.id, Metadata.from_json(contents.meta)).encode())
        finally:
            for path in added:
                path.unlink(missing_ok=True)
        for path in folder.iterdir():
            if _is_our_file(path) and path.name not in names:
                with suppress(PermissionError):  # mapped on Windows; the next save removes it
                    path.unlink()


def check_writable(folder: Path) -> None:
    """Refuse a destination that is neither new, empty nor a model."""
    if folder.exists() and not (folder.is_dir() and _is_model_or_empty(folder)):
        raise RelsimError(
            f"{folder} exists and is not a relsim model, so it was left alone. Name a new or empty folder."
        )
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise RelsimError(
            f"Cannot write to {folder}: {nearest} is not a writable folder. Name another place."
        )


def saved_meta(folder: Path) -> dict[str, Any]:
    """What can be read of a model that is about to be replaced, whole or not."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return dict(manifest["meta"]) if manifest["format"] == FORMAT else {}
    except PermissionError:
        raise RelsimError(
            f"The model in {folder} cannot be read to keep its decisions. Check its permissions."
        ) from None
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _is_model_or_empty(folder: Path) -> bool:
    """A model whose manifest is damaged counts too, for training again is the remedy."""
    paths = [path for path in folder.iterdir() if path.name not in (_LOCK, DECISIONS, f".{DECISIONS}.lock")]
    has_arrays = any(ARRAY_FILE.fullmatch(path.name) for path in paths)
    return has_arrays or all(map(_is_our_file, paths)) or bool(saved_meta(folder))


def _is_our_file(path: Path) -> bool:
    return bool(ARRAY_FILE.fullmatch(path.name)) or path.name.endswith(PARTIAL_SUFFIX)

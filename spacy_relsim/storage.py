"""The model format: a JSON manifest and named sections of plain arrays. See docs/model-format.md."""

import hashlib
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .atomic import PARTIAL_SUFFIX, replacing
from .card import CARD, model_card
from .errors import RelsimError

FORMAT = "relsim-model"
FORMAT_VERSION = 1
MANIFEST = "model.json"
_ARRAY_FILE = re.compile(r"(\w+)\.(\w+)\.[0-9a-f]{12}\.npy")

Section = dict[str, np.ndarray]


def pack_strings(strings: Sequence[str]) -> np.ndarray:
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


@dataclass(frozen=True)
class Contents:
    """Everything that a model saves. The id is a hash of all the rest."""

    id: str
    meta: dict[str, Any]
    sections: dict[str, Section]

    @classmethod
    def of(cls, meta: dict[str, Any], sections: dict[str, Section]) -> "Contents":
        checksums = {name: zlib.crc32(data) for name, data in _array_files(sections)}
        return cls(_manifest(meta, checksums)["id"], meta, sections)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The arrays, and last the manifest that makes them a model."""
        checksums = {}
        for name, data in _array_files(self.sections):
            checksums[name] = zlib.crc32(data)
            yield name, data
        yield MANIFEST, json.dumps(_manifest(self.meta, checksums), indent=1, sort_keys=True).encode() + b"\n"


def _array_files(sections: dict[str, Section]) -> Iterator[tuple[str, bytes]]:
    for section_name, section in sorted(sections.items()):
        for array_name, array in sorted(section.items()):
            buffer = io.BytesIO()
            np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
            data = buffer.getvalue()
            yield f"{section_name}.{array_name}.{hashlib.sha256(data).hexdigest()[:12]}.npy", data


def _manifest(meta: dict[str, Any], checksums: dict[str, int]) -> dict[str, Any]:
    body = {"format": FORMAT, "format_version": FORMAT_VERSION, "meta": meta, "files": checksums}
    return {**body, "id": _digest(body)}


def _digest(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:16]


def read_folder(folder: Path) -> Contents:
    if not (folder / MANIFEST).is_file():
        problem = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise RelsimError(
            f"{folder} {problem}, so it is no relsim model. Name en, or a folder that `relsim train` wrote."
        )

    def read_array(name: str) -> tuple[int, Callable[[], np.ndarray]]:
        # Streamed, so that checking a file does not leave all of it in this process's memory.
        checksum = 0
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
        return checksum, lambda: np.asarray(np.load(folder / name, mmap_mode="r", allow_pickle=False))

    return _read(f"The model in {folder}", (folder / MANIFEST).read_bytes, read_array)


def read_bytes(data: bytes) -> Contents:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:

            def read_array(name: str) -> tuple[int, Callable[[], np.ndarray]]:
                content = archive.read(name)
                return zlib.crc32(content), lambda: np.load(io.BytesIO(content), allow_pickle=False)

            return _read("The model in these bytes", lambda: archive.read(MANIFEST), read_array)
    except zipfile.BadZipFile as error:
        raise RelsimError(
            f"These bytes are no whole relsim model ({error}). Pass what `to_bytes` gave."
        ) from None


def _read(
    subject: str,
    read_manifest: Callable[[], bytes],
    read_array: Callable[[str], tuple[int, Callable[[], np.ndarray]]],
) -> Contents:
    def damaged(cause: str) -> RelsimError:
        return RelsimError(f"{subject} is damaged: {cause}. Copy, install or train it again.")

    try:
        manifest = json.loads(read_manifest())
        if manifest["format_version"] > FORMAT_VERSION:
            raise RelsimError(
                f"{subject} has format version {manifest['format_version']}, and this relsim reads up to "
                f"version {FORMAT_VERSION}. Upgrade spacy-relsim."
            )
        model_id = manifest.pop("id")
    except (ValueError, KeyError, TypeError):
        raise damaged(f"{MANIFEST} is not a relsim manifest") from None
    except OSError as error:
        raise RelsimError(f"{subject} cannot be read: {error.strerror}. Check its permissions.") from None
    if model_id != _digest(manifest):
        raise damaged(f"{MANIFEST} was changed")

    sections: dict[str, Section] = {}
    for name, expected in manifest["files"].items():
        if not (match := _ARRAY_FILE.fullmatch(name)):
            raise damaged(f"{MANIFEST} lists {name!r}, which is not an array of a model")
        try:
            checksum, array = read_array(name)
        except (OSError, KeyError):
            raise damaged(f"{name} is missing or unreadable") from None
        if checksum != expected:
            raise damaged(f"{name} fails its checksum")
        sections.setdefault(match[1], {})[match[2]] = array()
    return Contents(model_id, manifest["meta"], sections)


def write_bytes(contents: Contents) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in contents.files():
            archive.writestr(zipfile.ZipInfo(name), data)  # no time stamp, so equal models give equal bytes
    return buffer.getvalue()


def check_writable(folder: Path) -> None:
    """Refuse a destination that is neither new, empty nor a model."""
    if folder.exists() and not (folder.is_dir() and (_holds_model(folder) or _holds_nothing(folder))):
        raise RelsimError(
            f"{folder} exists and is not a relsim model, so it was left alone. Name a new or empty folder."
        )
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise RelsimError(
            f"Cannot write to {folder}: {nearest} is not a writable folder. Name another place."
        )


def _holds_model(folder: Path) -> bool:
    """Even one whose manifest is damaged, for training again is the remedy."""
    return bool(saved_meta(folder)) or any(_ARRAY_FILE.fullmatch(path.name) for path in folder.iterdir())


def saved_meta(folder: Path) -> dict[str, Any]:
    """What can be read of a model that is about to be replaced, whole or not."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return dict(manifest["meta"]) if manifest["format"] == FORMAT else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _holds_nothing(folder: Path) -> bool:
    return all(_is_our_file(path) for path in folder.iterdir())


def _is_our_file(path: Path) -> bool:
    return bool(_ARRAY_FILE.fullmatch(path.name)) or path.name.endswith(PARTIAL_SUFFIX)


def write_folder(contents: Contents, folder: Path) -> None:
    """Save a model, leaving the user's own files in the folder alone.

    Arrays are named after their content, so the old model stays whole until the manifest is swapped.
    """
    check_writable(folder)
    names = set()
    added: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in contents.files():
            names.add(name)
            if name == MANIFEST:
                added.clear()  # from here on they may belong to the model
            elif not (folder / name).exists():
                added.append(folder / name)
            with replacing(folder / name) as file:
                file.write(data)
        with replacing(folder / CARD) as file:
            file.write(model_card(contents.id, contents.meta).encode())
    except OSError as error:
        raise RelsimError(
            f"Cannot write to {folder}: {error.strerror}. Free space or name another place."
        ) from None
    finally:
        for path in added:
            path.unlink(missing_ok=True)
    for path in folder.iterdir():
        if _is_our_file(path) and path.name not in names:
            path.unlink(missing_ok=True)

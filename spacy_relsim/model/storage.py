"""The model format: a JSON manifest and named sections of plain arrays. See docs/model-format.md."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import RelsimError
from ..util.atomic import stamp_of

FORMAT = "relsim-model"
FORMAT_VERSION = 3
MANIFEST = "model.json"
DECISIONS = "decisions.tsv"  # beside the model, and no part of it
ARRAY_FILE = re.compile(r"(\w+)\.(\w+)\.[0-9a-f]{12}\.npy")

Section = dict[str, np.ndarray]


def pack_strings(strings: Sequence[str]) -> np.ndarray:
    return np.frombuffer("".join(f"{string}\n" for string in strings).encode(), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


@dataclass(frozen=True)
class Contents:
    """Everything that a model saves. The id is a hash of all the rest, as it was first saved."""

    id: str
    meta: dict[str, Any]
    sections: dict[str, Section]
    version: int = FORMAT_VERSION

    @classmethod
    def of(cls, meta: dict[str, Any], sections: dict[str, Section]) -> "Contents":
        checksums = {name: zlib.crc32(data) for name, data in _array_files(sections)}
        return cls(_manifest(meta, checksums, FORMAT_VERSION)["id"], meta, sections)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The arrays, and last the manifest that makes them a model."""
        checksums = {}
        for name, data in _array_files(self.sections):
            checksums[name] = zlib.crc32(data)
            yield name, data
        yield (
            MANIFEST,
            json.dumps(_manifest(self.meta, checksums, self.version), indent=1, sort_keys=True).encode()
            + b"\n",
        )


def _array_files(sections: dict[str, Section]) -> Iterator[tuple[str, bytes]]:
    for section_name, section in sorted(sections.items()):
        for array_name, array in sorted(section.items()):
            buffer = io.BytesIO()
            np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
            data = buffer.getvalue()
            yield f"{section_name}.{array_name}.{hashlib.sha256(data).hexdigest()[:12]}.npy", data


def _manifest(meta: dict[str, Any], checksums: dict[str, int], version: int) -> dict[str, Any]:
    body = {"format": FORMAT, "format_version": version, "meta": meta, "files": checksums}
    return {**body, "id": _digest(body)}


def _digest(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:16]


def read_folder(folder: Path, *, mapped: bool = True) -> Contents:
    """Mapped arrays load at once and are shared between processes, but crash one if they are overwritten."""
    if not (folder / MANIFEST).is_file():
        problem = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise RelsimError(
            f"{folder} {problem}, so it is no relsim model. Name a trained or installed one, such as en."
        )

    def read_array(name: str) -> tuple[int, Callable[[], np.ndarray]]:
        if not mapped:
            data = (folder / name).read_bytes()
            return zlib.crc32(data), lambda: np.load(io.BytesIO(data), allow_pickle=False)
        # Streamed, so that checking a file does not leave all of it in this process's memory.
        checksum = 0
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
        return checksum, lambda: np.asarray(np.load(folder / name, mmap_mode="r", allow_pickle=False))

    # Readers take no lock. A writer swaps the manifest before it removes an array, so a failure under a
    # manifest that is still there is real.
    while True:
        stamp = stamp_of(folder / MANIFEST)
        try:
            return _read(f"The model in {folder}", (folder / MANIFEST).read_bytes, read_array)
        except RelsimError:
            if stamp_of(folder / MANIFEST) == stamp:
                raise


def read_bytes(data: bytes) -> tuple[Contents, str]:
    """Also the text of its decisions."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:

            def read_array(name: str) -> tuple[int, Callable[[], np.ndarray]]:
                content = archive.read(name)
                return zlib.crc32(content), lambda: np.load(io.BytesIO(content), allow_pickle=False)

            decisions = archive.read(DECISIONS).decode() if DECISIONS in archive.namelist() else ""
            return _read("The model in these bytes", lambda: archive.read(MANIFEST), read_array), decisions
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
        if not (match := ARRAY_FILE.fullmatch(name)):
            raise damaged(f"{MANIFEST} lists {name!r}, which is not an array of a model")
        try:
            checksum, array = read_array(name)
            if checksum != expected:
                raise damaged(f"{name} fails its checksum")
            sections.setdefault(match[1], {})[match[2]] = array()
        except (OSError, KeyError):
            raise damaged(f"{name} is missing or unreadable") from None
    meta = manifest["meta"]
    return Contents(meta.get("id", model_id), meta, sections, manifest["format_version"])


def write_bytes(contents: Contents, decisions: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in chain(contents.files(), [(DECISIONS, decisions.encode())] if decisions else []):
            archive.writestr(zipfile.ZipInfo(name), data)  # no time stamp, so equal models give equal bytes
    return buffer.getvalue()

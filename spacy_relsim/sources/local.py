"""Local text, indexed once on disk and memory-mapped."""

import json
import shutil
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..corpus.tokens import tokenize_corpus
from ..errors import RelsimError
from ..work import Work
from ..work.merging import concatenated
from .text_index import TextSource, as_page, index_arrays

_MANIFEST = "index.json"
_FORMAT = {"format": "relsim-index", "format_version": 1}


class LocalSource(TextSource):
    """A `Source` over the folder that `relsim index` wrote. With `inflected`, "sofa" also finds "sofas"."""

    def __init__(self, folder: str | PathLike[str], *, inflected: bool = True) -> None:
        folder = Path(folder).expanduser()
        if (manifest := _manifest_in(folder)) is None:
            raise RelsimError(f"{folder} is not an index. Make one with `relsim index CORPUS --output DIR`.")
        try:
            arrays = {
                name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in manifest["sizes"]
            }
        except (OSError, ValueError, EOFError, KeyError):
            arrays = {}
        sizes = {name: len(array) for name, array in arrays.items()}
        if not arrays or manifest != {**_FORMAT, "lang": manifest.get("lang"), "sizes": sizes}:
            raise RelsimError(
                f"The index in {folder} is damaged or of another version. Run `relsim index` again."
            )
        super().__init__(arrays, manifest["lang"], inflected)


def write_index(texts: Iterable[str], folder: Path, lang: str, work: Work) -> LocalSource:
    """Indexes `texts` in `folder`, each as a page, and returns the source. A failure changes nothing."""
    folder = folder.resolve()
    if folder.exists() and not (folder.is_dir() and _holds_only_an_index(folder)):
        raise RelsimError(
            f"{folder} holds more than a relsim index, so it was left alone. Name a new folder."
        )
    corpus, work = tokenize_corpus(map(as_page, texts), lang, work)
    if not any(token.text.isalnum() for token in corpus.tokens):
        raise RelsimError("The corpus is empty: it has no words. Check that these are the right files.")
    with work.step("Indexing"):
        arrays = index_arrays(corpus.tokens, concatenated((shard,) for shard in corpus.shards)[0])
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
            (new := Path(scratch, "new")).mkdir()
            for name, array in arrays.items():
                np.save(new / name, array)
            sizes = {name: len(array) for name, array in arrays.items()}
            (new / _MANIFEST).write_text(json.dumps({**_FORMAT, "lang": lang, "sizes": sizes}))
            if folder.exists():
                shutil.move(folder, Path(scratch, "old"))
            new.rename(folder)
    except OSError as error:
        raise RelsimError(
            f"Cannot write to {folder}: {error.strerror}. Free space or name another place."
        ) from None
    return LocalSource(folder)


def _manifest_in(folder: Path) -> dict | None:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        return manifest if manifest["format"] == _FORMAT["format"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _holds_only_an_index(folder: Path) -> bool:
    manifest = _manifest_in(folder)
    ours = {_MANIFEST, *(f"{name}.npy" for name in manifest.get("sizes", ()))} if manifest else set()
    return {path.name for path in folder.iterdir()} <= ours

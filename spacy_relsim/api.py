"""The model that users hold: a stored one that can also be saved, and joined to a source."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import RelsimError
from .lang import get_language
from .model import storage
from .scoring.model import StoredModel
from .util.packaged import all_installed, installed

if TYPE_CHECKING:
    from .live.model import SourcedModel
    from .measures.catalogue import Choice
    from .sources.protocol import Source


class Model(StoredModel):
    """Scores, neighbours and explanations. It is read-only, so threads can share one."""

    def with_source(self, source: "Source", measure: "Choice | None" = None) -> "SourcedModel":
        """A scorer that asks the source about pairs that this model lacks, or scores by another measure."""
        from .live.model import SourcedModel

        return SourcedModel(self, source, measure)

    def with_decisions(self, path: str | PathLike[str]) -> "Model":
        """The same model under the decisions in this file, in place of its own."""
        from .review.decisions_file import DecisionsFile

        file = DecisionsFile(Path(path), self.overlay)
        if not file.path.is_file():
            raise RelsimError(f"There is no decisions file {path}. Check the path, or make an empty file.")
        return self.with_overlay(file.read(), file.path.resolve())

    def to_disk(self, path: str | PathLike[str], *, keep_decisions: bool = True) -> None:
        """Saves to a new or empty folder, or over another model, which a failure leaves whole.

        The folder keeps its permissions. Its decisions are joined to this model's, or else replaced.
        """
        from .review.saving import save

        save(self, Path(path).expanduser(), keep_decisions=keep_decisions)


def folder_of(path: str | PathLike[str] | None) -> Path:
    """The folder that `load` reads. A model in a folder comes before an installed one of that name."""
    folder = Path("en" if path is None else path).expanduser()
    if len(folder.parts) != 1 or (path is not None and (folder / storage.MANIFEST).exists()):
        return folder
    if (found := installed(folder.name)) is None and get_language(folder.name).file("__init__.py"):
        raise RelsimError(
            f"The relsim model for {folder.name!r} is not installed. In a clone of relsim, run: "
            f"pip install ./models/{folder.name}"
        )
    return found or folder


def own_folder(path: str | PathLike[str] | None) -> Path | None:
    """None stands for an installed model, by whatever name, since nothing is written into one."""
    folder = folder_of(path)
    return None if path is None or folder.resolve() in map(Path.resolve, all_installed().values()) else folder


def name_for(lang: str | None) -> str:
    """The model that a spaCy pipeline in this language gets, unless its config names one."""
    return lang if lang and (installed(lang) or get_language(lang).file("__init__.py")) else "en"


def load(path: str | PathLike[str] | None = None, *, decisions: str | PathLike[str] | None = None) -> Model:
    """The model in a folder, or an installed one by its name, such as "de". The default is "en".

    `decisions` is a file that overlays it. By default that is the folder's own decisions.tsv, if it has one.
    """
    folder = folder_of(path)
    model = Model(storage.read_folder(folder))
    if decisions is None and not (folder / storage.DECISIONS).exists():
        model.decisions_path = (folder / storage.DECISIONS).resolve()
        return model
    return model.with_decisions(folder / storage.DECISIONS if decisions is None else decisions)

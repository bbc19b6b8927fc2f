"""The model that users hold: a stored one that can also be saved, and joined to a source."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import RelsimError
from .model import storage
from .scoring.model import StoredModel
from .util.packaged import packaged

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


def own_folder(path: str | PathLike[str] | None) -> Path | None:
    """The folder that `load` reads for this path. None stands for the packaged model, by whatever name."""
    if path is None or (str(path) == "en" and not Path("en", storage.MANIFEST).exists()):
        return None
    folder = Path(path).expanduser()
    return None if folder.resolve() == packaged("en").resolve() else folder


def load(path: str | PathLike[str] | None = None, *, decisions: str | PathLike[str] | None = None) -> Model:
    """The model in a folder, or else the packaged English one, whose name is "en".

    `decisions` is a file that overlays it. By default that is the folder's own decisions.tsv, if it has one.
    """
    folder = own_folder(path) or packaged("en")
    model = Model(storage.read_folder(folder))
    if decisions is None and not (folder / storage.DECISIONS).exists():
        model.decisions_path = (folder / storage.DECISIONS).resolve()
        return model
    return model.with_decisions(folder / storage.DECISIONS if decisions is None else decisions)

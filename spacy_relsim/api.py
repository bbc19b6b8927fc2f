"""The model that users hold: a stored one that can also be saved, and joined to a source."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .model import storage
from .model.metadata import Decision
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

    def to_disk(self, path: str | PathLike[str]) -> None:
        """Save to a new or empty folder, or over another model, whose decisions and permissions are kept.

        A failure leaves that model whole.
        """
        from .editing.decisions import with_saved_decisions
        from .model.folder import locked, write_folder

        with locked(folder := Path(path).expanduser()):
            write_folder(with_saved_decisions(self, folder).contents, folder)


def model_folder(path: str | PathLike[str] | None) -> Path:
    """The folder that `load` reads for this path."""
    is_packaged = path is None or (str(path) == "en" and not Path("en", storage.MANIFEST).exists())
    return packaged("en") if is_packaged else Path(path or "").expanduser()


def load(path: str | PathLike[str] | None = None) -> Model:
    """The model in a folder, or else the packaged English one, whose name is "en"."""
    return Model(storage.read_folder(model_folder(path)))


def review_folder(
    folder: Path,
    decisions: Iterable[Decision] = (),
    undo: Iterable[tuple[str, str]] = (),
    *,
    base: str | PathLike[str] | None = None,
) -> Model:
    """Applies decisions to the model in a folder, or to `base`, saves the result there, and returns it.

    The folder stays locked from loading to saving, so a training that ends meanwhile is not lost.
    """
    from .editing.decisions import apply_decisions
    from .model.folder import locked

    with locked(folder):
        apply_decisions(load(base or folder.absolute()), decisions, undo).to_disk(folder)
        return load(folder.absolute())

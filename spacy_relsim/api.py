"""The model that users hold: a stored one that can also be saved, and joined to a source."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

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

    def to_disk(self, path: str | PathLike[str]) -> None:
        """Save to a new or empty folder, or over another model, whose decisions and permissions are kept.

        A failure leaves that model whole.
        """
        from .editing.decisions import with_saved_decisions
        from .model.folder import locked, write_folder

        with locked(folder := Path(path).expanduser()):
            write_folder(with_saved_decisions(self, folder).contents, folder)


def load(path: str | PathLike[str] | None = None) -> Model:
    """The model in a folder, or else the packaged English one, whose name is "en"."""
    is_packaged = path is None or (str(path) == "en" and not Path("en", storage.MANIFEST).exists())
    return Model(storage.read_folder(packaged("en") if is_packaged else Path(path or "").expanduser()))

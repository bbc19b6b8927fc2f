"""The `relsim` pipe. It only marks a Doc with its model: all else waits until something is asked."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc

from ..api import Model, load, name_for
from ..errors import RelsimError
from .extensions import set_extensions
from .registry import SCORER_KEY, DocScorer, register
from .saving import load_model, save_model

if TYPE_CHECKING:
    from ..sources.protocol import Source


@Language.factory(
    "relsim", default_config={"model": None, "decisions": None, "measure": None, "context": True}
)
def make_relsim(
    nlp: Language, name: str, model: str | None, decisions: str | None, measure: str | None, context: bool
) -> "Relsim":
    return Relsim(model, decisions=decisions, measure=measure, lang=nlp.lang, context=context)


class Relsim:
    """`path` is a model's folder. With `context` off, tokens score as their terms do."""

    def __init__(
        self,
        path: str | Path | None = None,
        *,
        decisions: str | Path | None = None,
        measure: str | None = None,
        lang: str | None = None,
        context: bool = True,
    ) -> None:
        set_extensions()
        self._lang, self._measure, self._use_context = lang, measure, context
        self._decisions = decisions
        self._own: DocScorer | RelsimError
        self._sourced: DocScorer | None = None
        self._id: str | None = None  # that Docs get
        try:
            self._use(load(name_for(lang) if path is None else path, decisions=decisions))
        except RelsimError as error:
            # `spacy.load` builds the pipe from its old config, and only then hands it the saved model.
            self._own = error

    @property
    def scorer(self) -> Model:
        """Not named "model", which spaCy takes for a Thinc network and reads while loading."""
        if isinstance(self._own, RelsimError):
            raise RelsimError(str(self._own))
        return self._own.model

    def __call__(self, doc: Doc) -> Doc:
        if self._id is None:
            _ = self.scorer
            raise RelsimError(
                f"The measure {self._measure!r} needs a source. Call this pipe's `attach(source)`."
            )
        doc.user_data[SCORER_KEY] = self._id
        return doc

    def attach(self, source: "Source | None") -> None:
        """For Docs made from now on. A source is never saved, since it may hold an address or credentials."""
        self._use(model := self.scorer)
        if source is not None:
            sourced = model.with_source(source, self._measure)
            self._sourced = register(DocScorer(model, self._use_context, sourced))
            self._id = self._sourced.id

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        save_model(self.scorer, Path(path), self._decisions)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Relsim":
        self._use(load_model(Path(path), self._decisions))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.scorer.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Relsim":
        self._use(Model.from_bytes(data))
        return self

    def __getstate__(self) -> tuple[Model, str | None, bool, str | None]:
        return self.scorer, self._measure, self._use_context, self._id

    def __setstate__(self, state: tuple[Model, str | None, bool, str | None]) -> None:
        set_extensions()
        self._lang, self._measure, self._use_context = None, *state[1:3]
        self._decisions = None
        self._use(state[0])
        self._id = state[3]

    def _use(self, model: Model) -> None:
        self._own, self._sourced = register(DocScorer(model, self._use_context)), None
        self._id = self._own.id if self._measure in (None, "relsim") else None
        warn_of_other_language(model, self._lang)


def warn_of_other_language(model: Model, lang: str | None) -> None:
    if lang not in (None, "xx", model.lang):
        warnings.warn(
            f"The relsim model is for the language {model.lang!r}, and this pipeline for {lang!r}. "
            f"Train one with `relsim train --lang {lang}`, and name it in the pipe's config.",
            stacklevel=3,
        )

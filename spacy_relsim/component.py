"""The spaCy pipe, and the extensions that it gives to Token, Span and Doc."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token

from .errors import RelsimError
from .explanation import Explanation
from .model import Model, load

# A Doc carries only its model's id, so that it can be saved. The model is looked up here.
_MODEL_ID = "relsim_model"
# It sits in `user_data` as an extension of the first token, since merging and slicing drop a Doc's own.
_MODEL_ID_KEY: Any = ("._.", _MODEL_ID, 0, None)
_models: dict[str, Model] = {}

Term = Token | Span | Doc | Lexeme | str


@Language.factory("relsim", default_config={"model": None})
def make_relsim(nlp: Language, name: str, model: str | None) -> "Relsim":
    return Relsim(model, lang=nlp.lang)


class Relsim:
    def __init__(self, path: str | Path | None = None, *, lang: str | None = None) -> None:
        _set_extensions()
        self._lang = lang
        self._model: Model | RelsimError
        try:
            self._use(load(path))
        except RelsimError as error:
            # `spacy.load` builds the pipe from its old config, and only then hands it the saved model.
            self._model = error

    @property
    def scorer(self) -> Model:
        """Not named "model", which spaCy takes for a Thinc network and reads while loading."""
        if isinstance(self._model, RelsimError):
            raise RelsimError(str(self._model))
        return self._model

    def __call__(self, doc: Doc) -> Doc:
        doc.user_data[_MODEL_ID_KEY] = self.scorer.id
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.scorer.to_disk(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Relsim":
        self._use(load(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.scorer.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Relsim":
        self._use(Model.from_bytes(data))
        return self

    def __getstate__(self) -> Model:
        return self.scorer

    def __setstate__(self, model: Model) -> None:
        _set_extensions()
        self._lang = None
        self._use(model)

    def _use(self, model: Model) -> None:
        self._model = _register(model)
        if self._lang not in (None, "xx", model.lang):
            warnings.warn(
                f"The relsim model is for the language {model.lang!r}, and this pipeline for {self._lang!r}. "
                f"Train one with `relsim train --lang {self._lang}`, and name it in the pipe's config.",
                stacklevel=2,
            )


def relsim(term: Token | Span | Doc, other: Term) -> float:
    return _model_of(term.doc).score(term.text, _text_of(other))


def relsim_similar(term: Token | Span | Doc, n: int = 10) -> list[tuple[str, float]]:
    return _model_of(term.doc).similar(term.text, n)


def relsim_explain(term: Token | Span | Doc, other: Term) -> Explanation:
    return _model_of(term.doc).explain(term.text, _text_of(other))


def _set_extensions() -> None:
    for method in (relsim, relsim_similar, relsim_explain):
        for kind in (Token, Span, Doc):
            kind.set_extension(method.__name__, method=method, force=True)


def _register(model: Model) -> Model:
    return _models.setdefault(model.id, model)


def _text_of(term: Any) -> str:
    try:
        return term if isinstance(term, str) else term.text
    except AttributeError:
        raise TypeError(
            f"relsim compares with a Token, Span, Lexeme or str, not {type(term).__name__}."
        ) from None


def _model_of(doc: Doc) -> Model:
    model_id = doc.user_data.get(_MODEL_ID_KEY)
    if model_id in _models:
        return _models[model_id]
    if model_id is None:
        stored: dict[Any, Any] = doc.user_data
        shifted = (key for key in stored if isinstance(key, tuple) and key[:2] == _MODEL_ID_KEY[:2])
        model_id = stored.get(next(shifted, None))
    if model_id is None:
        raise RelsimError(
            "This Doc has not been through the relsim pipe, or was saved without its user data. Run it "
            "through your pipeline with `doc = nlp(doc)`, or save it with `DocBin(store_user_data=True)`."
        )
    if model_id not in _models:
        with suppress(RelsimError):
            _register(load())
    if model_id not in _models:
        raise RelsimError(
            f"This Doc was processed with the relsim model {model_id}, which is not loaded. Load the "
            "pipeline that made it, or run it through yours with `doc = nlp(doc)`."
        )
    return _models[model_id]


_set_extensions()

"""The spaCy pipe, and the extensions that it gives to Token and Span."""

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
_MODEL_ID_KEY: Any = ("._.", _MODEL_ID, None, None)  # where spaCy keeps that extension in `user_data`
_models: dict[str, Model] = {}

Term = Token | Span | Lexeme | str


@Language.factory("relsim", default_config={"model": None}, assigns=[f"doc._.{_MODEL_ID}"])
def make_relsim(nlp: Language, name: str, model: str | None) -> "Relsim":
    return Relsim(model)


class Relsim:
    def __init__(self, path: str | Path | None = None) -> None:
        _set_extensions()
        self._model: Model | RelsimError
        try:
            self._model = _register(load(path))
        except RelsimError as error:
            # `spacy.load` builds the pipe from its old config, and only then hands it the saved model.
            self._model = error

    @property
    def model(self) -> Model:
        if isinstance(self._model, RelsimError):
            raise RelsimError(str(self._model))
        return self._model

    def __call__(self, doc: Doc) -> Doc:
        doc.user_data[_MODEL_ID_KEY] = self.model.id
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.model.to_disk(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Relsim":
        self._model = _register(load(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.model.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Relsim":
        self._model = _register(Model.from_bytes(data))
        return self

    def __getstate__(self) -> Model:
        return self.model

    def __setstate__(self, model: Model) -> None:
        _set_extensions()
        self._model = _register(model)


def relsim(term: Token | Span, other: Term) -> float:
    return _model_of(term.doc).score(term.text, _text_of(other))


def relsim_similar(term: Token | Span, n: int = 10) -> list[tuple[str, float]]:
    return _model_of(term.doc).similar(term.text, n)


def relsim_explain(term: Token | Span, other: Term) -> Explanation:
    return _model_of(term.doc).explain(term.text, _text_of(other))


def _set_extensions() -> None:
    Doc.set_extension(_MODEL_ID, default=None, force=True)
    for method in (relsim, relsim_similar, relsim_explain):
        Token.set_extension(method.__name__, method=method, force=True)
        Span.set_extension(method.__name__, method=method, force=True)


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
        raise RelsimError(
            "This Doc has not been through the relsim pipe, or was saved without its user data. Run it "
            "through your pipeline with `doc = nlp(doc)`, or save it with `DocBin(store_user_data=True)`."
        )
    with suppress(RelsimError):
        _register(load())
    if model_id not in _models:
        raise RelsimError(
            f"This Doc was processed with the relsim model {model_id}, which is not loaded. Load the "
            "pipeline that made it, or run it through yours with `doc = nlp(doc)`."
        )
    return _models[model_id]


_set_extensions()

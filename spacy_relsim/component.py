"""The spaCy pipe, and the extensions that it gives to Token, Span and Doc."""

import warnings
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from spacy.language import Language
from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token

from .api import Model, load
from .errors import RelsimError
from .model.explanation import Explanation

if TYPE_CHECKING:
    from .sources.protocol import Source

# A Doc carries only its model's id, so that it can be saved. The model is looked up here.
_MODEL_ID = "relsim_model"
# It sits in `user_data` as an extension of the first token, since merging and slicing drop a Doc's own.
_MODEL_ID_KEY: Any = ("._.", _MODEL_ID, 0, None)
_scorers: WeakValueDictionary[Any, Any] = WeakValueDictionary()  # models, with or without a source
_recent: deque[Any] = deque(maxlen=8)  # kept alive, for Docs that outlive their pipeline

Term = Token | Span | Doc | Lexeme | str


@Language.factory("relsim", default_config={"model": None, "measure": None})
def make_relsim(nlp: Language, name: str, model: str | None, measure: str | None) -> "Relsim":
    return Relsim(model, measure=measure, lang=nlp.lang)


class Relsim:
    def __init__(
        self, path: str | Path | None = None, *, measure: str | None = None, lang: str | None = None
    ) -> None:
        _set_extensions()
        self._lang, self._measure = lang, measure
        self._sourced_id: str | None = None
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
        if self._measure not in (None, "relsim") and not self._sourced_id:
            raise RelsimError(
                f"The measure {self._measure!r} needs a source. Call this pipe's `attach(source)`."
            )
        doc.user_data[_MODEL_ID_KEY] = self._sourced_id or self.scorer.id
        return doc

    def attach(self, source: "Source | None") -> None:
        """For Docs made from now on. A source is never saved, since it may hold an address or credentials."""
        self._sourced_id = None
        if source is not None:
            self._sourced = _register(self.scorer.with_source(source, self._measure))
            self._sourced_id = self._sourced.id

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

    def __getstate__(self) -> tuple[Model, str | None, str | None]:
        return self.scorer, self._measure, self._sourced_id

    def __setstate__(self, state: tuple[Model, str | None, str | None]) -> None:
        _set_extensions()
        self._lang = None
        self._use(state[0])
        self._measure, self._sourced_id = state[1:]

    def _use(self, model: Model) -> None:
        self._model, self._sourced_id = _register(model), None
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


def _register(scorer: Any) -> Any:
    scorer = _scorers.setdefault(scorer.id, scorer)
    if scorer not in _recent:
        _recent.append(scorer)
    return scorer


def _text_of(term: Any) -> str:
    try:
        return term if isinstance(term, str) else term.text
    except AttributeError:
        raise TypeError(
            f"relsim compares with a Token, Span, Lexeme or str, not {type(term).__name__}."
        ) from None


def _model_of(doc: Doc) -> Model:
    model_id = doc.user_data.get(_MODEL_ID_KEY)
    if (scorer := _scorers.get(model_id)) is not None:
        return scorer
    if model_id is None:
        stored: dict[Any, Any] = doc.user_data
        shifted = (key for key in stored if isinstance(key, tuple) and key[:2] == _MODEL_ID_KEY[:2])
        model_id = stored.get(next(shifted, None))
    if model_id is None:
        raise RelsimError(
            "This Doc has not been through the relsim pipe, or was saved without its user data. Run it "
            "through your pipeline with `doc = nlp(doc)`, or save it with `DocBin(store_user_data=True)`."
        )
    if model_id not in _scorers:
        with suppress(RelsimError):
            _register(load())
    if model_id not in _scorers:
        raise RelsimError(
            f"This Doc was processed with the relsim model {model_id}, which is not loaded. Load the "
            "pipeline that made it, or run it through yours with `doc = nlp(doc)`."
        )
    return _scorers[model_id]


_set_extensions()

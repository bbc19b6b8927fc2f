"""Finds a Doc's scorer. A Doc carries only the scorer's id, so that it can be saved."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from spacy.tokens import Doc

from ..api import Model, load, name_for
from ..errors import RelsimError

if TYPE_CHECKING:
    from ..live.model import SourcedModel

# It sits in `user_data` as an extension of the first token, since merging and slicing drop a Doc's own.
SCORER_KEY: Any = ("._.", "relsim_model", 0, None)
_WITHOUT_CONTEXT = " without context"


@dataclass(eq=False)
class DocScorer:
    """A model as one pipe uses it."""

    model: Model
    use_context: bool = True
    sourced: "SourcedModel | None" = None
    mentions: WeakKeyDictionary[Doc, dict[Any, Any]] = field(default_factory=WeakKeyDictionary)

    @property
    def id(self) -> str:
        decisions = f" with decisions {self.model.overlay.version}" if self.model.overlay else ""
        return (self.sourced or self.model).id + decisions + ("" if self.use_context else _WITHOUT_CONTEXT)


_scorers: WeakValueDictionary[Any, DocScorer] = WeakValueDictionary()
_recent: deque[DocScorer] = deque(maxlen=8)  # kept alive, for Docs that outlive their pipeline


def register(scorer: DocScorer) -> DocScorer:
    """Returns the scorer that already has this id, if there is one."""
    scorer = _scorers.setdefault(scorer.id, scorer)
    if scorer not in _recent:
        _recent.append(scorer)
    return scorer


def scorer_of(doc: Doc) -> DocScorer:
    scorer_id = doc.user_data.get(SCORER_KEY)
    if (scorer := _scorers.get(scorer_id)) is not None:
        return scorer
    if scorer_id is None:
        stored: dict[Any, Any] = doc.user_data
        shifted = (key for key in stored if isinstance(key, tuple) and key[:2] == SCORER_KEY[:2])
        scorer_id = stored.get(next(shifted, None))
    if scorer_id is None:
        raise RelsimError(
            "This Doc has not been through the relsim pipe, or was saved without its user data. Run it "
            "through your pipeline with `doc = nlp(doc)`, or save it with `DocBin(store_user_data=True)`."
        )
    if scorer_id not in _scorers:
        with suppress(RelsimError):
            register(
                DocScorer(load(name_for(doc.lang_)), use_context=not scorer_id.endswith(_WITHOUT_CONTEXT))
            )
    if scorer_id not in _scorers:
        raise RelsimError(
            f"This Doc was processed with the relsim model {scorer_id}, which is not loaded. Load the "
            "pipeline that made it, or run it through yours with `doc = nlp(doc)`."
        )
    return _scorers[scorer_id]

"""Writes a user's decisions on pairs into a model, where they outrank all evidence."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..model.folder import saved_decisions
from ..model.metadata import Decision, SavedDecision
from ..model.pair_keys import pair_keys
from ..model.pair_table import Origin
from ..model.relations import Relation
from ..scoring.model import StoredModel
from .draft import Draft

AnyModel = TypeVar("AnyModel", bound=StoredModel)

_ACCEPTED_SCORE = 0.99
_REJECTED_SCORE = 0.1  # at most


def with_saved_decisions(model: AnyModel, folder: Path) -> AnyModel:
    """The model with the decisions of the one in the folder, which it is about to replace."""
    if not (saved := saved_decisions(folder)):
        return model
    new = set(model.new_decisions)  # these are applied last, as reversals of what the folder holds
    inherited = [row for row in model.metadata.decisions if row.decision not in new]
    rows = sorted([*saved, *inherited], key=lambda row: row.revision)
    return _decided(model, rows, model.new_decisions)


def apply_decisions(model: AnyModel, decisions: Iterable[Decision]) -> AnyModel:
    """A new model that also keeps the old one's decisions. Of two on one pair, the later counts."""
    decisions = list(decisions)
    revised = _decided(model, model.metadata.decisions, decisions)
    revised.new_decisions = [*model.new_decisions, *decisions]
    return revised


def _decided(model: AnyModel, rows: list[SavedDecision], new: list[Decision]) -> AnyModel:
    if not rows and not new:
        return model
    draft = Draft(model)

    def key_of(row: Decision) -> int:
        first, second = (np.array(draft.vocabulary.add(text, keep_capitals=True)) for text in row[:2])
        return -1 if first == second else int(pair_keys(first, second))

    latest = {key_of(row.decision): row for row in rows}
    for decision in new:
        old, revision = latest.get(key := key_of(decision), (decision, 0))
        latest[key] = SavedDecision(decision, revision + (old.is_accepted != decision.is_accepted))
    latest.pop(-1, None)
    keys = np.array(list(latest), np.int64)
    is_accepted = np.array([row.decision.is_accepted for row in latest.values()], bool)
    now = draft.get(keys)
    now.scores = np.where(is_accepted, _ACCEPTED_SCORE, now.scores.clip(max=_REJECTED_SCORE))
    now.relations[now.relations != Relation.ANTONYM] = Relation.UNRELATED
    now.origins[:] = Origin.DECISION
    draft.put(keys, now)
    counts = model.metadata.counts | {"decisions": len(latest)}
    metadata = replace(model.metadata, decisions=sorted(latest.values()), counts=counts)
    return type(model)(draft.finish(metadata).contents)

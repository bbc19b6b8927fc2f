"""Writes a user's verdicts on pairs into a model, where they outrank all evidence."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..model.base import Decision, StoredModel
from ..model.folder import saved_meta
from ..model.pair_keys import pair_keys
from ..model.pair_table import Origin
from ..model.relations import Relation
from .draft import Draft

_ACCEPTED_SCORE = 0.99
_REJECTED_SCORE = 0.1  # at most


def with_saved_decisions(model: StoredModel, folder: Path) -> StoredModel:
    """The model with the decisions of the one in the folder, which it is about to replace."""
    if not (saved := saved_meta(folder).get("decisions")):
        return model
    # A reversal raises a decision's revision, so a copy that was loaded before cannot bring the old one back.
    rows = sorted([*saved, *model.meta.get("decisions", ())], key=lambda row: row[3:] or [0])
    return _decided(model, rows, model.new_decisions)


def apply_decisions(model: StoredModel, decisions: Iterable[Decision]) -> StoredModel:
    """A new model that also keeps the old one's decisions. Of two on one pair, the later counts."""
    decisions = list(decisions)
    revised = _decided(model, model.meta.get("decisions", []), decisions)
    revised.new_decisions = [*model.new_decisions, *decisions]
    return revised


def _decided(model: StoredModel, rows: list[list[Any]], new: list[Decision]) -> StoredModel:
    if not rows and not new:
        return model
    draft = Draft(model)

    def key_of(row: Sequence[Any]) -> int:
        first, second = (np.array(draft.vocabulary.add(text, keep_capitals=True)) for text in row[:2])
        return -1 if first == second else int(pair_keys(first, second))

    latest = {key_of(row): row for row in rows}
    for decision in new:
        _, _, was_accepted, *revision = latest.get(key := key_of(decision), decision)
        reversals = sum(revision) + (was_accepted != decision.is_accepted)
        latest[key] = [*decision, reversals] if reversals else list(decision)
    latest.pop(-1, None)
    keys = np.array(list(latest), np.int64)
    is_accepted = np.array([row[2] for row in latest.values()], bool)
    now = draft.get(keys)
    now["scores"] = np.where(is_accepted, _ACCEPTED_SCORE, now["scores"].clip(max=_REJECTED_SCORE))
    now["relations"][now["relations"] != Relation.ANTONYM] = Relation.UNRELATED
    now["origins"][:] = Origin.DECISION
    draft.put(keys, now)
    meta = {"decisions": sorted(latest.values()), "counts": {"decisions": len(latest)}}
    return draft.finish(meta)

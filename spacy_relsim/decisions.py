"""Writes a user's verdicts on pairs into a model, where they outrank all evidence."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .corpus.snippets import pair_keys
from .draft import Draft
from .model import Decision, Model
from .relations import Relation
from .storage import saved_meta
from .table import Origin

_ACCEPTED_SCORE = 0.99
_REJECTED_SCORE = 0.1  # at most


def saved_decisions(folder: Path) -> list[Decision]:
    """Those of the model that a new one will replace."""
    return [Decision(*decision) for decision in saved_meta(folder).get("decisions", ())]


def apply_decisions(model: Model, decisions: Iterable[Decision]) -> Model:
    """A new model that also keeps the old one's decisions. Of two on one pair, the later counts."""
    if not (decisions := [*model.decisions, *decisions]):
        return model
    draft = Draft(model)
    latest: dict[int, Decision] = {}
    for decision in decisions:
        first, second = (np.array(draft.vocabulary.add(text, keep_capitals=True)) for text in decision[:2])
        if first != second:
            latest[int(pair_keys(first, second))] = decision
    keys = np.array(list(latest), np.int64)
    is_accepted = np.array([decision.is_accepted for decision in latest.values()], bool)
    now = draft.get(keys)
    now["scores"] = np.where(is_accepted, _ACCEPTED_SCORE, now["scores"].clip(max=_REJECTED_SCORE))
    now["relations"][now["relations"] != Relation.ANTONYM] = Relation.UNRELATED
    now["origins"][:] = Origin.DECISION
    draft.put(keys, now)
    meta = {"decisions": sorted(map(list, latest.values())), "counts": {"decisions": len(latest)}}
    return draft.finish(meta)

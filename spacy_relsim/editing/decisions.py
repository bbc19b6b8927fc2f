"""Writes a user's decisions on pairs into a model, where they outrank all evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..model.folder import saved_decisions
from ..model.metadata import Decision, SavedDecision
from ..model.pair_keys import pair_keys
from ..model.pair_table import Origin, PairRows
from ..model.relations import RELATED_FROM, Relation
from ..scoring.model import StoredModel
from .draft import Draft

AnyModel = TypeVar("AnyModel", bound=StoredModel)

_ACCEPTED_SCORE = 0.99
_REJECTED_SCORE = 0.1  # at most


def with_saved_decisions(model: AnyModel, folder: Path) -> AnyModel:
    """The model with the decisions of the one in the folder, which it is about to replace."""
    own = {_pair_of(model, row.decision): row for row in model.metadata.decisions}
    new = {_pair_of(model, decision) for decision in model.new_decisions}
    changed = []
    for saved in saved_decisions(folder):
        row = own.get(pair := _pair_of(model, saved.decision))
        if row is None or (row.revision < saved.revision and pair not in new):
            changed.append(saved)
        elif row.state != saved.state and row.revision <= saved.revision:
            changed.append(row._replace(revision=saved.revision + 1))
    return _decided(model, changed)


def apply_decisions(
    model: AnyModel, decisions: Iterable[Decision], undo: Iterable[tuple[str, str]] = ()
) -> AnyModel:
    """Returns a new model that also keeps the old one's decisions. Of two on one pair, the later counts.

    The pairs in `undo` go back to what the model said before any decision on them.
    """
    latest = {_pair_of(model, row.decision): row for row in model.metadata.decisions}
    undone = (latest.get(_pair_of(model, pair)) for pair in undo)
    asked = [*(row._replace(is_undone=True) for row in undone if row), *map(SavedDecision, decisions)]
    changed = []
    for row in asked:
        old = latest.get(pair := _pair_of(model, row.decision), row)
        latest[pair] = row._replace(revision=old.revision + (old.state != row.state))
        changed.append(latest[pair])
    revised = _decided(model, changed)
    revised.new_decisions = [*model.new_decisions, *(row.decision for row in asked)]
    return revised


def _pair_of(model: StoredModel, terms: Sequence[object]) -> frozenset[str]:
    """Equal for two decisions on one pair. "ALL" is not the stop word that it spells."""
    vocabulary, texts = model.vocabulary, map(str, terms[:2])
    return frozenset(text if vocabulary.spells_a_stop_word(text) else vocabulary.key(text) for text in texts)


def _decided(model: AnyModel, changed: list[SavedDecision]) -> AnyModel:
    if not changed:
        return model
    draft = Draft(model)

    def key_of(row: SavedDecision) -> int:
        first, second = (
            np.array(draft.vocabulary.add(text, keep_capitals=True)) for text in row.decision[:2]
        )
        return -1 if first == second else int(pair_keys(first, second))

    kept = {key_of(row): row for row in model.metadata.decisions}
    rows = {key: row for row in changed if (key := key_of(row)) >= 0}
    keys = np.array(list(rows), np.int64)
    now = _before_any_decision(draft, keys, [kept.get(key) for key in rows])
    for at, (key, row) in enumerate(rows.items()):
        kept[key] = row._replace(before=(float(now.scores[at]), int(now.relations[at]), int(now.origins[at])))
        if not row.is_undone:
            now.scores[at] = (
                _ACCEPTED_SCORE if row.decision.is_accepted else min(now.scores[at], _REJECTED_SCORE)
            )
            now.relations[at] = (
                now.relations[at] if now.relations[at] == Relation.ANTONYM else Relation.UNRELATED
            )
            now.origins[at] = Origin.DECISION
    draft.put(keys, now)
    counts = model.metadata.counts | {"decisions": sum(not row.is_undone for row in kept.values())}
    metadata = replace(
        model.metadata, decisions=sorted(kept.values(), key=lambda row: row.decision), counts=counts
    )
    return type(model)(draft.finish(metadata).contents)


def _before_any_decision(draft: Draft, keys: np.ndarray, earlier: list[SavedDecision | None]) -> PairRows:
    rows, is_stored = draft.get(keys), draft.is_stored(keys)
    rows.scores[~is_stored] = draft.base_scores(keys[~is_stored])
    rows.relations[~is_stored] = np.where(
        rows.scores[~is_stored] >= RELATED_FROM, Relation.RELATED, Relation.UNRELATED
    )
    for at, row in enumerate(earlier):
        if row and rows.origins[at] == Origin.DECISION:
            # Format 1 did not keep what a decision replaced.
            before = row.before or (RELATED_FROM, Relation.RELATED, Origin.BASE)
            rows.scores[at], rows.relations[at], rows.origins[at] = before
    return rows

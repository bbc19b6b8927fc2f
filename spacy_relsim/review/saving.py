"""Saves a model and its decisions to a folder, which may have decisions of its own."""

import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..decisions.changes import Change, planned
from ..decisions.overlay import Decisions
from ..decisions.rule import Rule
from ..model.folder import locked_folder, saved_meta, write_folder
from ..model.storage import DECISIONS, MANIFEST
from ..scoring.model import StoredModel
from ..upgrade import embedded_rules
from .decisions_file import DecisionsFile

logger = logging.getLogger("spacy_relsim")


def save(model: StoredModel, folder: Path, *, keep_decisions: bool) -> None:
    """The decisions go first, since the model that is replaced may hold some inside it."""
    with locked_folder(folder):
        embedded = Decisions(model.vocabulary).changed(embedded_rules(saved_meta(folder)))
        file = DecisionsFile(folder / DECISIONS, embedded)
        if model.decisions_path != file.path.resolve():  # else the file is newer, and may have undone some
            if model.overlay or embedded or file.path.exists():
                plan = partial(planned_or_told, later_wins=True) if keep_decisions else _replaced
                file.change(lambda saved: plan(saved, model.overlay), like=folder / MANIFEST)
        elif embedded:
            file.change(lambda _: Change([], [], []), like=folder / MANIFEST)
        write_folder(model.contents, folder)


def planned_or_told(saved: Decisions, rules: Iterable[Rule], *, later_wins: bool = False) -> Change:
    """Where a new rule and a saved one disagree, a warning says which was dropped."""
    rules = [rule for rule in rules if rule not in saved]
    change = planned(saved, rules, lambda new, old: later_wins and new.time > old.time)
    for rule in change.removed:
        logger.warning("A later decision replaces `%s %s`.", rule.verdict, rule.text)
    for new, old in change.kept:
        logger.warning("`%s %s` stands against `%s %s`.", old.verdict, old.text, new.verdict, new.text)
    return change


def _replaced(saved: Decisions, own: Decisions) -> Change:
    return Change(
        [rule for rule in own if rule not in saved], [rule for rule in saved if rule not in own], []
    )

"""Converts a model of format 1 or 2 as it is loaded. No other code knows that they differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from .decisions.rule import Rule, Verdict
from .lang import get_language
from .model import bm25
from .model.pair_table import SCORE_STEPS, Origin, PairTable
from .model.relations import RELATED_FROM, Relation
from .model.storage import FORMAT_VERSION, Contents, Section
from .model.vocabulary import Vocabulary

_DECIDED = 5  # the origin of a pair that a decision had overwritten
_REJECTED_STEPS = 25  # at most
_FORMAT_1_TUNING = {"min_margin": 2.5, "grades": [0, 0, -0.17, -0.15, 0.42, 0.42, 0.54, 0.66]}
_SAMPLE = ("document_starts", "document_terms", "document_weights", "document_vectors", "coverage")


def upgraded(contents: Contents) -> Contents:
    """The model in today's format, under its old id. `embedded_rules` has the decisions that it held."""
    if contents.version == FORMAT_VERSION:
        return contents
    meta, sections = dict(contents.meta), dict(contents.sections)
    if meta.pop("decisions", None):
        sections["pairs"] = _undecided(sections, contents.meta["decisions"], meta["settings"]["lang"])
        meta["counts"] = {name: count for name, count in meta["counts"].items() if name != "decisions"}
    if (related := sections.pop("related", None)) and related["term_vectors"].size:
        sections["related"] = _without_documents(related)
    if "base" in (sources := meta["sources"]):  # the base's notice had been passed off as this model's
        meta["sources"] = {"base_notice" if name == "notice" else name: own for name, own in sources.items()}
    # Format 1 saved neither, and nor did a later release that adapted such a model.
    meta.setdefault("trained_terms", len(sections["vocabulary"]["counts"]))
    meta.setdefault("classifier", {"tuning": _FORMAT_1_TUNING})
    return replace(contents, meta=meta | {"id": contents.id}, sections=sections, version=FORMAT_VERSION)


def embedded_rules(meta: dict[str, Any]) -> list[Rule]:
    """The decisions in the manifest of a model that was not yet upgraded."""
    rules = []
    for first, second, is_accepted, *more in meta.get("decisions", ()):
        details = more[0] if more else {}
        if not details.get("undone"):
            ways = (first, second, is_accepted), (second, first, is_accepted and not details.get("one_way"))
            for typed, term, finds in ways:
                rules.append(Rule(Verdict.ACCEPT if finds else Verdict.REJECT, (typed,), (term,), "model"))
    return rules


def _undecided(sections: dict[str, Section], decisions: list[list[Any]], lang: str) -> Section:
    """The stored pairs as they were before the decisions."""
    pairs = sections["pairs"] | {name: sections["pairs"][name].copy() for name in ("scores", "relations")}
    pairs["origins"] = np.array(pairs.get("origins", np.zeros_like(pairs["scores"])))
    table, vocabulary = PairTable(pairs), Vocabulary.from_section(sections["vocabulary"], get_language(lang))
    # Format 1 did not keep what a decision replaced, so nothing more is known than that it was looked at.
    is_decided = pairs["origins"] == _DECIDED
    is_lost = is_decided & (pairs["scores"] >= _REJECTED_STEPS)
    pairs["scores"][is_lost], pairs["origins"][is_decided] = int(RELATED_FROM * SCORE_STEPS), Origin.BASE
    pairs["relations"][is_lost & (pairs["relations"] != Relation.ANTONYM)] = Relation.RELATED
    for first, second, _, *more in decisions:
        one, other = vocabulary.find(first), vocabulary.find(second)
        row = None if one is None or other is None else table.find(one, other)
        if row is not None and is_decided[row] and more and (before := more[0].get("before")):
            pairs["scores"][row] = min(int(before[0] * SCORE_STEPS), SCORE_STEPS - 1)
            pairs["relations"][row], pairs["origins"][row] = before[1:]
    return pairs


def _without_documents(related: Section) -> Section:
    holders = np.bincount(related["document_terms"], minlength=len(related["term_vectors"]))
    idfs = bm25.idfs(holders, len(related["document_starts"]) - 1)
    return {name: array for name, array in related.items() if name not in _SAMPLE} | {"idfs": idfs}

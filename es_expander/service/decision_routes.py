"""The routes by which the page lists, makes and undoes decisions."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from spacy_relsim import RelsimError
from spacy_relsim.decisions.changes import Change, planned
from spacy_relsim.decisions.overlay import Decisions
from spacy_relsim.decisions.rule import Rule, RuleError, Verdict, now

from ..backend.transport import RequestError
from ..expander import AsyncExpander
from .api import Body
from .current import Current
from .hits import HitFinder

ORIGIN = "page"
_RULES_SHOWN = 20
_WORD = re.compile(r"\w+")


class Written(Body):
    """A rule as the page has it. A new one has no origin."""

    verdict: Verdict
    left: list[str]
    right: list[str]
    origin: str | None = Field(None, pattern=r"^[^\x00-\x1f]*$")
    time: str = Field("", pattern=r"^[^\x00-\x1f]*$")

    def rule(self) -> Rule:
        left, right = (tuple(" ".join(term.split()) for term in side) for side in (self.left, self.right))
        stamp = (ORIGIN, now()) if self.origin is None else (self.origin, self.time)
        try:
            return Rule(self.verdict, left, right, *stamp).checked()
        except RuleError as error:
            raise RelsimError(f"That cannot be saved, since {error}. Type it again.") from None


class Asked(Body):
    add: Sequence[Written] = ()
    remove: Sequence[Written] = ()
    replace: Sequence[Written] = ()  # others' decisions, which the user saw and chose to drop


def decision_routes(current: Current, finder: HitFinder) -> APIRouter:
    routes = APIRouter()

    @routes.get("/decisions")
    def decisions(
        text: str = "", origin: str | None = None, skip: Annotated[int, Field(ge=0)] = 0
    ) -> dict[str, Any]:
        rules = list(current.expander.model.overlay)
        found = _matching([rule for rule in rules if origin in (None, rule.origin)], text)
        return {
            "origins": Counter(rule.origin for rule in rules).most_common(),
            "total": len(found),
            "size": _RULES_SHOWN,
            "rules": _shown(found[skip : skip + _RULES_SHOWN]),
        }

    @routes.post("/decide")
    async def decide(asked: Asked) -> dict[str, Any]:
        """Saves nothing if that would overwrite a decision unseen. `earlier` then lists those."""
        add, remove, seen = ([one.rule() for one in own] for own in (asked.add, asked.remove, asked.replace))
        key = current.expander.decisions.key
        if any(
            len(set(map(key, rule.left + rule.right))) == 1 for rule in add if rule.verdict == Verdict.REJECT
        ):
            raise RelsimError("These are two forms of one word, which relsim cannot keep apart.")
        change = await current.change(lambda latest: _planned(latest, add, remove, seen))
        earlier = list(dict.fromkeys(old for _, old in change.kept))
        return {"added": _shown(change.added), "removed": _shown(change.removed), "earlier": _shown(earlier)}

    @routes.post("/caveats")
    async def caveats(asked: Asked) -> list[str]:
        """Apart from saving, which must not wait for the search server."""
        pairs = [pair for one in asked.add if one.rule().is_accepted for pair in one.rule().directions()][:2]
        found = [await _caveat(*pair, current.expander, finder) for pair in pairs]
        return list(dict.fromkeys(filter(None, found)))

    return routes


def _shown(rules: list[Rule]) -> list[dict[str, Any]]:
    return [rule._asdict() for rule in rules]


def _matching(rules: list[Rule], text: str) -> list[Rule]:
    """The rule as written, then rules with just that term, with its words, and with parts of them."""
    wanted = _WORD.findall(text.casefold())

    def distance(rule: Rule) -> int:
        terms = [_WORD.findall(term.casefold()) for term in rule.left + rule.right]
        words = [word for term in terms for word in term]
        return (words == wanted, wanted in terms, set(wanted) <= set(words), True).index(True)

    newest_first = sorted(rules, key=lambda rule: rule.time)[::-1]
    if not wanted:
        return newest_first
    texts = (" ".join(rule.left + rule.right).casefold() for rule in newest_first)
    found = [
        rule for rule, own in zip(newest_first, texts, strict=True) if all(word in own for word in wanted)
    ]
    return sorted(found, key=distance)


def _planned(decisions: Decisions, add: list[Rule], remove: list[Rule], seen: list[Rule]) -> Change:
    """A rule to remove that is gone may have been replaced since, by someone who must not lose theirs."""
    since = [
        (rule, other)
        for rule in remove
        if rule not in decisions
        for other in decisions.overlapping(rule)
        if other.time >= rule.time and other not in add
    ]
    removed = [rule for rule in dict.fromkeys([*remove, *(other for _, other in since)]) if rule in decisions]
    change = planned(
        decisions.changed((), removed) if removed else decisions, add, lambda _, old: old in seen
    )
    if unseen := [*change.kept, *(pair for pair in since if pair[1] not in seen)]:
        return Change([], [], unseen)
    return Change(change.added, removed + change.removed, [])


async def _caveat(typed: str, term: str, expander: AsyncExpander, finder: HitFinder) -> str | None:
    """Why an accepted pair does less than one would think."""
    is_everyday_word = expander.model.vocabulary.spells_a_stop_word
    if expander.decisions.bars(typed, term):
        return f"A block still keeps “{typed}” from finding “{term}”."
    if is_everyday_word(term):
        return f"“{term}” is never added, since search cannot tell it from the word “{term.lower()}”."
    if is_everyday_word(typed):
        return f"“{typed}” counts only in capitals, since “{typed.lower()}” is an everyday word."
    with suppress(RequestError):
        if not await asyncio.to_thread(finder.count, term):
            return f"A search for “{term}” finds nothing, so it brings no results for now."
    return None

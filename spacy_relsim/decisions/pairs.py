"""Decisions pair by pair, as Python and the review table give them."""

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import RelsimError
from .overlay import Decisions
from .rule import Rule, RuleError, Verdict


class Decision(NamedTuple):
    """Two terms that find each other, or never do."""

    first: str
    second: str
    is_accepted: bool

    @property
    def is_one_way(self) -> bool:
        return isinstance(self, OneWay)


class OneWay(Decision):
    """Whether the first term finds the second. The reverse is left to the model."""


def rules_of(decisions: Iterable[Decision], origin: str, time: str = "") -> list[Rule]:
    """A rule for each direction."""
    rules = []
    for decision in decisions:
        first, second = ((" ".join(term.split()),) for term in decision[:2])
        verdict = Verdict.ACCEPT if decision[2] else Verdict.REJECT
        try:
            rules.append(Rule(verdict, first, second, origin, time).checked())
        except RuleError as error:
            raise RelsimError(f"Cannot decide {str(decision[:2])[:100]}, since {error}.") from None
        if not isinstance(decision, OneWay):
            rules.append(Rule(verdict, second, first, origin, time))
    return rules


def pairs_of(decisions: Decisions) -> list[Decision]:
    """What holds for each pair that was accepted or rejected."""
    pairs: dict[frozenset[str], Decision] = {}
    for first, second in (pair for rule in decisions for pair in rule.directions()):
        key = frozenset(map(decisions.key, (first, second)))
        if key in pairs or not (forth := decisions.ruling(first, second)):
            continue
        is_accepted, back = forth.rule.is_accepted, decisions.ruling(second, first)
        if back and back.rule.is_accepted == is_accepted:
            pairs[key] = Decision(first, second, is_accepted)
        else:
            pairs[key] = (
                OneWay(second, first, True)
                if back and not is_accepted
                else OneWay(first, second, is_accepted)
            )
    return sorted(pairs.values())

"""Works out how new rules change the decisions, so that none is overwritten unseen."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .overlay import Decisions
from .rule import Rule


class Change(NamedTuple):
    added: list[Rule]
    removed: list[Rule]
    kept: list[tuple[Rule, Rule]]  # a new rule, and an earlier one that says the opposite and stands


def planned(decisions: Decisions, rules: Iterable[Rule], may_replace: Callable[[Rule, Rule], bool]) -> Change:
    """`may_replace` is asked about a new rule and an earlier one that says the opposite."""
    added: dict[object, Rule] = {}
    replaced: dict[Rule, None] = {}
    kept = []
    for rule in rules:
        earlier, said = decisions.overlapping(rule), _said_by(rule)
        is_known = said in map(_said_by, earlier)
        if is_known and not rule.is_accepted:
            continue
        opposed = [old for old in earlier if old.is_accepted != rule.is_accepted]
        standing = [old for old in opposed if not may_replace(rule, old)]
        kept += [(rule, old) for old in standing]
        # An accepted rule of many terms stays whole, since a rejection outranks it in just one direction.
        if not standing or _stays_whole(rule):
            replaced |= {old: None for old in opposed if old not in standing and not _stays_whole(old)}
            if not is_known:
                added.setdefault(said, rule)
    rest = [part for old in replaced if not old.has_one_direction for part in _parts(old)]
    accepted = decisions.changed(added.values(), replaced) if rest else decisions
    rest = [part for part in rest if not any(one not in decisions for one in accepted.overlapping(part))]
    return Change([*added.values(), *rest], list(replaced), kept)


def _said_by(rule: Rule) -> object:
    """Equal for two rules that differ only in order, letter case and origin."""
    return rule.verdict, *(frozenset(map(str.casefold, side)) for side in (rule.left, rule.right))


def _stays_whole(rule: Rule) -> bool:
    return rule.is_accepted and not rule.has_one_direction


def _parts(rule: Rule) -> list[Rule]:
    return [rule._replace(left=(first,), right=(second,)) for first, second in rule.directions()]

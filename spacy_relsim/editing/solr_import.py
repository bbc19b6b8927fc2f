"""Takes a file of synonym rules as review decisions."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.metadata import Decision, OneWay
from ..model.relations import Relation
from ..readers.solr import Rule
from ..scoring.model import StoredModel


class Imported(NamedTuple):
    decisions: list[Decision]
    unused: list[tuple[Rule, str]]  # with the reason
    opposites: list[tuple[Rule, str, str]]  # these are accepted too, since the user's word counts


def decisions_of(rules: Sequence[Rule], model: StoredModel) -> Imported:
    """A pair that rules lead through in both directions is accepted both ways."""
    decisions: dict[frozenset[str], Decision] = {}
    unused, opposites, key = [], [], model.vocabulary.key
    for rule in rules:
        if not (pairs := [pair for pair in rule.pairs() if key(pair[0]) != key(pair[1])]):
            unused.append(
                (rule, rule.fault or "its terms are forms of one term, and find each other already")
            )
        for first, second in pairs:
            earlier = decisions.get(pair := frozenset((key(first), key(second))))
            is_new_way = earlier is not None and (not earlier.is_one_way or key(earlier.first) != key(first))
            decisions[pair] = (Decision if rule.right is None or is_new_way else OneWay)(first, second, True)
            terms = map(model.resolver.resolve, (first, second))
            if model.pair_scorer.relation(*terms) == Relation.ANTONYM:
                opposites.append((rule, first, second))
    return Imported(list(decisions.values()), unused, opposites)

"""Finds the decisions on a pair of texts, in any letter case or inflection, and inside phrases."""

from collections.abc import Collection, Iterator
from copy import copy
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from ..lang.normalise import EDGE_MARKS, without_accents
from ..model.vocabulary import Vocabulary
from .rule import Rule

_MAX_TEXT_CHARS = 1000  # a longer text is no phrase
_CACHED_TEXTS = 20_000

_Around = tuple[str, str]  # the keys of the words before and after a term in a phrase
_ALONE = ("", "")


class Ruling(NamedTuple):
    rule: Rule
    is_whole: bool  # it names the two texts, and not just words in them


class _Keyed(NamedTuple):
    rule: Rule
    sources: frozenset[str]
    targets: frozenset[str]


class Decisions:
    """Read-only, so threads can share one. A rejection outranks an acceptance, whichever line is first."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._rules: dict[Rule, _Keyed] = {}
        # By key without accents, since a field may fold them.
        self._naming: dict[str, tuple[_Keyed, ...]] = {}
        self._digest = 0
        self.longest = 0  # words in a term
        self._named_in = lru_cache(_CACHED_TEXTS)(self._find_named)

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    def __contains__(self, rule: object) -> bool:
        return rule in self._rules

    @property
    def version(self) -> str:
        """A hash of the rules, whatever their order."""
        return f"{self._digest:016x}"

    def changed(self, added: Collection[Rule] = (), removed: Collection[Rule] = ()) -> "Decisions":
        """A copy, in which only these rules are read."""
        new = copy(self)
        new._rules, new._naming = dict(self._rules), dict(self._naming)
        new._named_in = lru_cache(_CACHED_TEXTS)(new._find_named)
        for rule in removed:
            if keyed := new._rules.pop(rule, None):
                new._digest ^= _hash(rule)
                for key in _buckets(keyed):
                    new._naming[key] = tuple(one for one in new._naming[key] if one is not keyed)
        buckets: dict[str, list[_Keyed]] = {}
        for rule in added:
            if rule not in new._rules:
                keyed = new._rules[rule] = self._keyed(rule)
                new._digest ^= _hash(rule)
                for key in _buckets(keyed):
                    buckets.setdefault(key, []).append(keyed)
        for key, own in buckets.items():
            new._naming[key] = (*new._naming.get(key, ()), *own)
            new.longest = max(new.longest, key.count(" ") + 1)
        return new

    def key(self, term: str) -> str:
        """Equal for all forms of a term. Only an acronym such as "IT" keeps its capitals."""
        return (
            term if self._vocabulary.spells_a_stop_word(term) else self._vocabulary.base_key(term).casefold()
        )

    def overlapping(self, rule: Rule) -> list[Rule]:
        """The rules that decide any of the same directions."""
        _, sources, targets = self._rules.get(rule) or self._keyed(rule)
        found = (
            one.rule
            for key in sorted(sources)
            for one in self._rules_from(key)
            if (one.targets & targets) - {key} or (one.sources, one.targets) == (sources, targets)
        )
        return list(dict.fromkeys(found))

    def naming(self, text: str) -> set[Rule]:
        """The rules with a term that the text is or holds."""
        return {one.rule for key in self._named_in(text) for one in self._naming[without_accents(key)]}

    def is_in(self, term: str, text: str) -> bool:
        """Whether the text is or holds this term of a rule."""
        return self.key(term) in self._named_in(text)

    def ruling(self, typed: str, term: str, *, in_search: bool = False) -> Ruling | None:
        """What decides whether `typed` finds `term`. Pins and blocks count only `in_search`."""
        if not (own := self._named_in(typed)) or not (its := self._named_in(term)):
            return None
        found = [
            Ruling(one.rule, own[key] == its[other] == _ALONE)
            for key in own
            for one in self._rules_from(key)
            if in_search or not one.rule.is_for_search
            for other in its.keys() & one.targets - {key}
            # A rejection holds wherever its one term would give way to its other.
            if own[key] == its[other] or not (one.rule.is_accepted or other in own or key in its)
        ]
        return min(found, key=lambda one: (not one.is_whole, one.rule.is_accepted, one.rule), default=None)

    def is_blocked(self, text: str) -> bool:
        """Whether a block names just this term."""
        return any(self._named_in(text)[key] == _ALONE for key in self._blocked_in(text))

    def bars(self, typed: str, term: str) -> bool:
        """Whether a search for `typed` must not get `term`."""
        if self.is_blocked(typed) or self._blocked_in(term) - self._blocked_in(typed):
            return True
        ruling = self.ruling(typed, term, in_search=True)
        return ruling is not None and not ruling.rule.is_accepted

    def offers(self, typed: str, *, folds_accents: bool = False) -> dict[str, Rule]:
        """The terms that were accepted or pinned for just this text. Another rule may yet bar them."""
        fold = without_accents if folds_accents else str
        keys = set(map(fold, self._keys_in_any_case(typed)))
        return {
            term: one.rule
            for key in sorted(keys)
            for one in self._naming.get(without_accents(key), ())
            if one.rule.is_accepted and key in map(fold, one.sources)
            for term in one.rule.right or one.rule.left
            if term.casefold() != typed.casefold()  # another form of it counts, for a field without a stemmer
        }

    def _keyed(self, rule: Rule) -> _Keyed:
        left, right = (frozenset(map(self.key, side)) for side in (rule.left, rule.right))
        return _Keyed(rule, left, right or left)

    def _rules_from(self, key: str) -> Iterator[_Keyed]:
        return (one for one in self._naming.get(without_accents(key), ()) if key in one.sources)

    def _blocked_in(self, text: str) -> set[str]:
        named = self._named_in(text)
        return {key for key in named if any(one.rule.bars_a_term for one in self._rules_from(key))}

    def _keys_in_any_case(self, text: str) -> set[str]:
        """ "aids" may be "AIDS", though "aid" is not."""
        key = self._vocabulary.base_key
        return {self.key(text), key(text.lower()), key(text.upper()).casefold()}

    def _find_named(self, text: str) -> dict[str, _Around]:
        """The keys of the rules' terms that the text is or holds."""
        if not self._rules or len(text) > _MAX_TEXT_CHARS:
            return {}
        words = [word.strip(EDGE_MARKS) or word for word in self._vocabulary.language.words(text)]
        keys = [self._vocabulary.base_key(word.lower()) for word in words]
        found = dict.fromkeys(self._keys_in_any_case(text), _ALONE)
        for start, word in enumerate(words):
            for stop in range(start + 1, min(start + self.longest, len(words)) + 1):
                own = self._keys_in_any_case(word) if stop == start + 1 else {" ".join(keys[start:stop])}
                for key in own - found.keys():
                    if self._naming.get(without_accents(key)):
                        found[key] = " ".join(keys[:start]), " ".join(keys[stop:])
        return {key: around for key, around in found.items() if self._naming.get(without_accents(key))}


def _buckets(keyed: _Keyed) -> set[str]:
    return set(map(without_accents, keyed.sources | keyed.targets))


def _hash(rule: Rule) -> int:
    data = repr((rule.verdict.value, *rule[1:])).encode(errors="replace")
    return int.from_bytes(blake2b(data, digest_size=8).digest())

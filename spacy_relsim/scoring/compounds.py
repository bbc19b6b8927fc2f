"""Splits a compound where the whole is a kind of its last part: "Arbeitsjacke", but not "Polizei"."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from math import log, log1p
from typing import NamedTuple

from ..model.format import Parts
from ..model.vectors import UNIT
from ..model.vocabulary import folded
from ..util.network import Features, Network, read_network
from .term import Reading, Term

WEIGHTS_FILE, LABELS_FILE = "compounds.json", "compounds.tsv"
SPLIT_FROM = 0.5  # the chance
_LETTERS = range(5, 61)
_MIN_PART, _MIN_RARE_PART = 2, 5
_RAREST = 200_000
_CACHED_WORDS = 50_000

Finder = Callable[[str], Term | None]


class Split(NamedTuple):
    """Two keys. The first may be a word that the model lacks."""

    modifier: str
    head: str
    at: int  # where the head starts


class Splitter:
    """Threads can share one. In a language without weights for it, nothing splits."""

    def __init__(self, parts: Parts, find: Finder, find_any_form: Finder) -> None:
        self._parts, self._vocabulary, self._find = parts, parts.vocabulary, find
        self._find_any_form = find_any_form
        self._language = parts.vocabulary.language
        self._weights_file = self._language.file(WEIGHTS_FILE)
        self.splits_words = self._weights_file is not None
        self.split = lru_cache(_CACHED_WORDS)(self._best)
        self._modifiers = lru_cache(_CACHED_WORDS)(self._find_modifiers)

    def parts_of(self, key: str) -> list[str]:
        """The smallest ones, in order."""
        split = self.split(key)
        return [*self.parts_of(split.modifier), *self.parts_of(split.head)] if split else [key]

    def main_parts(self, key: str) -> list[str]:
        """The largest that the model knows."""
        sides = (self.split(key) or (key,))[:2]
        return [
            part
            for side in sides
            for part in ([side] if side == key or self._find(side) else self.main_parts(side))
        ]

    def key_of_any_form(self, word: str) -> str:
        """One for all the cases, genders and spellings of a word in a search. A typo is not mended."""
        if (
            known := self._find_any_form(key := self.as_generic_noun(word))
        ) and known.reading is not Reading.ACCENTS:
            return self._language.generic(known.key).casefold()
        return self.with_accents(key)

    def with_accents(self, key: str) -> str:
        """The first spelling that splits: "küchentisch" for "kuechentisch"."""
        return next(filter(self.split, (*self._language.accented(key), key)), key)

    def as_noun(self, word: str) -> str:
        """The key of a word whose case says nothing."""
        return folded(word.capitalize(), self._vocabulary.inflections)

    def as_generic_noun(self, word: str) -> str:
        return self._language.generic(self.as_noun(self._language.without_gender(word)))

    def candidates(self, key: str) -> dict[Split, Features]:
        # A rare name's vector is made from its parts, so it says nothing of them.
        whole = self._find(key) if self._vocabulary.id_of_key(key) is not None else None
        return {
            Split(modifier, head.key, at): self._features(key, at, whole, self._find(modifier), head) | link
            for at in range(_MIN_PART, len(key) - _MIN_PART + 1)
            if (head := self._part(self.as_noun(key[at:])))
            for modifier, link in self._modifiers(key[:at]).items()
            if max(len(modifier), len(head.key)) < len(key)  # or splitting would never end
        }

    @cached_property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """The keys of each labelled word's two parts, or nothing if it does not split."""
        path, key = self._language.file(LABELS_FILE), self._vocabulary.key
        rows = map(str.split, path.read_text("utf-8").splitlines()[1:] if path else ())
        return {key(word): tuple(map(key, parts)) for word, *parts in rows}

    @cached_property
    def _uses(self) -> Counter[tuple[str, str]]:
        """Among the labels."""
        ends = (("end", key[at:]) for key, own in self.labels.items() if not own for at in range(1, len(key)))
        return Counter(
            [
                *ends,
                *(
                    use
                    for own in self.labels.values()
                    for use in zip(("modifier", "head"), own, strict=False)
                ),
            ]
        )

    @cached_property
    def _network(self) -> Network:
        assert self._weights_file
        return read_network(self._weights_file)

    def _best(self, key: str) -> Split | None:
        if not (self.splits_words and len(key) in _LETTERS and key.isalpha()):
            return None
        if (label := self.labels.get(key)) == () or not (found := self.candidates(key)):
            return None
        odds = self._network.odds(list(found.values()))
        if label:
            odds *= [1e6 * fit_of(split, label) for split in found]
        return list(found)[odds.argmax()] if odds.sum() / (1 + odds.sum()) >= SPLIT_FROM else None

    def _part(self, key: str) -> Term | None:
        is_worth_finding = len(key) >= _MIN_RARE_PART or self._vocabulary.id_of_key(key) is not None
        return self._find(key) if is_worth_finding else None

    def _find_modifiers(self, start: str) -> dict[str, dict[str, float]]:
        """The words that a compound's start may stand for, and how it is linked."""
        found: dict[str, dict[str, float]] = {}
        for key, dropped, added in self._bases(start):
            if self._part(key):
                found.setdefault(key, _link(dropped, added, key != start))
        for key, dropped, added in () if found else self._bases(start):
            if not added and (split := self.split(key)):
                return {key[: split.at] + split.head: _link(dropped, added, key != start)}
        is_foreign = not found and len(start) >= _MIN_RARE_PART  # "Softshelljacke"
        return {start: _link("", "", False) | {"modifier is foreign": True}} if is_foreign else found

    def _bases(self, start: str) -> Iterator[tuple[str, str, str]]:
        for dropped, added in self._language.linking_endings:
            if start.endswith(dropped) and len(stem := start.removesuffix(dropped)) >= _MIN_PART:
                yield self.as_noun(stem + added), dropped, added

    def _features(
        self, key: str, at: int, whole: Term | None, modifier: Term | None, head: Term
    ) -> dict[str, float]:
        def cosine(one: Term | None, other: Term | None) -> float:
            return self._parts.vectors.dot(one.vector, other.vector) / UNIT**2 if one and other else 0

        own = self.labels.get(key, ())  # which must not count, or fitting would learn only that
        features = {
            "whole is like the head": cosine(whole, head),
            "whole is like the modifier": cosine(whole, modifier),
            "parts are alike": cosine(modifier, head),
            "head is a suffix": key[at:] in self._language.suffixes,
            "head is inflected": key[at:] != head.key,
            "head ends compounds": log1p(self._uses["head", head.key] - (own[1:] == (head.key,))),
            "head ends other words": log1p(self._uses["end", key[at:]] - (self.labels.get(key) == ())),
            "modifier starts compounds": log1p(
                (modifier and self._uses["modifier", modifier.key] - (own[:1] == (modifier.key,))) or 0
            ),
            "whole and head agree": bool(whole and whole.name.islower() == head.name.islower()),
        }
        for name, term, letters in (
            ("whole", whole, len(key)),
            ("modifier", modifier, at),
            ("head", head, len(key) - at),
        ):
            is_counted = term is not None and 0 <= term.id < (self._parts.metadata.trained_terms or _RAREST)
            features |= {
                f"{name} letters": log(letters),
                f"{name} rarity": log(term.id + 100 if term and is_counted else _RAREST),
                f"{name} is known": term is not None,
                f"{name} is a noun": bool(term and term.name.istitle()),
                f"{name} is an acronym": bool(term and term.name.isupper()),
                f"{name} is a stop word": bool(term and term.key in self._vocabulary.stop_words),
            }
        return features


def _link(dropped: str, added: str, is_changed: bool) -> dict[str, float]:
    return {
        "drops letters": len(dropped),
        "adds letters": len(added),
        "is linked": is_changed,
        "modifier is foreign": False,
    }


def fit_of(split: Split, label: tuple[str, ...]) -> float:
    """A compound of three is also a kind of its very last part, if less so."""
    modifier, head = label or ("", "")
    return (split.head == head) * (1 + 9 * (split.modifier == modifier)) + 0.01 * head.endswith(split.head)

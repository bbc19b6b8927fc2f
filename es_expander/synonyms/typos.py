"""What a typed word was meant as. A noisy channel weighs each reading against "as typed".

One network tells from a few counts which words are worth a closer look, and another weighs their readings.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from math import log, log1p
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from spacy_relsim import Model
from spacy_relsim.lang.words import Word, is_letters
from spacy_relsim.util.network import Features

from ..backend.index_words import IndexWords, Terms, together
from ..backend.steps import Steps
from ..dsl.scope import Scope
from .company import Company
from .networks import network
from .slips import cost
from .spellings import bare_letters, run_together
from .standing import standing

DOUBTED_FROM = 0.01  # the chance of a typo
_MAX_DOUBTED = 5  # words of a text
_LETTERS = range(3, 31)
_COMMON_TERMS = 50_000  # of the model, which are readings though no hit showed them
_FROM_HITS, _FROM_MODEL, _PARTED = 5, 3, 3  # readings of each kind


class Readings(NamedTuple):
    """Those of a word that the index has."""

    word: Word
    features: dict[str, Features]
    respelt: list[str]  # the same letters, with other accents or apostrophes

    def likeliest(self, key_of: Callable[[str], str]) -> tuple[str, float]:
        """With its probability, to which its other inflections add."""
        odds = dict(zip(self.features, network("readings").odds(list(self.features.values())), strict=True))
        shared = {one: sum(odds[other] for other in odds if key_of(other) == key_of(one)) for one in odds}
        best = max(odds, key=lambda one: (shared[one], -OSA.distance(one, self.word.text), odds[one]))
        return best, float(shared[best] / (1 + sum(odds.values())))


class TypoReader:
    """Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._model, self._vocabulary, self._language = model, model.vocabulary, model.vocabulary.language
        self._standing = lru_cache(20_000)(lambda word, prefix: standing(model, word, prefix))
        self._cheapest_slip = lru_cache(20_000)(self._find_cheapest_slip)

    def may_be_typo(self, word: str) -> bool:
        return (
            len(word) in _LETTERS
            and is_letters(word)
            and word not in self._vocabulary.stop_words
            and word not in self._language.unit_names
        )

    def is_common(self, word: str) -> bool:
        return (term := self._vocabulary.find(word)) is not None and term < _COMMON_TERMS

    def doubted(self, suspects: Sequence[Word], typed: Sequence[Word], words: IndexWords) -> list[Word]:
        """The likeliest typos. Each typed word, and each two neighbours, must have been counted."""
        chances = network("doubt").chances([self.doubt_features(word, typed, words) for word in suspects])
        ranked = sorted(zip(chances, suspects, strict=True), reverse=True)[:_MAX_DOUBTED]
        return [word for chance, word in ranked if chance >= DOUBTED_FROM or not words.count(word.text)]

    def wanted(self, typed: Sequence[Word]) -> Iterator[Terms]:
        """What must have been counted for `doubted`, beside the words themselves."""
        content = [word.text for word in typed if word.text not in self._vocabulary.stop_words]
        for pair in pairwise(content):
            yield from (together(*pair), (" ".join(pair),))

    def doubt_features(self, word: Word, typed: Sequence[Word], words: IndexWords) -> dict[str, float]:
        content = [one for one in typed if one.text not in self._vocabulary.stop_words]
        count, beside, near, by_chance, others_beside = words.count(word.text), [0], [0], [0], [0]
        for pair in pairwise(content):
            first, second = pair[0].text, pair[1].text
            if word not in pair:
                others_beside.append(words.count(f"{first} {second}"))
            elif other := words.count(second if word == pair[0] else first):
                beside.append(words.count(f"{first} {second}"))
                near.append(words.count(*together(first, second)))
                by_chance.append(count * other)
        return self._standing(word.text, "typed ") | {
            "typed count": log1p(count),
            "typed is absent": not count,
            "typed most beside": log1p(max(beside)),
            "typed most near": log1p(max(near)),
            "typed expected near": log(max(by_chance) / (words.documents + 1) + 0.01),
            "others beside": log1p(max(others_beside)),
            "cheapest slip": self._cheapest_slip(word.text),
            "neighbours": len(beside) - 1,
            "words": log(len(typed)),
            "documents": log1p(words.documents),
        }

    def readings(
        self, doubted: Sequence[Word], typed: Sequence[Word], words: IndexWords, scope: Scope
    ) -> Steps[list[Readings]]:
        """It takes a search for like words, and then counts."""
        stop_words = self._vocabulary.stop_words
        company = {word: Company.around(word.start, word.end, typed, words, stop_words) for word in doubted}
        others = {word.text: company[word].others for word in doubted}
        seen = dict(zip(others, (yield from words.words_near(others, scope)), strict=True))
        near = {text: list(dict.fromkeys(self._near(text, seen[text]))) for text in seen}
        each = [(word, one) for word in doubted for one in (word.text, *near[word.text])]
        parts = [together(*one.split()) for _, one in each if " " in one]
        yield from words.ask([*parts, *(terms for word, one in each for terms in company[word].wanted(one))])
        yield from words.hide([one for word, one in each if one != word.text], scope)
        found = []
        for word in doubted:
            own, around = word.text, company[word]
            if own in seen[own] and not words.count(own):  # it has arrived since it was counted
                continue
            shared = self.doubt_features(word, typed, words) | around.features(own, words, "typed ")
            features = {
                one: shared
                | self._features(own, one, seen[own], words)
                | around.features(one, words)
                | {"others": len(around.others)}
                for one in near[own]
                if words.count(one) or (one not in words.hidden and words.count(*together(*one.split())))
            }
            respelt = [
                one
                for one in features
                if bare_letters(one, self._language) == bare_letters(own, self._language)
            ]
            found.append(Readings(word, dict(features), respelt))
        return found

    def _features(self, typed: str, meant: str, seen: Collection[str], words: IndexWords) -> dict[str, float]:
        parts, letters = meant.split(), meant.replace(" ", "")
        return self._standing(max(parts, key=lambda part: self._standing(part, "")["rarity"]), "") | {
            "cost": self._cost(letters, typed),
            "edits": OSA.distance(letters, typed),
            "edits of consonants": OSA.distance(self._consonants(letters), self._consonants(typed)),
            "same start": letters[0] == typed[0],
            "same end": letters[-1] == typed[-1],
            "same letters": sorted(letters) == sorted(typed),
            "is a form": self._vocabulary.key(meant) == self._vocabulary.key(typed),
            "extends": letters.startswith(typed),
            "is cut": typed.startswith(letters),
            "spaces": len(parts) - 1,
            "shortest part": min(map(len, parts)) * (len(parts) > 1),
            "parts together": log1p(words.count(*together(*parts))),
            "was seen": all(part in seen for part in parts),
            "typed was seen": typed in seen,
            "same count": words.count(meant) == words.count(typed),
        }

    def _near(self, typed: str, seen: Collection[str]) -> Iterator[str]:
        letters, most = bare_letters(typed, self._language), 1 + (len(typed) > 3) + (len(typed) > 5)
        yield from sorted(
            word
            for word in seen
            if word != typed
            and word[:1] in (typed[0], letters[0])
            and bare_letters(word, self._language) == letters
        )
        yield from self._cheapest(typed, sorted(seen), most, _FROM_HITS)
        yield from self._cheapest(typed, self._common_like(typed, most), most, _FROM_MODEL)
        yield from run_together(
            typed, lambda part: self._is_usable(part) and (part in seen or self.is_common(part))
        )[:_PARTED]

    def _is_usable(self, word: str) -> bool:
        """A field that drops a stop word would count every phrase with it as found."""
        return len(word) > 1 and is_letters(word) and word not in self._vocabulary.may_be_dropped

    def _cheapest(self, typed: str, words: Sequence[str], edits: int, count: int) -> list[str]:
        found = process.extract(typed, words, scorer=OSA.distance, score_cutoff=edits, limit=4 * count)
        usable = [word for word, distance, _ in found if distance and self._is_usable(word)]
        return sorted(usable, key=lambda word: self._cost(word, typed))[:count]

    def _cost(self, meant: str, typed: str) -> float:
        """The index may have only the singular of what was meant."""
        language = self._language
        forms = [meant, meant + language.plural][: 1 + (language.plural in typed[-2:])]
        return min(cost(form, typed, language) + 2 * number for number, form in enumerate(forms))

    def _find_cheapest_slip(self, typed: str) -> float:
        """From another common word."""
        key, words = self._vocabulary.key, self._common_like(typed, 1)
        near = process.extract(typed, words, scorer=OSA.distance, score_cutoff=1, limit=8)
        return min(
            [cost(word, typed, self._language) for word, *_ in near if key(word) != key(typed)], default=12
        )

    def _consonants(self, word: str) -> str:
        return re.sub(r"(.)\1+", r"\1", word).translate(self._without_vowels)

    @cached_property
    def _without_vowels(self) -> dict[int, None]:
        return dict.fromkeys(map(ord, self._language.vowels))

    def _common_like(self, typed: str, edits: int) -> list[str]:
        """The common words with its first letter, and about its length."""
        lengths = sorted(
            range(len(typed) - edits, len(typed) + edits + 1), key=lambda own: abs(own - len(typed))
        )
        return list(chain.from_iterable(self._common_words.get((typed[0], own), ()) for own in lengths))

    @cached_property
    def _common_words(self) -> dict[tuple[str, int], list[str]]:
        keys = [key for key in self._vocabulary.keys[:_COMMON_TERMS] if key.isalpha() and key.islower()]
        common, by_shape = set(keys), dict[tuple[str, int], list[str]]()
        for word in (*keys, *(form for form, base in self._vocabulary.inflections.items() if base in common)):
            by_shape.setdefault((word[0], len(word)), []).append(word)
        return by_shape


def may_be_meant(typed: str, word: str) -> bool:
    """Whether `typed` is near enough to be a typo of `word`."""
    return len(typed) > 3 and OSA.distance(typed, word) <= 1 + (len(typed) > 5)

"""Finds what a typed word is in the index's own words: its other spellings, and for a typo the word meant."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy_relsim import Model
from spacy_relsim.lang.normalise import clean
from spacy_relsim.lang.words import Word, find_words, is_letters, words_of
from spacy_relsim.scoring.term import Reading

from ..backend.index_words import IndexWords, Terms
from ..backend.steps import Steps
from ..dsl.scope import Scope
from .spellings import code_spellings, compounds, is_code, measures, size, spans, unglued
from .typos import TypoReader

MAX_REPAIRED_WORDS = 40  # of a text; later ones are left as typed
# The probabilities from which a reading is added, and from which the user is told of it.
LIKELY, SURE = 0.3, 0.7
_CACHED_WORDS = 20_000
_CODE_SPELLINGS = 40  # that are asked about, for all of a text's codes that the index lacks


class Repair(NamedTuple):
    """The index's spelling of a span."""

    span: Word
    text: str
    stands_in: bool  # the text is read with it in the span's place
    slop: int | None = 0  # the other words that may stand between its own; None for any number
    chance: float | None = None  # that the span is a typo of it; None for the same words


class Repairer:
    """Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._model, self._language = model, model.vocabulary.language
        self.typos = TypoReader(model)
        self._spellings = lru_cache(_CACHED_WORDS)(self._find_spellings)
        self._compounds_of_model = lru_cache(_CACHED_WORDS)(self._known_compounds)

    def without_index(self, text: str) -> list[Repair]:
        """The compounds that the model knows in another spelling."""
        return [
            Repair(span, other, False)
            for span in spans(_repaired_part(text))
            for other in self._compounds_of_model(span.text)
        ]

    def wanted(self, text: str) -> Iterator[Terms]:
        """What must have been counted for `repairs`, beside the typed words."""
        yield from self.typos.wanted(find_words(text := _repaired_part(text)))
        for span in spans(text):
            others = self._spellings(span.text)
            yield from ((one,) for one in (*others, *(size(span.text) or "").split()))
            yield from ((one, first) for one, first in self._forms([span.text, *others]))

    def repairs(self, text: str, words: IndexWords, scope: Scope) -> Steps[list[Repair]]:
        typed = find_words(text := _repaired_part(text))
        # What a hidden document holds must not stop a repair.
        suspects = [word for word in typed if self._is_suspect(word.text)]
        yield from words.hide([word.text for word in suspects if not self.typos.is_common(word.text)], scope)
        repairs = yield from self._respelt(text, words)
        suspects = [
            word
            for word in suspects
            if not any(one.span.start <= word.start < one.span.end for one in repairs)
        ]
        if doubted := self.typos.doubted(suspects, typed, words):
            for readings in (yield from self.typos.readings(doubted, typed, words, scope)):
                word = readings.word
                if readings.respelt:
                    repairs += _by_count(word, readings.respelt, words)
                elif (
                    readings.features
                    and (best := readings.likeliest(self._model.vocabulary.key))[1] >= LIKELY
                ):
                    repairs.append(Repair(word, best[0], True, None, best[1]))
        return repairs

    def _respelt(self, text: str, words: IndexWords) -> Steps[list[Repair]]:
        options = {span: list(self._spellings(span.text)) for span in spans(text)}
        lacking = [
            span
            for span, own in options.items()
            if " " not in span.text and not any(words.count_in(None, one) for one in (span.text, *own))
        ]
        dropped = self._model.vocabulary.may_be_dropped
        codes = [
            (span, code)
            for span in lacking
            if is_code(span.text) and not size(span.text) and not measures(span.text, self._language)
            for code in code_spellings(span.text, dropped)
        ][:_CODE_SPELLINGS]
        parted = {span: unglued(span.text, self._language) for span in lacking}
        yield from words.ask(
            (one,) for one in (*(code for _, code in codes), *" ".join(filter(None, parted.values())).split())
        )
        for span, code in codes:
            options[span].append(code)
        repairs = []
        for span, own in options.items():
            same = {
                one
                for one, first in self._forms([span.text, *own])
                if words.count(one, first) == words.count(one)
            }
            if found := [one for one in dict.fromkeys(own) if words.count(one) and one not in same]:
                repairs += _by_count(span, found, words)
            elif (spaced := size(span.text) or parted.get(span)) and all(map(words.count, spaced.split())):
                slop = spaced.count(" x") if size(span.text) else None  # a unit may stand before each "x"
                repairs.append(Repair(span, spaced, not words.count(span.text), slop))
        return repairs

    def _forms(self, terms: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each term that a stemmer may take for an earlier one, with that one."""
        firsts: dict[str, str] = {}
        for term in terms if terms[2:] else ():
            stem = term.replace("-", " ").removesuffix(self._language.plural)
            if (first := firsts.setdefault(stem, term)) != term:
                yield term, first

    def _is_suspect(self, word: str) -> bool:
        """ "vitaminb" is no typo of "vitamin", and nor is a compound one of another."""
        resolver = self._model.resolver
        if resolver.splitter.splits_words and (term := resolver.resolve(word)).reading is not Reading.TYPO:
            parts = resolver.wordings(term)[-1]
            if parts[1:] and all(part.is_known for part in parts) and resolver.senses(parts[-1]):
                return False
        return self.typos.may_be_typo(word) and f"{word[:-1]} {word[-1]}" not in self._spellings(word)

    def _find_spellings(self, typed: str) -> tuple[str, ...]:
        if written := measures(typed, self._language):
            return tuple(written)
        if " x " in typed:
            return (typed.replace(" ", ""),)
        others = compounds(self._model, typed)
        if is_code(typed) and not size(typed) and not any(map(self._is_word, typed.split())):
            others += code_spellings(typed, self._model.vocabulary.may_be_dropped, most_cuts=0)
        return tuple(dict.fromkeys(one for one in (*others, clean(typed)) if one != typed))

    def _is_word(self, part: str) -> bool:
        """Beside a number, it is no part of a code."""
        return part in self._model.vocabulary.may_be_dropped or (len(part) > 3 and self.typos.is_common(part))

    def _known_compounds(self, typed: str) -> tuple[str, ...]:
        vocabulary, find = self._model.vocabulary, self._model.resolver.find
        return tuple(
            term
            for term in compounds(self._model, typed)
            if ("-" in typed and is_letters(term))
            or (find(vocabulary.key(term)) and vocabulary.stop_words.isdisjoint(term.split()))
        )


def _by_count(span: Word, spellings: Sequence[str], words: IndexWords) -> list[Repair]:
    """The commonest stands in, if the index lacks a typed word."""
    lacks_word = not all(map(words.count, words_of(span.text)))
    ordered = sorted(spellings, key=words.count, reverse=True)
    return [Repair(span, one, lacks_word and one == ordered[0]) for one in ordered]


def _repaired_part(text: str) -> str:
    later = find_words(text)[MAX_REPAIRED_WORDS:]
    return text[: later[0].start] if later else text

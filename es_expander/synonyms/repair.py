"""Finds what a typed word is in the index's own words: its other spellings, and for a typo the word meant."""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, starmap
from typing import NamedTuple

from rapidfuzz.distance import OSA

from spacy_relsim import Model
from spacy_relsim.lang.words import Word, find_words, is_letters
from spacy_relsim.scoring.spelling import is_slip
from spacy_relsim.scoring.term import Reading

from ..backend.index_words import IndexWords
from ..backend.word_sample import WordSample
from .spellings import (
    code_spellings,
    compounds,
    is_code,
    measures,
    run_together,
    size,
    spans,
    unglued,
)

MAX_REPAIRED_WORDS = 40  # of a text; later ones are left as typed
_CACHED_WORDS = 20_000
_ASKED_CODES = 8
# Set on Home Depot's development queries.
_MIN_LETTERS = 4
_KNOWN_WORDS = 40_000  # the model's commonest terms
_TWO_EDITS_FROM = 6  # letters, if the other typed words speak for the repair
_TWO_EDITS_ALONE_FROM = 8  # and one more if there are other words, which do not speak for it
_EDIT_COST, _ODD_EDIT_COST, _COMPANY_GAIN = 3.0, 1.5, 4.0  # beside the log of a word's count


class Option(NamedTuple):
    """What a span may have been meant as."""

    span: Word
    text: str
    edits: int = 0  # none for another spelling of the same words
    needs_absence: bool = False  # it stands only if the index lacks what was typed


class Repair(NamedTuple):
    """The index's spelling of a span."""

    span: Word
    text: str
    is_correction: bool  # the index lacks what was typed, and this is the best stand-in
    slop: int | None = 0  # the other words that may stand between its own; None for any number


class Repairer:
    """Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._model, self._language = model, model.vocabulary.language
        self._known_options: dict[tuple[int, str, bool], tuple[tuple[str, int, bool], ...]] = {}
        self._compounds_of_model = lru_cache(_CACHED_WORDS)(self._known_compounds)

    def without_index(self, text: str) -> list[Repair]:
        """The compounds that the model knows in another spelling."""
        return [
            Repair(span, other, False)
            for span in _spans(text)
            for other in self._compounds_of_model(span.text)
        ]

    def odd_words(self, text: str) -> list[str]:
        """Those that are taken for typos unless the index has them."""
        return [word.text for word in find_words(text)[:MAX_REPAIRED_WORDS] if self._is_odd(word.text)]

    def options(self, text: str, words: IndexWords) -> list[Option]:
        """Every repair that is worth checking."""
        return [
            Option(span, *own)
            for span in _spans(text)
            for own in self._options(span.text, words.sample, _is_lacking(span.text, words))
        ]

    def unplaced(self, text: str, options: Iterable[Option], words: IndexWords) -> list[Word]:
        """The likely typos for which the sample has no word, though the rest of the index may."""
        placed = {option.span for option in options}
        return [
            word
            for word in ([] if words.sample.is_whole else find_words(text)[:MAX_REPAIRED_WORDS])
            if word not in placed and len(word.text) > _MIN_LETTERS
            if self._is_odd(word.text) and _is_lacking(word.text, words)
        ]

    def options_among(self, span: Word, words: Collection[str]) -> list[Option]:
        """For a typo, from words that were read elsewhere in the index."""
        near = ((word, OSA.distance(span.text, word, score_cutoff=2)) for word in sorted(words))
        return [
            Option(span, word, edits, True)
            for word, edits in near
            if 0 < edits <= _max_edits(span.text) and is_letters(word) and word[0] == span.text[0]
        ]

    def choose(self, text: str, options: Iterable[Option], words: IndexWords) -> list[Repair]:
        """The spellings that the index has, and the likeliest word for each typo."""
        by_span: dict[Word, list[Option]] = {}
        for option in options:
            by_span.setdefault(option.span, []).append(option)
        repairs: list[Repair] = []
        # Two words that join into one are no typos, so pairs go first.
        for span, own in sorted(by_span.items(), key=lambda item: item[0].start - item[0].end):
            is_absent = not words.count(span.text)
            is_taken = any(r.span.start < span.end and span.start < r.span.end for r in repairs)
            same = [one for one in own if not one.needs_absence and words.count(one.text)]
            if parted := size(span.text):
                if all(map(words.count, parted.split())):  # a unit may stand before each "x"
                    repairs.append(Repair(span, parted, is_absent, slop=parted.count(" x")))
            elif same:
                same.sort(key=lambda one: -words.count(one.text))
                lacks_word = any(not words.count(word.text) for word in find_words(span.text))
                repairs += [Repair(span, one.text, lacks_word and one is same[0]) for one in same]
            elif is_absent and not is_taken and (best := self._likeliest(text, own, words)):
                repairs.append(Repair(span, best.text, True, slop=None))
        return repairs

    def _likeliest(self, text: str, options: list[Option], words: IndexWords) -> Option | None:
        """By how common a word is, how near, and how much it occurs with the other typed words."""
        span, stop_words = options[0].span, self._model.vocabulary.stop_words
        others = [
            word.text
            for word in find_words(text)[:MAX_REPAIRED_WORDS]
            if word != span and word.text not in stop_words and words.sample.count(word.text)
        ]
        known = self._model.resolver.find(
            span.text
        )  # as a rare word or a name, and not just from a list of pairs
        is_listed = known is not None and (known.entry >= 0 or bool(self._model.vocabulary.counts[known.id]))
        scored = []
        for option in options:
            parts = option.text.split()
            if not option.needs_absence or not (count := min(map(words.count, parts))):
                continue
            met = [all(words.sample.together(part, other) for part in parts) for other in others]
            met += (
                [all(starmap(words.sample.together, pairwise(parts)))] if option.edits and parts[1:] else []
            )
            company = sum(met) / len(met) if met else 0
            is_usual = is_slip(span.text, option.text, self._language)
            is_long = len(span.text) >= _TWO_EDITS_ALONE_FROM + bool(met) and len(parts) == 1
            is_safe = is_long or (
                option.edits == 1 and (not met or (is_usual and len(span.text) > _MIN_LETTERS))
            )
            if (
                option.edits
                and (is_listed or not is_safe)
                and (company < 0.5 or (is_listed and option.edits > 1))
            ):
                continue
            if option.text[0] != span.text[0] and company < 0.5 and not is_long:
                continue
            cost = _EDIT_COST * option.edits + _ODD_EDIT_COST * (not is_usual)
            scored.append((math.log(count) + _COMPANY_GAIN * company - cost, option))
        return max(scored)[1] if scored else None

    def _options(self, typed: str, sample: WordSample, is_new: bool) -> tuple[tuple[str, int, bool], ...]:
        if (found := self._known_options.get(key := (sample.serial, typed, is_new))) is None:
            if len(self._known_options) > _CACHED_WORDS:
                self._known_options.clear()
            found = self._known_options[key] = tuple(dict.fromkeys(self._find_options(typed, sample, is_new)))
        return found

    def _find_options(self, typed: str, sample: WordSample, is_new: bool) -> Iterator[tuple[str, int, bool]]:
        def has(term: str) -> bool:
            first, *rest = term.split()
            return bool(
                sample.has_word(first) and sample.count(term, (), True) if rest else sample.count(term)
            )

        if written := measures(typed, self._language):
            found = [one for one in written if sample.count(one, (), True)]
            if is_new and not found and not sample.is_whole:
                found = [one for one in written if " " in one and sample.has_word(one.split()[1])][:3]
            yield from ((one, 0, False) for one in found)
            return
        others = compounds(self._model, typed, has)
        if not others and not sample.is_whole and (is_new or "-" in typed):
            others = list(self._compounds_of_model(typed))
        dropped = self._model.vocabulary.may_be_dropped
        if is_code(typed) and not size(typed) and typed.split()[0] not in dropped:
            codes = code_spellings(typed, dropped)
            # A sample lacks most codes, so the server is asked about the likeliest spellings.
            asked = (
                codes[:_ASKED_CODES]
                if is_new and not sample.is_whole and _may_be_a_code(typed, sample)
                else []
            )
            others += [
                *filter(has, codes),
                *(code for code in asked if code.count(" ") < (" " not in typed) + 1),
            ]
        others += sample.written_as(typed) if is_new else []
        yield from ((other, 0, False) for other in others)
        if " " in typed or "-" in typed:
            return
        if parted := size(typed) or unglued(typed, sample.has_word, self._language):
            yield parted, 0, not size(typed)
        lettered = f"{typed[:-1]} {typed[-1]}"  # "vitaminb" is no typo
        if is_new and self._is_odd(typed) and lettered not in self._compounds_of_model(typed):
            near = sample.near_words(typed, _max_edits(typed))
            yield from ((word, edits, True) for word, edits in near if edits)
            if (meant := self._model.resolver.resolve(typed)).reading is Reading.TYPO and not sample.is_whole:
                yield meant.name.lower(), 1, True
            yield from ((words, 2, True) for words in run_together(typed, sample.has_word))

    def _is_odd(self, word: str) -> bool:
        """A code, a name that the model knows, and any but its rarest words are taken as meant."""
        vocabulary = self._model.vocabulary
        return (
            is_letters(word)
            and _MIN_LETTERS <= len(word) <= 30
            and word not in self._language.unit_names
            and (
                (term := vocabulary.find(word)) is None
                or (term > _KNOWN_WORDS and self._language.is_plain(vocabulary.names[term]))
            )
        )

    def _known_compounds(self, typed: str) -> tuple[str, ...]:
        vocabulary, find = self._model.vocabulary, self._model.resolver.find

        def is_known(term: str) -> bool:
            return ("-" in typed and is_letters(term)) or (
                find(vocabulary.key(term)) is not None
                and not vocabulary.stop_words.intersection(term.split())
            )

        return tuple(compounds(self._model, typed, is_known))


def _may_be_a_code(typed: str, sample: WordSample) -> bool:
    """Not a word of the index beside a number."""
    return not any(
        len(word) >= _MIN_LETTERS and word.isalpha() and sample.has_word(word) for word in typed.split()
    )


def _is_lacking(term: str, words: IndexWords) -> bool:
    return term in words.hidden or not words.sample.count(term)


def _spans(text: str) -> list[Word]:
    words = find_words(text)
    return list(spans(text[: words[MAX_REPAIRED_WORDS].start] if words[MAX_REPAIRED_WORDS:] else text))


def may_be_meant(typed: str, word: str) -> bool:
    """Whether `typed` is near enough to be a typo of `word`."""
    return len(typed) >= _MIN_LETTERS and OSA.distance(typed, word) <= _max_edits(typed)


def _max_edits(word: str) -> int:
    return 1 + (len(word) >= _TWO_EDITS_FROM)

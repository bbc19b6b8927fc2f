"""Other ways to write the same words: joined or parted, and with another name for a number's unit."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from spacy_relsim import Model

from ..dsl.clause_count import MAY_BE_DROPPED

# Each row names one unit.
_UNITS = """in inch inches | ft foot feet | yd yard yards
| mm millimeter millimetre | cm centimeter centimetre
| m meter metre meters metres | km kilometer kilometre | gal gallon gallons | qt quart quarts
| oz ounce ounces | l liter litre liters litres | ml milliliter millilitre | lb lbs pound pounds
| kg kilogram kilo | g gram grams | mg milligram | v volt volts | w watt watts | kw kilowatt | ah | mah
| amp amps ampere | hp horsepower | hz hertz | ga gauge | gb gigabyte | tb terabyte | mb megabyte | pk pack
| pc pcs piece pieces | hr hour hours | sq | cu cubic | btu | psi | cfm | rpm | gpm | cc | ton | mil"""
UNIT_NAMES = {name: row.split() for row in _UNITS.split("|") for name in row.split()}
_NUMBER = r"\d+(?:[./]\d+)?"
_MEASURE = re.compile(rf"({_NUMBER})([ -]?)([a-z]+)")
_SIZE = re.compile(rf"x?{_NUMBER}(?:(?:in|ft|mm|cm)?x{_NUMBER})*(?:in|ft|mm|cm)?x?")
_PIECE = re.compile(rf"{_NUMBER}|[^\W\d]+")
_TYPED_WORD = re.compile(r"[^\W_]+(?:(?:(?<=\d)[./](?=\d)|['’])[^\W_]+)*")
_MAX_WORD_CHARS = 40
_MIN_PART_LETTERS = 3
_MIN_WORD_LETTERS = 4  # beside a number: fewer may be a part code's
_COMPOUND_SCORE = 0.3  # from which two words and their compound mean the same. Not tuned


class Span(NamedTuple):
    """A typed word, or two that a space or a hyphen parts."""

    text: str  # in lower case
    start: int
    end: int


def typed_words(text: str) -> list[Span]:
    return [Span(found[0].lower(), *found.span()) for found in _TYPED_WORD.finditer(text)]


def spans(text: str) -> Iterator[Span]:
    """Each word of the text, and each two neighbours."""
    words = [word for word in typed_words(text) if len(word.text) <= _MAX_WORD_CHARS]
    yield from words
    for left, right in pairwise(words):
        if (gap := text[left.end : right.start]) in (" ", "-"):
            yield Span(left.text + gap + right.text, left.start, right.end)


def measures(typed: str) -> list[str]:
    """Other spellings of a number with its unit: "18 volt" and "18 v" for "18v"."""
    if not (found := _MEASURE.fullmatch(typed)) or (found[3] == "in" and found[2] == " "):
        return []
    number, gap, unit = found.groups()
    names = UNIT_NAMES.get(unit, [])
    written = [number + space + name for name in names for space in (" ", "")]
    return [one for one in written if one != number + " " * bool(gap) + unit]


def size(typed: str) -> str | None:
    """With the spaces put back and without units: "2 x 4" for "2x4"."""
    return " ".join(re.findall(rf"{_NUMBER}|x", typed)) if "x" in typed and _SIZE.fullmatch(typed) else None


def unglued(typed: str, is_word: Callable[[str], bool]) -> str | None:
    """Words and measures with the spaces put back: "white 5 gal" for "white5gal". None for a part code."""
    pieces = _PIECE.findall(typed)
    if len(pieces) < 2 or "".join(pieces) != typed:
        return None
    letters = [(at, piece) for at, piece in enumerate(pieces) if piece.isalpha()]
    is_long = [len(piece) >= _MIN_WORD_LETTERS and is_word(piece) for _, piece in letters]
    fits = (long or (at and piece in UNIT_NAMES) for long, (at, piece) in zip(is_long, letters, strict=True))
    return " ".join(pieces) if any(is_long) and all(fits) else None


def compounds(model: Model, typed: str, has: Callable[[str], bool]) -> list[str]:
    """Two words as one, or one as two, where `has` knows that spelling and it means the same."""
    words, stop_words = re.split("[ -]", typed), model.vocabulary.stop_words
    if len(words) == 1:
        cuts = [(typed[:at], typed[at:]) for at in range(1, len(typed) - 1)] if typed.isalpha() else []
        # An analyzer that drops "in" would find every swing for "inswing".
        others = [" ".join(cut) for cut in cuts if not any(map(MAY_BE_DROPPED.fullmatch, cut))]
    else:
        joined, find = "".join(words), model.vocabulary.find
        # After a stop word, only the model can tell a compound ("back pack") from two words.
        is_untold = words[0] in stop_words and find(words[1]) is not None and find(joined) is None
        is_loose = " " in typed and (is_untold or joined in stop_words or not joined.isalpha())
        others = [] if is_loose or (words[0][-1] + words[1][0]).isdigit() else [joined]
    return [other for other in others if has(other) and _mean_the_same(model, typed, other)]


def _mean_the_same(model: Model, typed: str, other: str) -> bool:
    """A "carpet" is no "car pet". What the model lacks has no meaning of its own to lose."""
    parted, joined = sorted((typed, other), key=len, reverse=True)
    if "-" in parted or any(model.vocabulary.find(word) is None for word in (joined, *typed.split())):
        return True
    is_phrase = model.resolver.find(model.vocabulary.key(parted)) is not None
    first, last = parted.split()
    if typed == joined and not is_phrase and not model.vocabulary.stop_words.isdisjoint((first, last)):
        return False
    if not is_phrase and (len(first) < _MIN_PART_LETTERS or len(last) < _MIN_PART_LETTERS - 1):
        return False
    one, two = map(model.resolver.resolve, (joined, parted))
    return model.pair_scorer.score(one, two) >= _COMPOUND_SCORE

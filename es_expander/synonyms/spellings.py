"""Other ways to write the same words: joined or parted, and with another name for a number's unit."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import combinations, pairwise

from spacy_relsim import Model
from spacy_relsim.lang import Language
from spacy_relsim.lang.normalise import clean
from spacy_relsim.lang.words import Word, find_words, is_letters, lowered

_NUMBER = r"\d+(?:[.,/]\d+)*"
_MEASURE = re.compile(rf"(\.?{_NUMBER})([ -]?)([^\W\d_]+)")
_SIZE = re.compile(rf"x?{_NUMBER}(?:(?:in|ft|mm|cm)?x{_NUMBER})*(?:in|ft|mm|cm)?x?")
_SPACED_SIZE = re.compile(rf"{_NUMBER} x {_NUMBER}")
_PIECE = re.compile(rf"{_NUMBER}|[^\W\d]+")
_OTHER_MARK = str.maketrans(".,", ",.")
_MAX_WORD_CHARS = 40
_MIN_PART_LETTERS = 3
_MAX_WAYS = 50
_CODE_CHARS = range(4, 17)
_MIN_WORD_LETTERS = 4  # beside a number: fewer may be a part code's
_COMPOUND_SCORE = 0.3  # from which two words and their compound mean the same. Not tuned


def spans(text: str) -> Iterator[Word]:
    """Each word of the text, each two neighbours, and each three that hyphens join or that are a size."""
    words = [
        word for word in find_words(text) if len(word.text) <= _MAX_WORD_CHARS and word.text[-1] not in "-−–"
    ]
    yield from words
    for left, right in pairwise(words):
        if (gap := text[left.end : right.start]) in (" ", "-"):
            yield Word(left.text + gap + right.text, left.start, right.end)
    for run in zip(words, words[1:], words[2:], strict=False):
        own, joined = lowered(text[run[0].start : run[2].end]), "-".join(word.text for word in run)
        if (own == joined and is_code(own)) or _SPACED_SIZE.fullmatch(own):
            yield Word(own, run[0].start, run[2].end)


def bare_letters(word: str, language: Language) -> str:
    """Without accents and apostrophes."""
    return language.unaccented(clean(word)).replace("'", "")


def measures(typed: str, language: Language) -> list[str]:
    """Other spellings of a number with its unit: "18 volt" and "18 v" for "18v"."""
    found = _MEASURE.fullmatch(typed)
    if not found or (found[2] == " " and found[3] in language.analyzer_stop_words):  # "2 in 1"
        return []
    number, gap, unit = found.groups()
    names = language.unit_names.get(unit, [])
    other_forms = _forms_with_comma if language.decimal_mark == "," else _forms_with_point
    numbers = dict.fromkeys([number, *other_forms(number)])
    written = [own + space + name for own in numbers for name in names for space in (" ", "")]
    return [one for one in written if one != number + " " * bool(gap) + unit]


def _forms_with_comma(number: str) -> list[str]:
    """Listings write a decimal with either mark. Any other number is read with the two swapped."""
    swapped = number.translate(_OTHER_MARK)
    if re.fullmatch(r"\d+[.,]\d\d?", number):
        return [swapped]
    return [own.translate(_OTHER_MARK) for own in _forms_with_point(swapped)]


def _forms_with_point(number: str) -> list[str]:
    """With and without the commas of thousands, and with a whole decimal point: "0.5" for ".5" and "0,5"."""
    if re.fullmatch(r"\.\d+|\d+,\d\d?", number):
        return ["0" + number if number[0] == "." else number.replace(",", ".")]
    is_whole = re.fullmatch(r"[1-9]\d{0,2}(?:,?\d{3})+", number)
    return [f"{int(number.replace(',', '')):{commas}}" for commas in (",", "")] if is_whole else []


def is_code(typed: str) -> bool:
    """Such as a part number: letters and digits, however they are spaced."""
    joined = re.sub("[ -]", "", typed)
    return len(joined) in _CODE_CHARS and joined.isalnum() and not (joined.isalpha() or joined.isdigit())


def code_spellings(typed: str, stop_words: Collection[str], most_cuts: int = 2) -> list[str]:
    """The same characters as one word, and parted in each way. None starts with a stop word."""
    as_typed = re.split("[ -]", typed)
    joined = "".join(as_typed)
    inner = [cuts for count in range(most_cuts + 1) for cuts in combinations(range(1, len(joined)), count)]
    parts = ([joined[start:end] for start, end in pairwise((0, *cuts, len(joined)))] for cuts in inner)
    whole = (
        own
        for own in parts
        if len(own[0]) > 1 and not any((a[-1] + b[0]).isdigit() for a, b in pairwise(own))
    )
    return [" ".join(own) for own in whole if own != as_typed and own[0] not in stop_words]


def run_together(typed: str, is_word: Callable[[str], bool]) -> list[str]:
    """The ways to put the fewest spaces back: "steel kitchen sink", or "hard disk" for "hardisk"."""
    ways = [("", typed)]
    while ways:
        cuts = (
            (done, rest[:at], rest[at - shared :])
            for shared in (0, 1)
            for done, rest in ways
            for at in range(2 + shared, len(rest) - 1)
        )
        ways = [(f"{done}{word} ", rest) for done, word, rest in cuts if is_word(word)][:_MAX_WAYS]
        if found := [done + rest for done, rest in ways if is_word(rest)]:
            return sorted(found, key=lambda way: -min(map(len, way.split())))
    return []


def size(typed: str) -> str | None:
    """With the spaces put back and without units: "2 x 4" for "2x4"."""
    return " ".join(re.findall(rf"{_NUMBER}|x", typed)) if "x" in typed and _SIZE.fullmatch(typed) else None


def unglued(typed: str, language: Language) -> str | None:
    """Words and measures with the spaces put back: "white 5 gal" for "white5gal". None for a part code."""
    pieces = _PIECE.findall(typed)
    if len(pieces) < 2 or "".join(pieces) != typed:
        return None
    letters = [(at, piece) for at, piece in enumerate(pieces) if is_letters(piece)]
    is_long = [len(piece) >= _MIN_WORD_LETTERS for _, piece in letters]
    fits = (
        long or (at and piece in language.unit_names)
        for long, (at, piece) in zip(is_long, letters, strict=True)
    )
    return " ".join(pieces) if any(is_long) and all(fits) else None


def compounds(model: Model, typed: str) -> list[str]:
    """Two words as one, or one as two, where that means the same."""
    words, stop_words = re.split("[ -]", typed), model.vocabulary.stop_words
    if len(words) == 1:
        cuts = [(typed[:at], typed[at:]) for at in range(1, len(typed))] if is_letters(typed) else []
        # An analyzer that drops "in" would find every swing for "inswing".
        others = [
            " ".join(cut)
            for cut in cuts
            if all(model.vocabulary.find(part) is not None for part in cut if len(part) > 1)
            and model.vocabulary.may_be_dropped.isdisjoint(cut)
            and (
                min(map(len, cut)) >= _MIN_PART_LETTERS
                or model.resolver.find(model.vocabulary.key(" ".join(cut)))
            )
        ]
    else:
        joined, find = "".join(words), model.vocabulary.find
        # After a stop word, only the model can tell a compound ("back pack") from two words.
        is_untold = words[0] in stop_words and find(words[1]) is not None and find(joined) is None
        is_loose = " " in typed and (is_untold or joined in stop_words or not is_letters(joined))
        others = [] if is_loose or (words[0][-1] + words[1][0]).isdigit() else [joined]
    return [other for other in others if _mean_the_same(model, typed, other)]


def _mean_the_same(model: Model, typed: str, other: str) -> bool:
    """A "carpet" is no "car pet". What the model lacks has no meaning of its own to lose."""
    parted, joined = sorted((typed, other), key=len, reverse=True)
    words = [word for word in (joined, *typed.split()) if len(word) > 1]
    if "-" in parted or any(model.vocabulary.find(word) is None for word in words):
        return True
    is_phrase = model.resolver.find(model.vocabulary.key(parted)) is not None
    first, last = parted.split()
    if typed == parted and len(first) == 1 and first not in model.vocabulary.may_be_dropped:
        return True  # a lone letter means nothing of its own: "i phone"
    if typed == joined and not is_phrase and not model.vocabulary.stop_words.isdisjoint((first, last)):
        return False
    if not is_phrase and (len(first) < _MIN_PART_LETTERS or len(last) < _MIN_PART_LETTERS - 1):
        return False
    one, two = map(model.resolver.resolve, (joined, parted))
    return model.pair_scorer.score(one, two) >= _COMPOUND_SCORE

"""Rules of spelling that need no model: words in a text, accents, endings and slips of the hand."""

import re
from collections.abc import Iterator

import regex

from ..model.normalise import EDGE_MARKS, split_words, without_accents

_PIECE = regex.compile(r"\d+(?:[.,/]\d+)*|[A-Z]+(?![a-z])[+#]*|[A-Z]?(?:[^\W\dA-Z_]|\p{M})+[+#]*|[<>=%$€£+−]")
_MARK = re.compile(r"[\d.,/]+|\W|[a-z]|x{0,2}(?:ix|iv|v?i{0,3})|not?|non|never|without|nor|cannot|.*n't")
_JOIN = re.compile(r"(?<!\d) | (?!\d)|'|(?<!\d)\.")
_ENGLISH_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
    ("ae", "a"),
)
_MIN_STEM = 3
_VOWELS = set("aeiouy")
_CONFUSED = "qwertyuiop asdfghjkl zxcvbnm cs ck sz gj dt bp fv"  # keys side by side, and like sounds
_MIN_LETTERS_FOR_ANY_SLIP = 7


# What folding case and dropping punctuation would lose, and words that keep it.
_FRAGILE = [
    (re.compile(r"(?<![\w.])\.(?=\d)"), "0."),
    (re.compile(r"(?<![^\s(\[=:])[-−](?=[$€£]?\d)"), "− "),
    (re.compile(r"^([^'\"]*\d)'(?!\w)"), r"\1 foot"),
    (re.compile(r"^([^\"]*\d)\""), r"\1 inch"),
    (re.compile(r"(?<=\d) ?(M(?:W|V|J|Pa)|[kKMGT]b|[kKMGT]Bps)\b"), r" \1 ^"),
]
_DIGIT = re.compile(r"\d")


def with_signs_spelt_out(text: str) -> str:
    """Keeps "-5" from "5", ".5" from "5", and "5 MW" from "5 mW"."""
    for pattern, replacement in _FRAGILE if _DIGIT.search(text) else ():
        text = pattern.sub(replacement, text)
    return text


def chunks(text: str) -> list[str]:
    """The words of a text as spaces and hyphens part them, without punctuation around them or articles."""
    words = [word.strip(EDGE_MARKS) for word in split_words(text) if word != "'s"]
    last = len(words) - 1  # "vitamin a"
    return [word for at, word in enumerate(words) if word and (word not in _ARTICLES or at == last)]


_ARTICLES = {"a", "an", "the", "An", "The", "THE"}


def pieces(chunk: str) -> list[str]:
    """The words of an identifier or a code: "getHTTPStatus", "os.path", "18v"."""
    return _PIECE.findall(chunk)


def is_mark(key: str) -> bool:
    """A number, a Roman numeral, a single letter, a sign or a negation."""
    return bool(_MARK.fullmatch(key))


def letters_of(key: str) -> str:
    """Equal for "log in" and "login", and for "café" and "cafe", but not for "1 2" and "12"."""
    return key if key.isalpha() and key.isascii() else _JOIN.sub("", without_accents(key))


def english_stems(key: str) -> Iterator[str]:
    """What a word may be a regular inflection of."""
    for ending, replacement in _ENGLISH_ENDINGS:
        if key.endswith(ending) and len(key) - len(ending) >= _MIN_STEM and not key.endswith("ss"):
            yield key.removesuffix(ending) + replacement


def is_slip(typed: str, meant: str) -> bool:
    """Whether one edit that people often make leads from `meant` to `typed`.

    In a short word, another consonant or an extra letter too often makes another word.
    """
    same = next((at for at, pair in enumerate(zip(typed, meant, strict=False)) if len(set(pair)) > 1), None)
    at = min(len(typed), len(meant)) if same is None else same
    own, right, is_long = typed[at:], meant[at:], len(typed) >= _MIN_LETTERS_FOR_ANY_SLIP
    if own == right[1:]:
        return bool(right)
    if own[1:] == right:
        return own[0] == typed[at - 1] or (is_long and bool(right))
    if own[:2] == right[1::-1] and own[2:] == right[2:]:
        return True
    return (
        own[1:] == right[1:]
        and bool(own[1:])
        and (
            {own[0], right[0]} <= _VOWELS
            or (is_long and any(pair in _CONFUSED for pair in (own[0] + right[0], right[0] + own[0])))
        )
    )

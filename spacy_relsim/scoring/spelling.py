"""Rules of spelling that need no model: words in a text, accents and slips of the hand."""

import re

import regex

from ..lang import Language
from ..lang.normalise import EDGE_MARKS

_PIECE = regex.compile(r"\d+(?:[.,/]\d+)*|[A-Z]+(?![a-z])[+#]*|[A-Z]?(?:[^\W\dA-Z_]|\p{M})+[+#]*|[<>=%$€£+−]")
_JOIN = re.compile(r"(?<!\d) | (?!\d)|'|(?<!\d)\.")
_MIN_LETTERS_FOR_ANY_SLIP = 7


# What folding case and dropping punctuation would lose, and words that keep it.
_FRAGILE = [
    (re.compile(r"(?<![\w.])\.(?=\d)"), "0."),
    (re.compile(r"(?<![^\s(\[=:])[-−](?=[$€£]?\d)"), "− "),
    (re.compile(r"(?<=\d) ?(M(?:W|V|J|Pa)|[kKMGT]b|[kKMGT]Bps)\b"), r" \1 ^"),
]
_UNIT_SIGNS = {"'": re.compile(r"^([^'\"]*\d)'(?!\w)"), '"': re.compile(r"^([^\"]*\d)\"")}
_DIGIT = re.compile(r"\d")


def with_signs_spelt_out(text: str, language: Language) -> str:
    """Keeps "-5" from "5", ".5" from "5", and "5 MW" from "5 mW"."""
    if _DIGIT.search(text):
        for sign, unit in language.unit_signs.items():
            text = _UNIT_SIGNS[sign].sub(rf"\1 {unit}", text)
        for pattern, replacement in _FRAGILE:
            text = pattern.sub(replacement, text)
    return text


def chunks(text: str, language: Language) -> list[str]:
    """The words of a text as spaces and hyphens part them, without punctuation around them or articles."""
    words = [word.strip(EDGE_MARKS) for word in language.words(text) if word != language.possessive]
    words = [language.ampersand or word if word == "&" else word for word in words]
    last = len(words) - 1  # "vitamin a"
    is_kept = [at == last or not language.is_article(word) for at, word in enumerate(words)]
    return [
        word
        for at, word in enumerate(words)
        if word and (is_kept[at] or (at and word in language.linking_words))
    ]


def pieces(chunk: str) -> list[str]:
    """The words of an identifier or a code: "getHTTPStatus", "os.path", "18v"."""
    return _PIECE.findall(chunk)


def letters_of(key: str, language: Language) -> str:
    """Equal for "log in" and "login", and for "café" and "cafe", but not for "1 2" and "12"."""
    return key if key.isalpha() and key.isascii() else _JOIN.sub("", language.unaccented(key))


def abbreviates(short: str, long: str) -> bool:
    """Whether its letters are the first of the other and some later ones: "sr" and "senior"."""
    rest = iter(long.casefold())
    letters = short.casefold().replace(".", "")
    return (
        2 * len(letters) <= len(long)
        and long.casefold().startswith(letters[:1])
        and all(one in rest for one in letters)
    )


def is_slip(typed: str, meant: str, language: Language) -> bool:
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
            {own[0], right[0]} <= language.vowels
            or (
                is_long
                and any(pair in language.confused_letters for pair in (own[0] + right[0], right[0] + own[0]))
            )
        )
    )

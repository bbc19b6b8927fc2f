"""The one way to find the words of a text. Numbers, combining marks and telling signs stay whole."""

from typing import NamedTuple

import regex

_CHARACTER = r"[\p{L}\p{N}\p{M}\u200c\u200d]"
_JOINT = r"(?:(?<=\d)[.,/](?=\d)|(?<=[\p{L}\p{M}])['’.](?=\p{L}))"  # 1,500 and 3/4; men's and node.js
_END = r"(?![^\s,;:.!?)])"
# "A-" and "HER2-" say something, where "pre- and post-" only leaves a word out.
TELLING_MINUS = regex.compile(
    rf"(?<=(?<![\w-])(?:\p{{L}}{{1,2}}|\p{{Lu}}[\p{{Lu}}\d]+))[-−–]{_END}(?! \p{{Ll}}{{1,4}} \w+-\w)"
)
_WORD = regex.compile(
    rf"(?:[\p{{L}}\p{{N}}]|(?<!\S)\.\d){_CHARACTER}*(?:{_JOINT}{_CHARACTER}+)*"
    rf"(?:[+#]+{_END}|{TELLING_MINUS.pattern})?"
)
_CODE_EDGE = regex.compile(r"(?<=(?:\d\w{0,20}|\b\p{L})[-/])|[-/](?:\w{0,20}\d|\p{L}\b)")
_LETTERS = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")


class Word(NamedTuple):
    """A word, or a run of them, and where it stands in a text."""

    text: str  # in lower case
    start: int
    end: int


def lowered(text: str) -> str:
    """As search servers do it. Python would make two characters of "İ"."""
    return text.replace("İ", "i").lower()


def find_words(text: str) -> list[Word]:
    return [Word(lowered(found[0]), *found.span()) for found in _WORD.finditer(text)]


def words_of(text: str) -> list[str]:
    """In lower case."""
    return _WORD.findall(lowered(text))


def is_part_of_code(text: str, start: int, end: int) -> bool:
    """Whether a hyphen or slash ties these words to a number or a lone letter: "AB" in "AB-1200"."""
    return bool(_CODE_EDGE.match(text, start) or _CODE_EDGE.match(text, end))


def is_letters(word: str) -> bool:
    """As `str.isalpha`, which takes a vowel sign for no letter."""
    return word.isalpha() or bool(_LETTERS.fullmatch(word))

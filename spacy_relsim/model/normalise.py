"""The one normalisation that training and look-up share. It must not need spaCy."""

import re
import unicodedata

from .words import TELLING_MINUS

_DOTTED_ACRONYM = re.compile(r"\b(?:[A-Z]\.){2,}|\b(?:[A-Z]\.)+[A-Z]\b")
_WORD_GAP = re.compile(r"[\s_\-‐‑–]+")
EDGE_MARKS = "\"'()[]{}.,;:!?“”‘’«»¿¡"
_ARTICLE = re.compile(r"^(?:[Tt]he|THE|an?|An)\s+")  # not "A", which starts "A level"
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def clean(text: str) -> str:
    """Settle the spellings that only differ on the keyboard: accents, ligatures, apostrophes, "U.S."."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    if "." in text:
        text = _DOTTED_ACRONYM.sub(lambda match: match[0].replace(".", ""), text)
    return text


def split_words(text: str) -> list[str]:
    """The words of a term, case kept. A hyphen parts words as a space does, and "'s" is a word."""
    text = clean(text)
    if "-" in text or "–" in text:
        text = TELLING_MINUS.sub("−", text)
    return [word for word in _WORD_GAP.split(text.replace("'s ", " 's ")) if word]


def bare(text: str) -> str:
    """Without the punctuation around it, an English article before it, or a possessive after it."""
    return _ARTICLE.sub("", clean(text).strip().strip(EDGE_MARKS)).removesuffix("'s").strip()


def acronym_in(word: str) -> str | None:
    """The acronym that a word is written as: "CD" for "CD" and "CDs", None for "cd"."""
    singular = word.removesuffix("s")
    return singular if len(singular) > 1 and singular.isupper() else None


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFD", text) if not "\u0300" <= char <= "\u036f")

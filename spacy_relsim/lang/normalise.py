"""The one normalisation that training and look-up share. It must not need spaCy."""

import re
import unicodedata

from .words import TELLING_MINUS

_DOTTED_ACRONYM = re.compile(r"\b(?:[A-Z]\.){2,}|\b(?:[A-Z]\.)+[A-Z]\b")
_WORD_GAP = re.compile(r"[\s_\-‐‑–]+")
EDGE_MARKS = "\"'()[]{}.,;:!?“”‘’«»¿¡"
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def clean(text: str) -> str:
    """Settle the spellings that only differ on the keyboard: accents, ligatures, apostrophes, "U.S."."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    if "." in text:
        text = _DOTTED_ACRONYM.sub(lambda match: match[0].replace(".", ""), text)
    return text


def split_words(text: str) -> list[str]:
    """The words of a term, case kept. A hyphen parts words as a space does."""
    text = clean(text)
    if "-" in text or "–" in text:
        text = TELLING_MINUS.sub("−", text)
    return [word for word in _WORD_GAP.split(text) if word]


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFD", text) if not "\u0300" <= char <= "\u036f")

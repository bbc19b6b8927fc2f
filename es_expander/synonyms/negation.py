"""The words that a text says it does not want."""

from itertools import pairwise

from spacy_relsim.lang import Language
from spacy_relsim.lang.words import Word, find_words


def negated_words(text: str, language: Language) -> list[Word]:
    """Each stands right after a negation, as in "dress not red"."""
    words = [word for word in find_words(text) if word.text not in language.inner_words]
    return [
        word
        for before, word in pairwise(words)
        if before.text in language.exclusions and text[before.end] in " -" and not word.text.isdigit()
    ]


def without_negated(text: str, language: Language) -> str:
    for word in reversed(negated_words(text, language)):
        text = text[: word.start] + text[word.end :]
    return text

"""The words that a text says it does not want."""

from itertools import pairwise

from spacy_relsim.model.words import Word, find_words

_NEGATIONS = {"no", "not", "non", "without", "except", "excluding"}
_ARTICLES = {"a", "an", "the", "any"}


def negated_words(text: str) -> list[Word]:
    """Each stands right after a negation, as in "dress not red"."""
    words = [word for word in find_words(text) if word.text not in _ARTICLES]
    return [
        word
        for before, word in pairwise(words)
        if before.text in _NEGATIONS and text[before.end] in " -" and not word.text.isdigit()
    ]


def without_negated(text: str) -> str:
    for word in reversed(negated_words(text)):
        text = text[: word.start] + text[word.end :]
    return text

"""Why a term is added, in words for someone who is no programmer."""

from spacy_relsim import Model

from ..rewriters.query import Addition
from ..synonyms.added_as import AddedAs

_SAME_WORD = "It is another way to write what was typed."
_BY_KIND = {
    AddedAs.PINNED: "Your team chose this.",
    AddedAs.ACCEPTED: "Your team accepted this.",
    AddedAs.REPAIR: "What was typed looks like a misspelling of it.",
    AddedAs.SPELLING: _SAME_WORD,
    AddedAs.COMPOUND: "It holds the word that was typed, or a part of it.",
    AddedAs.RELATED: "It is close in meaning, or often goes with what was typed.",
    AddedAs.FEEDBACK: "The best results share it.",
}
_BY_BASIS = {
    "lexicon": "Dictionaries give them the same meaning.",
    "abbreviation": "One is short for the other.",
    "spelling": _SAME_WORD,
    "words": "Their words mean the same.",
}


def reason_for(addition: Addition, model: Model) -> str:
    typed, term, _, kind, _ = addition
    if kind in _BY_KIND:
        return _BY_KIND[kind]
    explanation = model.explain(typed, term)
    reason = _BY_BASIS.get(explanation.basis, "Writers use them for the same thing.")
    broader = explanation.sense and explanation.sense.pos == "noun" and explanation.sense.broader
    return f"{reason} Both are a kind of {broader}." if broader else reason

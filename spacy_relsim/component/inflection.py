"""Fits a substitute to the form and case of the token that it replaces."""

from spacy.tokens import Span

from ..api import Model
from ..model.context_tables import PARTS_OF_SPEECH
from ..scoring.senses import Mention


def fitted(model: Model, span: Span, mention: Mention, substitutes: list[str]) -> list[str]:
    """Returns the substitutes with the span's number, tense or degree, and its capitals."""
    if len(span):
        head, base = span[0] if span[0].pos_ == "VERB" else span[-1], mention.term.key.rpartition(" ")[2]
        if head.tag_ or head.lower_ != base:
            kinds = [kind % PARTS_OF_SPEECH for kind in model.mentions.likely_kinds(mention)]
            substitutes = model.vocabulary.language.inflected(
                substitutes, head.lower_, base, head.tag_, [*kinds, *range(PARTS_OF_SPEECH)]
            )
    text = span.text
    if text.isupper() and len(text) > 1 and not mention.term.name.isupper():
        return [substitute.upper() for substitute in substitutes]
    if text[:1].isupper() and (mention.term.name[:1].islower() or span[0].is_sent_start):
        return [one if one[1:2].isupper() else one[:1].upper() + one[1:] for one in substitutes]  # "iPad"
    return substitutes

"""Fits a substitute to the form and case of the English token that it replaces."""

from spacy.tokens import Span, Token

from ..api import Model
from ..model.context_tables import PARTS_OF_SPEECH
from ..scoring.senses import Mention

_UNIVERSAL_TAGS = ("NOUN", "VERB", "ADJ", "ADV")  # by `Kind`
_INFLECTED_TAGS = {"NNS": 0, "VBD": 1, "VBN": 1, "VBG": 1, "VBZ": 1, "JJR": 2, "JJS": 2, "RBR": 3, "RBS": 3}
_DEGREES = {"JJR": "more", "RBR": "more", "JJS": "most", "RBS": "most"}


def fitted(model: Model, span: Span, mention: Mention, substitutes: list[str]) -> list[str]:
    """Returns the substitutes with the span's number, tense or degree, and its capitals."""
    if len(span) and model.lang == "en":
        head = span[0] if span[0].pos_ == "VERB" else span[-1]
        if tag := _tag(model, head, mention):
            substitutes = [_inflected(substitute, tag) for substitute in substitutes]
    text = span.text
    if text.isupper() and len(text) > 1 and not mention.term.name.isupper():
        return [substitute.upper() for substitute in substitutes]
    if text[:1].isupper() and (mention.term.name[:1].islower() or span[0].is_sent_start):
        return [one if one[1:2].isupper() else one[:1].upper() + one[1:] for one in substitutes]  # "iPad"
    return substitutes


def _tag(model: Model, token: Token, mention: Mention) -> str | None:
    """The tagger's, or else the one that makes this form from the term, in its likeliest part of speech."""
    from lemminflect import getAllInflections, getAllInflectionsOOV  # it takes a while to import

    if token.tag_ in _INFLECTED_TAGS:
        return token.tag_
    base = mention.term.key.rpartition(" ")[2]
    if base == token.lower_:
        return None
    kinds = model.mentions.likely_kinds(mention)
    for kind in [*(kind % PARTS_OF_SPEECH for kind in kinds), *range(PARTS_OF_SPEECH)]:
        forms = getAllInflections(base, _UNIVERSAL_TAGS[kind]) or (
            getAllInflectionsOOV(base, "NOUN") if kind == 0 else {}
        )
        if tag := next((tag for tag in _INFLECTED_TAGS if token.lower_ in forms.get(tag, ())), None):
            return tag
    return None


def _inflected(substitute: str, tag: str) -> str:
    from lemminflect import getAllLemmas, getInflection

    words, universal = substitute.split(" "), _UNIVERSAL_TAGS[_INFLECTED_TAGS[tag]]
    # "gave up", "boards of directors" and "heart attacks"
    place = 0 if universal == "VERB" else words.index("of") - 1 if "of" in words[1:] else -1
    word, lemmas = words[place], getAllLemmas(words[place])
    if not word.islower() or (lemmas and universal not in lemmas):
        return substitute
    lemma = word if word in lemmas.get(universal, (word,)) else lemmas[universal][0]
    if forms := getInflection(lemma, tag, inflect_oov=tag not in _DEGREES):
        words[place] = forms[0] if tag != "NNS" else next((one for one in forms if one != lemma), lemma)
        return " ".join(words)
    return f"{_DEGREES[tag]} {substitute}" if tag in _DEGREES else substitute

"""Reads a token or span with its tags and its sentence."""

from spacy.tokens import Doc, Span, Token

from ..api import Model
from ..lang import get_language
from ..model.knowledge import Kind
from ..scoring.sense_reader import WINDOW, Context
from ..scoring.senses import Mention
from ..scoring.sentences import KINDS, within_sentence

_NAMED_ENTITIES = {"PERSON", "PER", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "EVENT", "WORK_OF_ART"}


def mention_of(model: Model, doc: Doc, start: int, end: int) -> Mention:
    """The tokens from `start` up to `end`, in their context."""
    first = doc[start]
    text = first.text if end == start + 1 else doc[start:end].text
    term = model.resolver.resolve(text)
    if not model.mentions.is_ambiguous(term):
        return Mention(term, is_in_text=True)
    return model.mentions.in_context(
        text, context_of(doc, start, end), first.lemma_ if end == start + 1 else ""
    )


def context_of(doc: Doc, start: int, end: int) -> Context:
    first, before, after = doc[start], [], []
    if not first.is_sent_start:
        for place in range(start - 1, max(-1, start - WINDOW - 1), -1):
            before.append((token := doc[place]).lower_)
            if token.is_sent_start:
                break
    for place in range(end, min(len(doc), end + WINDOW)):
        if (token := doc[place]).is_sent_start:
            break
        after.append(token.lower_)
    return within_sentence(before[::-1], after, _kind(first) if end == start + 1 else None)


def bounds(term: Token | Span | Doc) -> tuple[int, int]:
    if isinstance(term, Token):
        return term.i, term.i + 1
    return (term.start, term.end) if isinstance(term, Span) else (0, len(term))


def _kind(token: Token) -> Kind | None:
    """A tagger guesses at a word on its own, so its tag is not taken then."""
    if len(token.doc) == 1:
        return None
    is_name = token.ent_type_ in _NAMED_ENTITIES and token.pos_ in ("PROPN", "NOUN", "")
    is_noun = (
        token.is_title and token.i and token.nbor(-1).is_alpha and get_language(token.lang_).capitalises_nouns
    )
    return Kind.NAME if is_name else KINDS.get(token.pos_ or ("NOUN" if is_noun else ""))

"""Finds a term's context in a sentence that is given as a string."""

from ..errors import RelsimError
from ..model.knowledge import Kind
from ..model.vocabulary import Vocabulary
from .resolver import MAX_TEXT_CHARS
from .sense_reader import WINDOW, Context

SENTENCE_ENDS = frozenset(".!?")
KINDS = {"NOUN": Kind.NOUN, "VERB": Kind.VERB, "ADJ": Kind.ADJECTIVE, "ADV": Kind.ADVERB, "PROPN": Kind.NAME}
_ALIASES = {**KINDS, **{kind.name: kind for kind in KINDS.values()}}
# The other Universal POS tags are accepted, so that `token.pos_` can always be passed, but tell nothing.
_OTHER_TAGS = set("ADP AUX CCONJ DET INTJ NUM PART PRON PUNCT SCONJ SPACE SYM X".split())  # noqa: SIM905


def kind_of(pos: str | None) -> Kind | None:
    tag = str(pos or "X").upper()
    if tag not in _ALIASES and tag not in _OTHER_TAGS:
        raise RelsimError(f"{pos!r} is no part of speech. Choose one of: {', '.join(KINDS)}.")
    return _ALIASES.get(tag)


def context_in(sentence: str, term: str, pos: str | None, vocabulary: Vocabulary) -> Context | None:
    """The words around the term's first occurrence, in any inflection. None if it does not occur."""
    words, own = _words(sentence, vocabulary), list(map(vocabulary.key, _words(term, vocabulary)))
    keys = list(map(vocabulary.key, words))
    for start in (at for at, found in enumerate(keys) if own and found == own[0]):
        if keys[start : start + len(own)] == own:
            return within_sentence(words[:start][-WINDOW:], words[start + len(own) :][:WINDOW], kind_of(pos))
    return None


def topic_only(sentence: str, pos: str | None, vocabulary: Vocabulary) -> Context:
    """For a context that does not hold the term: its words tell the topic, and fill no slot."""
    words = _words(sentence, vocabulary)[: 2 * WINDOW - 4]
    half = len(words) // 2
    return Context([*words[:half], "", ""], ["", "", *words[half:]], kind_of(pos))


def within_sentence(before: list[str], after: list[str], kind: Kind | None) -> Context:
    start = max([len(before) - before[::-1].index(end) for end in SENTENCE_ENDS if end in before], default=0)
    stop = min([after.index(end) + 1 for end in SENTENCE_ENDS if end in after], default=len(after))
    has_words = any(word[:1].isalnum() for word in (*before[start:], *after[:stop]))
    return Context(before[start:], after[:stop], kind) if has_words else Context(kind=kind)


def _words(text: str, vocabulary: Vocabulary) -> list[str]:
    if not isinstance(text, str):
        raise TypeError(f"A context must be a str, not {type(text).__name__}.")
    if len(text) > MAX_TEXT_CHARS:
        raise RelsimError(f"A context has {len(text):,} characters. Give the term's sentence.")
    return vocabulary.language.tokens(text)

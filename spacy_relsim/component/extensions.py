"""The methods that the pipe gives to Token, Span and Doc."""

from collections.abc import Iterable
from typing import Any

from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token

from ..model.explanation import Explanation
from ..scoring.model import warn_unread
from ..scoring.senses import Mention
from .inflection import fitted
from .registry import DocScorer, scorer_of
from .token_context import bounds, mention_of

Text = Token | Span | Doc
Other = Text | Lexeme | str


def relsim(term: Text, other: Other) -> float:
    """Returns the score of the two, each in its own sentence."""
    scorer = scorer_of(term.doc)
    if scorer.sourced:
        return scorer.sourced.score(term.text, _text_of(other))
    first, second = _mention(scorer, term), _mention(scorer, other)
    if not (score := scorer.model.score_mentions(first, second)):
        warn_unread([first.term, second.term])
    return score


def relsim_similar(
    term: Text, n: int = 10, *, inflect: bool = False, among: Iterable[str] | None = None
) -> list[tuple[str, float]]:
    """Returns the best substitutes and their scores. `inflect` fits them to the term's form and case."""
    scorer = scorer_of(term.doc)
    best = scorer.model.similar_to(mention := _mention(scorer, term), n, among)
    if not inflect:
        return best
    names = fitted(scorer.model, term.doc[slice(*bounds(term))], mention, [name for name, _ in best])
    forms: dict[str, float] = {}
    for name, (_, score) in zip(names, best, strict=True):
        forms.setdefault(name, score)
    forms.pop(term.text, None)  # "good" for "better" comes back as "better"
    return list(forms.items())


def relsim_explain(term: Text, other: Other) -> Explanation:
    """Returns the score of the two with its relation and evidence."""
    scorer, texts = scorer_of(term.doc), (term.text, _text_of(other))
    if scorer.sourced:
        return scorer.sourced.explain(*texts)
    return scorer.model.explain_mentions(texts, _mention(scorer, term), _mention(scorer, other))


def set_extensions() -> None:
    for method in (relsim, relsim_similar, relsim_explain):
        for kind in (Token, Span, Doc):
            kind.set_extension(method.__name__, method=method, force=True)


def _mention(scorer: DocScorer, term: Any) -> Mention:
    """Read when it is first asked for, and kept for as long as its Doc lives."""
    if not scorer.use_context or not isinstance(term, (Token, Span)):
        return Mention(scorer.model.resolver.resolve(_text_of(term)))
    doc = term.doc
    # Tags or tokens may have changed since.
    key = (term.i, term.pos, len(doc)) if isinstance(term, Token) else (term.start_char, term.end_char)
    if (known := scorer.mentions.get(doc)) is None:
        known = scorer.mentions[doc] = {}
    if (mention := known.get(key)) is None:
        start, end = bounds(term)
        is_empty = start == end
        mention = known[key] = _mention(scorer, "") if is_empty else mention_of(scorer.model, doc, start, end)
    return mention


def _text_of(term: Any) -> str:
    try:
        return term if isinstance(term, str) else term.text
    except AttributeError:
        raise TypeError(
            f"relsim compares with a Token, Span, Lexeme or str, not {type(term).__name__}."
        ) from None


set_extensions()

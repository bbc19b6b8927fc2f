"""Fits the weights of a context to the substitutes that people gave for words in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from scipy.optimize import minimize
from scipy.special import logit, softmax
from spacy.language import Language
from spacy.tokens import Token

from ..component.token_context import context_of
from ..corpus.tokens import blank_pipeline
from ..errors import RelsimError, ResumableError
from ..lang import get_language
from ..model.context_tables import ContextWeights
from ..readers.jsonl import read_records
from ..scoring.model import StoredModel
from ..scoring.sense_reader import Context
from ..scoring.senses import IN_QUERY, SenseScorer
from ..scoring.term import Term

_LINEAR = (*IN_QUERY, "shared", "same_stem")
_SUGGESTIONS = 16
_MIN_EXAMPLES = 100


class Example(NamedTuple):
    term: Term
    context: Context
    candidates: list[Term]
    log_odds: np.ndarray  # of their own scores
    votes: np.ndarray


class Substitution(NamedTuple):
    text: str
    start: int  # of the target
    gold: dict[str, int]  # people's substitutes, with their votes
    candidates: list[str]  # those given for the lemma in any sentence


def read_substitutions(path: Path) -> list[Substitution]:
    items = []
    for record in read_records(path):
        text, start, gold, candidates = map(record.fields.get, Substitution._fields)
        candidates = candidates or []
        if not (
            (isinstance(text, str) and isinstance(start, int) and 0 <= start < len(text))
            and (isinstance(gold, dict) and all(isinstance(votes, int) for votes in gold.values()))
            and (isinstance(candidates, list) and all(isinstance(one, str) for one in candidates))
        ):
            raise record.error('write it like {"text": "A red sofa", "start": 6, "gold": {"couch": 2}}.')
        items.append(Substitution(text, start, gold, candidates or list(gold)))
    if not items:
        raise RelsimError(f"{path} has no rows. Add some, or take `substitutes` out of the recipe.")
    return items


def tagger_of(lang: str) -> Language:
    """A blank pipeline if the language names none."""
    name = get_language(lang).tagger
    try:
        return spacy.load(name) if name else blank_pipeline(lang)
    except OSError:
        raise RelsimError(f"Substitutes need a tagger. Run `python -m spacy download {name}`.") from None


def targets(nlp: Language, items: Sequence[Substitution]) -> Iterator[Token]:
    texts = list(dict.fromkeys(item.text for item in items))
    docs = dict(zip(texts, nlp.pipe(texts), strict=True))
    for item in items:
        yield next(
            (token for token in docs[item.text] if token.idx + len(token) > item.start), docs[item.text][-1]
        )


def with_fitted_weights(model: StoredModel, items: Sequence[Substitution], tagger: Language) -> StoredModel:
    """By a softmax over each item's candidates."""
    assert model.mentions.senses
    if len(examples := _examples(model, items, tagger)) < _MIN_EXAMPLES:
        raise ResumableError(
            f"Only {len(examples)} of the substitutes are for words with several senses, and "
            f"{_MIN_EXAMPLES} is the least. Add some, or take `substitutes` out of the recipe."
        )
    best = _fitted(model.mentions.senses, examples)
    weights = {name: round(float(value), 4) for name, value in best._asdict().items()}
    return StoredModel(replace(model.parts, metadata=replace(model.metadata, context=weights)).to_contents())


def _examples(model: StoredModel, items: Sequence[Substitution], tagger: Language) -> list[Example]:
    """Two of three are read with a tagger, and the rest without."""
    examples, resolve = [], model.resolver.resolve
    for number, (item, token) in enumerate(zip(items, targets(tagger, items), strict=True)):
        context, is_tagged = context_of(token.doc, token.i, token.i + 1), number % 3 > 0
        context = context if is_tagged else context._replace(kind=None)
        if (mention := model.mentions.in_context(token.text, context, token.lemma_ * is_tagged)).gain:
            suggested = [term for term, _ in model.mentions.similar(mention, _SUGGESTIONS)]
            terms = {term.key: term for term in (*suggested, *map(resolve, item.candidates)) if term.is_known}
            terms.pop(mention.term.key, None)
            gold = {resolve(text).key: votes for text, votes in item.gold.items()}
            if (votes := np.array([gold.get(key, 0) for key in terms])).any():
                scores = np.array([model.pair_scorer.score(mention.term, term) for term in terms.values()])
                examples.append(
                    Example(mention.term, context, [*terms.values()], logit(scores.clip(0.01, 0.99)), votes)
                )
    return examples


def _fitted(senses: SenseScorer, examples: Sequence[Example]) -> ContextWeights:
    weights = senses.reader.weights
    width = max(len(example.votes) for example in examples)
    features = np.zeros((len(examples), width, 1 + len(_LINEAR)), np.float32)
    votes, padding = np.zeros(features.shape[:2], np.float32), np.full(features.shape[:2], -1e4, np.float32)
    own = np.zeros_like(votes)
    for row, example in enumerate(examples):
        size = len(example.votes)
        features[row, :size] = senses.features(example.term, example.context, example.candidates)
        own[row, :size] = example.log_odds
        votes[row, :size], padding[row, :size] = example.votes / example.votes.sum(), 0

    fixed, features = features[:, :, 0] + padding, np.ascontiguousarray(features[:, :, 1:])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(features @ values.astype(np.float32) + fixed, axis=1)
        slope = (shares - votes).ravel() @ features.reshape(-1, len(values))
        return -(votes * np.log(shares + 1e-9)).sum(dtype=float) / len(votes), slope.astype(float) / len(
            votes
        )

    best = minimize(loss, [getattr(weights, name) for name in _LINEAR], jac=True, options={"gtol": 5e-4})
    # On the whole, a context should neither raise nor lower the close substitutes that people gave.
    is_close = (votes > 0) & (own > logit(0.6))
    bias = float((own - fixed - features @ best.x)[is_close].sum() / max(1, is_close.sum()))
    return weights._replace(**dict(zip(_LINEAR, best.x, strict=True)), bias=bias)

"""Fits the weights of a context to the substitutes that people gave for words in sentences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import spacy
from scipy.optimize import minimize
from scipy.special import logit, softmax

from benchmarks import datasets
from spacy_relsim.component.token_context import context_of
from spacy_relsim.model.context_tables import ContextWeights
from spacy_relsim.scoring.model import StoredModel
from spacy_relsim.scoring.sense_reader import Context
from spacy_relsim.scoring.senses import IN_QUERY, SenseScorer
from spacy_relsim.scoring.term import Term

_LINEAR = (*IN_QUERY, "shared", "same_stem")
_SUGGESTIONS = 16


class Example(NamedTuple):
    term: Term
    context: Context
    candidates: list[Term]
    log_odds: np.ndarray  # of their own scores
    votes: np.ndarray


def with_fitted_weights(model: StoredModel, items: Sequence[datasets.Substitution]) -> StoredModel:
    """By a softmax over each item's candidates."""
    assert model.mentions.senses
    best = _fitted(model.mentions.senses, _examples(model, items))
    weights = {name: round(float(value), 4) for name, value in best._asdict().items()}
    return StoredModel(replace(model.parts, metadata=replace(model.metadata, context=weights)).to_contents())


def _examples(model: StoredModel, items: Sequence[datasets.Substitution]) -> list[Example]:
    """Two of three are read with a tagger, and the rest without."""
    examples, resolve = [], model.resolver.resolve
    for number, (item, token) in enumerate(
        zip(items, datasets.targets(spacy.load("en_core_web_sm"), items), strict=True)
    ):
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
    bias = float(np.mean((own - fixed - features @ best.x)[is_close]))
    return weights._replace(**dict(zip(_LINEAR, best.x, strict=True)), bias=bias)

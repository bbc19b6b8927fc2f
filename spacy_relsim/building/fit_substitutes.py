"""Fits the ranker of substitutes to those that people gave for words in sentences."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from spacy.language import Language
from spacy.tokens import Token

from ..component.token_context import context_of
from ..corpus.tokens import blank_pipeline
from ..errors import RelsimError, ResumableError
from ..lang import get_language
from ..readers.jsonl import read_records
from ..scoring.model import StoredModel
from ..work.merging import concatenated

_MIN_EXAMPLES = 100
# Tuned on held-out items of CoInCo's development part.
_NETWORKS, _HIDDEN, _EPOCHS, _PENALTY, _VOTE_POWER = 3, 16, 15, 0.05, 2
_OF_UNPOOLED = 0.2  # the weight of a candidate that nobody gave for the word in any sentence
_KNOTS, _MARGIN = 41, 5
_ACCEPTED_AT_THRESHOLD, _LEAST_SCORE = 0.75, 0.45  # the chance, and the score without a context


class Substitution(NamedTuple):
    text: str
    start: int  # of the target
    gold: dict[str, int]  # people's substitutes, with their votes
    candidates: list[str]  # those given for the lemma in any sentence
    rejected: list[str] | None  # if the candidates were judged one by one, and not thought of


def read_substitutions(path: Path) -> list[Substitution]:
    items = []
    for record in read_records(path):
        text, start, gold, candidates, rejected = map(record.fields.get, Substitution._fields)
        candidates = rejected or candidates or []
        if not (
            (isinstance(text, str) and isinstance(start, int) and 0 <= start < len(text))
            and (isinstance(gold, dict) and all(isinstance(votes, int) for votes in gold.values()))
            and (isinstance(candidates, list) and all(isinstance(one, str) for one in candidates))
        ):
            raise record.error('write it like {"text": "A red sofa", "start": 6, "gold": {"couch": 2}}.')
        items.append(Substitution(text, start, gold, [*candidates, *gold], rejected))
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


def fit_substitutes(model: StoredModel, items: Sequence[Substitution], tagger: Language) -> dict[str, Any]:
    """The weights of a `SubstituteRanker`."""
    if len(examples := list(_examples(model, items, tagger))) < _MIN_EXAMPLES:
        raise ResumableError(
            f"Only {len(examples)} of the substitutes are for words with several senses, and "
            f"{_MIN_EXAMPLES} is the least. Add some, or take `substitutes` out of the recipe."
        )
    rows, votes, is_pooled, is_judged, own = concatenated(examples)
    scaler = StandardScaler().fit(rows)
    weights = np.where(votes > 0, votes**_VOTE_POWER, np.where(is_pooled, 1, _OF_UNPOOLED)) * (
        ~is_judged | is_judged.all()
    )
    firsts, biases, seconds = [], [], []
    for seed in range(_NETWORKS):  # side by side they are one network, which is steadier than each
        network = MLPClassifier(
            (_HIDDEN,),
            alpha=_PENALTY,
            batch_size=min(512, len(rows)),
            learning_rate_init=0.003,
            max_iter=_EPOCHS,
            random_state=seed,
        )
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            network.fit(scaler.transform(rows), votes > 0, sample_weight=weights)
        firsts.append(network.coefs_[0] / scaler.scale_[:, None])
        biases.append(network.intercepts_[0] - scaler.mean_ @ firsts[-1])
        seconds.append(network.coefs_[1][:, 0] / _NETWORKS)
    first, bias, second = np.hstack(firsts), np.concatenate(biases), np.concatenate(seconds)
    ranks, knots = np.maximum(rows @ first + bias, 0) @ second, np.linspace(0, 1, _KNOTS)
    is_judged = is_judged if is_judged.any() else own >= _LEAST_SCORE
    with_rank = np.column_stack([scaler.transform(rows), ranks])[is_judged]
    judge = LogisticRegression(C=0.1, max_iter=1000).fit(with_rank, votes[is_judged] > 0)
    # In units of the rank, which then needs no weight.
    accepting, unit = judge.coef_[0, :-1] / scaler.scale_, max(judge.coef_[0, -1], 0.01)
    fitted = {
        **{"first": first, "biases": bias, "second": second, "accepting": accepting / unit},
        "cut": (logit(_ACCEPTED_AT_THRESHOLD) - judge.intercept_[0] + scaler.mean_ @ accepting) / unit,
        "least": _LEAST_SCORE,
        # On the whole, a context neither raises nor lowers scores.
        "ranks": [ranks.min() - _MARGIN, *(np.quantile(ranks, knots) + knots / 100), ranks.max() + _MARGIN],
        "scores": [0.01, *(np.quantile(own, knots).clip(0.02, 0.98) + knots / 100), 1],
    }
    return {name: np.asarray(values, float).round(4).tolist() for name, values in fitted.items()}


def _examples(
    model: StoredModel, items: Sequence[Substitution], tagger: Language
) -> Iterator[tuple[np.ndarray, ...]]:
    """The candidates' features, votes, origins and own scores. One item in three is read without tags."""
    resolve, mentions = model.resolver.resolve, model.mentions
    for number, (item, token) in enumerate(zip(items, targets(tagger, items), strict=True)):
        context, is_tagged = context_of(token.doc, token.i, token.i + 1), number % 3 > 0
        context = context if is_tagged else context._replace(kind=None)
        if (mention := mentions.in_context(token.text, context, token.lemma_ * is_tagged)).sentence:
            pooled = {term.key: term for term in map(resolve, item.candidates)}
            is_judged = item.rejected is not None
            found = (*([] if is_judged else mentions.candidates(mention)), *pooled.values())
            terms = {term.key: term for term in found if term.is_known and term.key != mention.term.key}
            gold = {resolve(text).key: votes for text, votes in item.gold.items()}
            if (votes := np.array([gold.get(key, 0) for key in terms])).any() or (is_judged and terms):
                scores = [model.pair_scorer.score(mention.term, term) for term in terms.values()]
                rows = [
                    mentions.ranker.features(mention, *one)
                    for one in zip(terms.values(), scores, strict=True)
                ]
                yield (
                    np.array(rows),
                    votes,
                    np.array([key in pooled for key in terms]),
                    np.full(len(votes), is_judged),
                    np.array(scores),
                )

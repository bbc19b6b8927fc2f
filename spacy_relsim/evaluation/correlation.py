"""How well scores agree with people's ratings."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..errors import RelsimError, UnknownTermWarning
from ..measures.scorer import Scorer, measure_of
from ..readers.pairs import RatedPair
from ..scoring.model import StoredModel

MIN_PAIRS = 4
_Z_95 = 1.959964


@dataclass(frozen=True)
class Correlation:
    """A correlation coefficient with its 95% confidence interval."""

    value: float
    low: float  # the 95% confidence interval
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


@dataclass(frozen=True)
class Evaluation:
    """How well the scores of some rated pairs agree with their ratings."""

    pairs: int
    coverage: float  # the share of pairs that the model knows, or that a measure has evidence for
    pearson: Correlation | None  # None where every pair got the same score
    spearman: Correlation | None


def evaluate(model: StoredModel, pairs: Sequence[RatedPair], scorer: Scorer | None = None) -> Evaluation:
    """Returns how the scores of `scorer`, or else of `model`, correlate with the ratings of `pairs`.

    Pairs with an unknown term count, with the score that a user would get.
    """
    ratings = np.array([pair.rating for pair in pairs])
    if len(pairs) < MIN_PAIRS:
        raise RelsimError(f"A correlation takes {MIN_PAIRS} pairs or more. Add pairs.")
    if np.ptp(ratings) == 0:
        raise RelsimError("A correlation takes pairs whose ratings differ. Check the score column.")
    with warnings.catch_warnings(category=UnknownTermWarning, action="ignore"):
        scores = (scorer or model).score_many(pair[:2] for pair in pairs)
    # An infinite distance ranks last, and for Pearson counts as the largest finite one.
    is_finite = np.isfinite(scores)
    bounded = np.where(is_finite, scores, scores[is_finite].max(initial=0))
    if scorer is not None and measure_of(scorer):
        coverage = float(np.mean(is_finite & (scores != 0)))
    else:
        coverage = sum(pair.first in model and pair.second in model for pair in pairs) / len(pairs)
    return Evaluation(len(pairs), coverage, pearson(bounded, ratings), spearman(scores, ratings))


def pearson(scores: np.ndarray, ratings: np.ndarray) -> Correlation | None:
    """Returns Pearson's r, or None if all scores are equal."""
    return _correlation(scores, ratings, is_ranked=False)


def spearman(scores: np.ndarray, ratings: np.ndarray) -> Correlation | None:
    """Returns Spearman's ρ, or None if all scores are equal."""
    return _correlation(rankdata(scores), rankdata(ratings), is_ranked=True)


def _correlation(first: np.ndarray, second: np.ndarray, *, is_ranked: bool) -> Correlation | None:
    """The interval is by Fisher's z, whose variance is larger for ranks (Bonett and Wright 2000)."""
    if np.ptp(first) == 0:
        return None
    value = float(np.corrcoef(first, second)[0, 1])
    margin = _Z_95 * np.sqrt((1 + is_ranked * value**2 / 2) / (len(first) - 3))
    z = np.arctanh(np.clip(value, -1 + 1e-12, 1 - 1e-12))
    return Correlation(value, float(np.tanh(z - margin)), float(np.tanh(z + margin)))

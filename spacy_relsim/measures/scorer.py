"""What commands and evaluations score with: a model alone, or one with a source."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ..scoring.model import StoredModel

if TYPE_CHECKING:
    from .catalogue import Measure


class SourcedScorer(Protocol):
    """A model with a source, as `Model.with_source` returns it."""

    measure: "Measure | None"

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray: ...


Scorer = StoredModel | SourcedScorer


def measure_of(scorer: Scorer) -> "Measure | None":
    """Returns the measure that `scorer` uses, or None if its scores are the model's, from 0 to 1."""
    return None if isinstance(scorer, StoredModel) else scorer.measure

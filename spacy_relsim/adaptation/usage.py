"""How a corpus uses each of its terms, in the base model's terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..corpus.index import Index
from ..editing.draft import Draft
from ..embeddings.ppmi import corpus_vectors
from ..embeddings.space import unit
from ..model.vocabulary import Vocabulary
from ..scoring.term import Term
from ..work import Work
from .project_vectors import predicted_vectors

# Not tuned. The occurrences of a term, and the words of a corpus, at which their evidence counts half.
_HALF_WEIGHT_COUNT, _HALF_WEIGHT_TOKENS = 20, 4_000


@dataclass(frozen=True)
class Usage:
    """Every array and list has a row for each term of the corpus, commonest first."""

    index: Index
    vocabulary: Vocabulary
    spaces: Mapping[str, np.ndarray]  # the corpus's own vectors
    terms: np.ndarray  # the ids in the draft
    readings: list[Term]  # by the base

    @classmethod
    def of(
        cls, draft: Draft, index: Index, own: Vocabulary, terms: np.ndarray, seed: int, work: Work
    ) -> "Usage":
        return cls(
            index, own, corpus_vectors(index, seed, work), terms, list(map(draft.in_base, terms.tolist()))
        )

    @cached_property
    def is_known(self) -> np.ndarray:
        return np.array([term.is_known for term in self.readings])

    @cached_property
    def is_content(self) -> np.ndarray:
        return np.array([key not in self.vocabulary.stop_words for key in self.vocabulary.keys])

    @cached_property
    def weights(self) -> np.ndarray:
        """How far the corpus may overrule the base on each term, from 0 to 1."""
        counts, size = self.index.counts, self.index.token_count
        return counts / (counts + _HALF_WEIGHT_COUNT) * size / (size + _HALF_WEIGHT_TOKENS)

    def as_used(self, rows: np.ndarray) -> np.ndarray:
        """Takes a base's row for each term. Returns those that the terms' contexts predict, at length 1."""
        return unit(predicted_vectors(self.spaces, self.index.counts, rows, self.is_known))

"""Places a corpus's new terms in the base model's vector space."""

from collections.abc import Mapping

import numpy as np

from ..embeddings.ridge import ridge

_RIDGE = 10.0
_HALF_TRUSTED_COUNT = 10  # occurrences at which a corpus vector is half signal
_SHARE_OF_WORDS = 0.6
_MAX_LENGTH = 0.85  # under 1, so that a guessed vector is never as near to anything as a known one can be


def predicted_vectors(
    own: Mapping[str, np.ndarray], counts: np.ndarray, known: np.ndarray, is_known: np.ndarray
) -> np.ndarray:
    """Ridge regression from the corpus's vectors to the base's, fitted on the terms that both have."""
    trust = (counts / (counts + _HALF_TRUSTED_COUNT)).astype(np.float32)[:, None]
    features = np.hstack([*own.values(), np.ones_like(trust)]) * trust
    return features @ ridge(features[is_known], known[is_known], _RIDGE)


def combined(predicted: np.ndarray, from_words: np.ndarray) -> np.ndarray:
    vectors = 1.5 * predicted + _SHARE_OF_WORDS * from_words
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True) / _MAX_LENGTH, 1)

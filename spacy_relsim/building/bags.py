"""Texts as weighted bags of the vocabulary's terms."""

import re
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from ..model.vocabulary import Vocabulary

_WORD = re.compile(r"[^\W\d_]{2,}")
_HALF_WEIGHT_SHARE = 2e-4  # of the corpus
_MAX_WORDS = 40


def bags(texts: Iterable[str], vocabulary: Vocabulary, decay: float = 0.08) -> sparse.csr_array:
    """A row for each text. Common terms count less, and by `decay` so do later ones."""
    find, fold, stop_words = vocabulary.id_of_key, vocabulary.inflections.get, vocabulary.stop_words
    columns: list[int] = []
    starts = [0]
    for text in texts:
        words = [fold(word, word) for word in _WORD.findall(text.casefold())[:_MAX_WORDS]]
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word not in stop_words:
                columns += [term for term in (find(word), find(f"{word} {following}")) if term is not None]
        starts.append(len(columns))
    half = _HALF_WEIGHT_SHARE * vocabulary.counts.sum()
    places = np.arange(len(columns)) - np.repeat(starts[:-1], np.diff(starts))
    weights = half / (half + vocabulary.counts[columns]) / (1 + decay * places)
    return sparse.csr_array(
        (weights.astype(np.float32), columns, starts), shape=(len(starts) - 1, len(vocabulary))
    )

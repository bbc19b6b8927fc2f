"""What a model knows of the topics of the user's documents, from which it finds a query's related words."""

import html
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..lang.normalise import clean
from ..lang.words import words_of
from .vocabulary import Vocabulary

_MAX_WORD_CHARS = 40
READ_CHARS = 4000  # of each document
ENCODED_TOKENS = 192  # of each document or query
ENCODER_PROBE = "A short text whose vector tells one encoder from another."
_TAG = re.compile(r"</?[A-Za-z][^<>]{0,500}>")


def prose_words(text: str, vocabulary: Vocabulary) -> list[str]:
    """In lower case, without HTML, possessives and data."""
    words = words_of(clean(_TAG.sub(" ", html.unescape(text))))
    return [
        word.removesuffix(vocabulary.language.possessive) for word in words if len(word) <= _MAX_WORD_CHARS
    ]


def content_keys(words: list[str], vocabulary: Vocabulary) -> list[str]:
    """The base forms of those that are no stop words."""
    return [vocabulary.inflections.get(word, word) for word in words if word not in vocabulary.stop_words]


def usual_forms(uses: Counter[str], vocabulary: Vocabulary) -> dict[str, str]:
    """The commonest of these words for each content key."""
    words = [word for word, _ in reversed(uses.most_common()) if word not in vocabulary.stop_words]
    return dict(zip(content_keys(words, vocabulary), words, strict=True))


@dataclass(frozen=True)
class RelatedTables:
    """What was distilled from an encoder. It holds words, and nothing of which document had them."""

    keys: np.ndarray  # packed: the documents' terms, and then other words that a query may hold
    forms: np.ndarray  # packed: how the documents mostly write each term
    idfs: np.ndarray  # of the terms
    term_vectors: np.ndarray  # a document's, weighted by BM25, add up to its vector
    query_vectors: np.ndarray  # of each key; a query's add up to its vector
    encoder_axes: np.ndarray  # which take the encoder's vectors into the space of the others
    encoder_mean: np.ndarray  # of short texts, in that space
    encoder_probe: np.ndarray  # its vector of ENCODER_PROBE

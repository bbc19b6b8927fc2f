"""What a model knows of the topics of the user's documents, from which it finds a query's related words."""

import html
import re
from dataclasses import dataclass

import numpy as np

from .normalise import clean
from .vocabulary import Vocabulary

_MAX_WORD_CHARS = 40
ENCODED_TOKENS = 192  # of each document or query
ENCODER_PROBE = "A short text whose vector tells one encoder from another."
_WORD = re.compile(r"\w+(?:['.]\w+)*")
_TAG = re.compile(r"</?[A-Za-z][^<>]{0,500}>")


def words_of(text: str) -> list[str]:
    """In lower case. HTML tags and entities are no words."""
    words = _WORD.findall(clean(_TAG.sub(" ", html.unescape(text))).lower())
    return [word.removesuffix("'s") for word in words if len(word) <= _MAX_WORD_CHARS]


def content_keys(words: list[str], vocabulary: Vocabulary) -> list[str]:
    """The base forms of those that are no stop words."""
    return [vocabulary.inflections.get(word, word) for word in words if word not in vocabulary.stop_words]


@dataclass(frozen=True)
class RelatedTables:
    """Without an encoder, the vectors have no columns."""

    keys: np.ndarray  # packed: the documents' terms, and then other words that a query may hold
    forms: np.ndarray  # packed: how the documents mostly write each term
    document_starts: np.ndarray  # a sparse matrix of the sampled documents by their terms
    document_terms: np.ndarray
    document_weights: np.ndarray  # BM25 without IDF, in 255ths
    coverage: np.ndarray  # one number: the sample's share of the corpus
    document_vectors: np.ndarray  # in 127ths
    term_vectors: np.ndarray  # a document's add up to its vector
    query_vectors: np.ndarray  # of each key; a query's add up to its vector
    encoder_axes: np.ndarray  # which take the encoder's vectors into the space of the others
    encoder_mean: np.ndarray  # of short texts, in that space
    encoder_probe: np.ndarray  # its vector of ENCODER_PROBE

"""Fits vectors for character n-grams to the terms' own vectors, so that an unknown word can be placed."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..embeddings.ridge import sparse_ridge
from ..embeddings.space import unit
from ..model.packed_vectors import PackedVectors
from ..model.subwords import MIN_TYPO_LETTERS, Subwords, deletion_hashes, ngram_hashes
from ..model.vocabulary import Vocabulary

# Tuned on the cosine of held-out words with their own vectors.
_MAX_BUCKETS, _BUCKETS_PER_WORD = 65_521, 16
_RIDGE, _STEPS = 1.0, 8
# Not tuned.
_TERMS_THAT_TYPOS_MEAN = 40_000
_MIN_WORDS_OF_A_FAMILIAR_NGRAM = 2
_SEEN_BITS_PER_BUCKET = 32


def fit_subwords(words: Sequence[str], vectors: np.ndarray, vocabulary: Vocabulary) -> Subwords:
    """`words` are keys, each with a row of `vectors`. Typos are of the vocabulary's common words."""
    rows = [row for row, word in enumerate(words) if word.isalpha()]
    hashed = [ngram_hashes(words[row].casefold()) for row in rows]
    buckets = min(_MAX_BUCKETS, _BUCKETS_PER_WORD * len(rows) + 1)
    weights = ngram_vectors(ngram_matrix([own for own, _ in hashed], buckets), unit(vectors[rows]))
    judged = np.array([one for own, count in hashed for one in own[:count]], np.int64)
    bits = buckets * _SEEN_BITS_PER_BUCKET
    is_seen = np.bincount(judged % bits, minlength=bits) >= _MIN_WORDS_OF_A_FAMILIAR_NGRAM
    typos = sorted(
        (one, term)
        for term, key in enumerate(vocabulary.keys[:_TERMS_THAT_TYPOS_MEAN])
        if len(key) >= MIN_TYPO_LETTERS - 1 and key.isalpha() and key.islower()
        for one in set(deletion_hashes(key))
    )
    hashes, terms = np.array(typos, np.uint32).reshape(-1, 2).T
    return Subwords(
        *PackedVectors.of(unit(weights)),
        lengths=np.linalg.norm(weights, axis=1).astype(np.float32),
        seen=np.packbits(is_seen, bitorder="little"),
        typo_hashes=hashes.copy(),
        typo_terms=terms.astype(np.uint16),
    )


def ngram_vectors(ngrams: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """Those that add up to each word's vector."""
    return sparse_ridge(ngrams, vectors, _RIDGE, _STEPS)


def ngram_matrix(hashes: Sequence[list[int]], buckets: int) -> sparse.csr_array:
    """A row of unit length for each word."""
    sizes = np.array(list(map(len, hashes)), np.int64)
    columns = np.array([one for own in hashes for one in own], np.int64) % buckets
    values = np.repeat(sizes.clip(1) ** -0.5, sizes).astype(np.float32)
    return sparse.csr_array((values, columns, np.append(0, np.cumsum(sizes))), shape=(len(hashes), buckets))

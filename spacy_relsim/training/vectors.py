"""Term vectors: from the corpus by PPMI and SVD, and from a pretrained source."""

from collections.abc import Iterable

import numpy as np
from numba import njit
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..corpus.index import Index
from ..corpus.snippets import term_end
from ..errors import RelsimError
from ..normalise import split_words
from ..vocabulary import Vocabulary
from ..work import Work, blocks

_TOPIC_WINDOW = 10  # tokens on each side
_TOPIC_CONTEXTS = 30_000
_SLOT_WINDOW = 2
_SLOT_CONTEXTS = 10_000
_DIMENSIONS = {"topic": 256, "slot": 192}
_TERMS_THAT_SHAPE_THE_SPACE = 40_000
_SHARE_OF_WORDS = 0.6
_CONTEXT_SMOOTHING = 0.75


def corpus_vectors(index: Index, seed: int, work: Work) -> dict[str, np.ndarray]:
    """ "topic" tells what a term is about, from the terms around it. "slot" tells what could take its
    place, from the exact words before and after it."""

    def count(terms: range) -> tuple[sparse.csr_array, ...]:
        keys = _contexts(
            index.tokens,
            index.terms,
            index.word_of_token,
            index.is_function,
            index.positions[index.starts[terms.start] : index.starts[terms.stop]],
        )
        widths = _TOPIC_CONTEXTS, 2 * _SLOT_WINDOW * _SLOT_CONTEXTS
        return tuple(_to_matrix(part, terms, width) for part, width in zip(keys, widths, strict=True))

    parts = zip(*work.map("Counting contexts", count, blocks(index.counts, 500_000)), strict=True)
    counts = dict(zip(_DIMENSIONS, (sparse.vstack(part, format="csr") for part in parts), strict=True))

    def reduce(kind: str) -> np.ndarray:
        return _reduce(positive_pmi(counts.pop(kind)), _DIMENSIONS[kind], seed)

    return dict(zip(_DIMENSIONS, work.map("Building vectors", reduce, list(_DIMENSIONS)), strict=True))


def positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    """max(0, log P(c | t) / P(c)), with P(c) flattened so that rare contexts do not rule. In place."""
    context_shares = counts.sum(axis=0, dtype=np.float64) ** _CONTEXT_SMOOTHING
    context_shares /= max(context_shares.sum(), 1)
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    counts.data /= context_shares.astype(np.float32)[counts.indices]
    np.log(np.maximum(counts.data, 1), out=counts.data)
    counts.eliminate_zeros()
    return counts


def unit(vectors: np.ndarray) -> np.ndarray:
    return normalize(vectors.astype(np.float32, copy=False))


def _reduce(ppmi: sparse.csr_array, dimensions: int, seed: int) -> np.ndarray:
    ppmi = normalize(ppmi, copy=False)
    common = ppmi[:_TERMS_THAT_SHAPE_THE_SPACE]
    dimensions = max(2, min(dimensions, common.shape[0] // 4))
    _, strengths, axes = randomized_svd(common, dimensions, n_iter=3, random_state=seed)
    vectors = unit(ppmi @ (axes.T / np.sqrt(strengths + 1e-3)))
    return _centred(vectors)


def _centred(vectors: np.ndarray) -> np.ndarray:
    is_known = vectors.any(axis=1)
    vectors[is_known] -= vectors[:_TERMS_THAT_SHAPE_THE_SPACE].mean(axis=0)
    return unit(vectors)


def _to_matrix(keys: np.ndarray, terms: range, width: int) -> sparse.csr_array:
    keys, counts = np.unique(keys, return_counts=True)
    starts = np.searchsorted(keys >> 32, np.arange(terms.start, terms.stop + 1)).astype(np.int32)
    return sparse.csr_array(
        (counts.astype(np.float32), keys.astype(np.int32), starts), shape=(len(terms), width)
    )


@njit(cache=True, nogil=True)
def _contexts(
    tokens: np.ndarray,
    terms: np.ndarray,
    word_of_token: np.ndarray,
    is_function: np.ndarray,
    positions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A key of term and context for each topic context, and each slot context, of the given positions."""
    topics = np.empty(len(positions) * 2 * _TOPIC_WINDOW, np.int64)
    slots = np.empty(len(positions) * 2 * _SLOT_WINDOW, np.int64)
    topic_count = slot_count = 0
    for position in positions:
        row = np.int64(terms[position]) << 32
        for side, step in enumerate((-1, 1)):
            other = position - 1 if step < 0 else term_end(terms, position)
            for distance in range(_TOPIC_WINDOW):
                word, term = word_of_token[tokens[other]], terms[other]
                if distance < _SLOT_WINDOW and word < _SLOT_CONTEXTS:
                    slots[slot_count] = row | ((side * _SLOT_WINDOW + distance) * _SLOT_CONTEXTS + word)
                    slot_count += 1
                if tokens[other] == 0:
                    break
                if 0 <= term < _TOPIC_CONTEXTS and not is_function[term]:
                    topics[topic_count] = row | term
                    topic_count += 1
                other += step
    return topics[:topic_count], slots[:slot_count]


def pretrained_vectors(
    entries: Iterable[tuple[str, np.ndarray]], vocabulary: Vocabulary, own: dict[str, np.ndarray]
) -> np.ndarray:
    """A term that the source lacks, as most phrases are, is placed from its words and its corpus vectors."""
    found: dict[int, tuple[int, np.ndarray]] = {}
    for word, vector in entries:
        if (term := vocabulary.find(word)) is not None and vector.any():
            name = vocabulary.names[term]
            fit = (word == name) + (word.casefold() == name.casefold())
            if term not in found or fit > found[term][0]:
                found[term] = fit, vector
    if len(found) < 10:
        raise RelsimError(
            f"The vectors cover only {len(found)} terms of the corpus. Check that they are of its language."
        )
    known = np.array(sorted(found))
    vectors = np.zeros((len(vocabulary), len(found[known[0]][1])), np.float32)
    vectors[known] = unit(np.array([found[term][1] for term in known]))
    vectors[known] = _without_common_directions(vectors[known])

    corpus = np.hstack(list(own.values()))
    anchors = known[:_TERMS_THAT_SHAPE_THE_SPACE]
    gram = corpus[anchors].T @ corpus[anchors] + np.eye(corpus.shape[1], dtype=np.float32)
    missing = np.setdiff1d(np.arange(len(vocabulary)), known)
    placed = unit(corpus @ np.linalg.solve(gram, corpus[anchors].T @ vectors[anchors]))
    for term in missing.tolist():
        words = [word for word in map(vocabulary.find, split_words(vocabulary.names[term])) if word in found]
        if words:
            placed[term] += _SHARE_OF_WORDS * vectors[words].mean(axis=0)
    vectors[missing] = placed[missing]
    return unit(vectors)


def _without_common_directions(vectors: np.ndarray) -> np.ndarray:
    """The strongest directions mostly encode frequency and spelling, so even them out."""
    vectors = vectors - vectors[:_TERMS_THAT_SHAPE_THE_SPACE].mean(axis=0)
    common = vectors[:_TERMS_THAT_SHAPE_THE_SPACE]
    variances, axes = np.linalg.eigh(common.T @ common)
    return unit(vectors @ (axes * np.maximum(variances, variances.max() / 100) ** -0.25))

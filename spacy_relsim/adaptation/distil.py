"""Distils a sentence encoder into vectors for the words of a sample of the documents."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from ..embeddings.pretrained import encoded_batches
from ..embeddings.ridge import sparse_ridge
from ..embeddings.space import unit
from ..model import bm25
from ..model.related_tables import ENCODER_PROBE, RelatedTables, content_keys, prose_words, usual_forms
from ..model.storage import pack_strings
from ..model.vocabulary import Vocabulary
from ..scoring.topics import Encoder
from ..work import Work
from .document_sample import ENCODED_CHARS

# Tuned on the development queries that docs/benchmarks.md names.
_TERM_RIDGE = 0.3
_QUERY_RIDGE = 0.5
# Not tuned.
_DIMENSIONS = 192
_MAX_TERMS = 30_000
_COMMON_WORDS = 15_000  # of the language, which a query may hold though no document does
_SPANS_PER_TERM = 2
_MAX_SPANS = 20_000
_SPAN_WORDS = range(2, 7)
_LEADING_WORDS = 60  # of a document, from which spans are cut
_SOLVER_STEPS = 12


def distil(
    texts: Sequence[str], vocabulary: Vocabulary, encoder: Encoder, seed: int, work: Work
) -> RelatedTables | None:
    """None if no two texts share a word."""
    documents = [content_keys(prose_words(text, vocabulary), vocabulary) for text in texts]
    holders = Counter(key for keys in documents for key in dict.fromkeys(keys))
    if not (terms := [key for key, count in holders.most_common(_MAX_TERMS) if count > 1]):
        return None
    weights = _saturated(_count_matrix(documents, {key: row for row, key in enumerate(terms)}))
    del documents
    usual = usual_forms(Counter(word for text in texts for word in prose_words(text, vocabulary)), vocabulary)
    words = {key: usual[key] for key in terms} | {
        key: key for key in _other_words(vocabulary, holders, terms)
    }
    return _distilled(weights, texts, words, vocabulary, encoder, seed, work)


def _count_matrix(documents: Sequence[Sequence[str]], columns: Mapping[str, int]) -> sparse.csr_array:
    rows = [[columns[key] for key in keys if key in columns] for keys in documents]
    starts = np.cumsum([0, *map(len, rows)])
    cells = np.fromiter((column for row in rows for column in row), np.int32, starts[-1])
    matrix = sparse.csr_array((np.ones(len(cells), np.float32), cells, starts), (len(rows), len(columns)))
    matrix.sum_duplicates()
    return matrix


def _saturated(counts: sparse.csr_array) -> sparse.csr_array:
    lengths = counts.sum(axis=1)
    counts.data = bm25.saturated(counts.data, np.repeat(lengths / lengths.mean(), np.diff(counts.indptr)))
    return counts


def _other_words(vocabulary: Vocabulary, holders: Counter[str], terms: list[str]) -> list[str]:
    """Words that a query may hold, but that too few documents do to be offered."""
    common = [key for key in vocabulary.keys if key.isalpha() and key.islower()][:_COMMON_WORDS]
    rare = [key for key in holders if key.isalpha()][:_MAX_TERMS]
    known = vocabulary.stop_words.union(terms)
    return [key for key in dict.fromkeys(common + rare) if key not in known]


def _distilled(
    weights: sparse.csr_array,
    texts: Sequence[str],
    words: Mapping[str, str],
    vocabulary: Vocabulary,
    encoder: Encoder,
    seed: int,
    work: Work,
) -> RelatedTables:
    """`words` has the form of each key, the terms first."""
    term_count = weights.shape[1]
    spans = _spans(texts, vocabulary, min(_SPANS_PER_TERM * term_count, _MAX_SPANS), seed)
    probe = np.asarray(encoder([ENCODER_PROBE]), np.float32)
    work = work.scoped("distil", probe, seed, texts, words)

    def encoded(title: str, own: Sequence[str], encode: Encoder = encoder) -> np.ndarray:
        return unit(np.vstack(encoded_batches(title, encode, own, work.scoped(title.split()[-1]))))

    starts = [text[:ENCODED_CHARS] for text in texts]
    documents = encoded("Encoding documents", starts, getattr(encoder, "documents", encoder))
    documents -= documents.mean(axis=0)
    axes = np.linalg.eigh(documents.T @ documents)[1][:, -_DIMENSIONS:]
    documents = documents @ axes
    alone = encoded("Encoding words", list(words.values())) @ axes
    alone -= alone[:term_count].mean(axis=0)
    in_spans = encoded("Encoding phrases", [" ".join(span) for span in spans]) @ axes
    in_spans -= (query_mean := in_spans.mean(axis=0))

    with work.step("Distilling the encoder"):
        holders = np.bincount(weights.indices, minlength=len(words))
        idfs = bm25.idfs(np.maximum(holders, 2), len(texts))
        rows = _unit_rows(weights * idfs[:term_count])
        term_vectors = _fitted(rows, documents, alone[:term_count], _TERM_RIDGE)
        columns = {key: column for column, key in enumerate(words)}
        rows = _unit_rows(_count_matrix([content_keys(span, vocabulary) for span in spans], columns).sign())
        # Three readings of a query, which err in different ways, count alike.
        readings = (
            _fitted(rows, in_spans, unit(alone) * np.sqrt(idfs)[:, None], _QUERY_RIDGE),
            np.pad(term_vectors, ((0, len(words) - term_count), (0, 0))) * idfs[:, None],
            unit(alone) * idfs[:, None],
        )
        query_vectors = np.sum(
            [own / (np.linalg.norm(rows @ own, axis=1).mean() or 1) for own in readings], 0
        )
    return RelatedTables(
        keys=pack_strings(list(words)),
        forms=pack_strings(list(words.values())[:term_count]),
        idfs=idfs[:term_count],
        term_vectors=term_vectors.astype(np.float16),
        query_vectors=query_vectors.astype(np.float16),
        encoder_mean=query_mean,
        encoder_axes=axes,
        encoder_probe=probe[0],
    )


def _spans(texts: Sequence[str], vocabulary: Vocabulary, count: int, seed: int) -> list[list[str]]:
    """A few words in a row from random documents, which stand in for queries."""
    rng, spans = np.random.default_rng(seed), []
    for row, size in zip(rng.integers(len(texts), size=count), rng.choice(_SPAN_WORDS, count), strict=True):
        words = prose_words(texts[row][:ENCODED_CHARS], vocabulary)[:_LEADING_WORDS]
        start = rng.integers(max(1, len(words) - size + 1))
        spans.append(words[start : start + size])
    return spans


def _unit_rows(matrix: sparse.sparray) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1)).clip(1e-9)
    return sparse.csr_array(matrix / lengths[:, None], dtype=np.float32)


def _fitted(rows: sparse.csr_array, targets: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """The V that minimises |rows V - targets|² + strength |V - c prior|², for the c that fits best."""
    guess = rows @ prior
    scale = np.vdot(guess, targets) / max(np.vdot(guess, guess), 1e-20)
    return scale * prior + sparse_ridge(rows, targets - scale * guess, strength, _SOLVER_STEPS)

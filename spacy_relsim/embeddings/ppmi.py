"""Term vectors from the corpus, by PPMI and SVD."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpus.index import Index
from ..corpus.snippets import term_end
from ..util.compiled import compiled
from ..work import Results, Work, blocks
from ..work.merging import total
from .space import unit
from .svd import add_product, leading_axes

# Tuned on SimVerb and MEN. The smoothing is that of Levy, Goldberg and Dagan 2015.
TERMS_THAT_SHAPE_THE_SPACE = 40_000
_TOPIC_WINDOW = 10  # tokens on each side
_TOPIC_CONTEXTS = 30_000
_SLOT_WINDOW = 2
_SLOT_CONTEXTS = 10_000
_WIDTHS = _TOPIC_CONTEXTS, 2 * _SLOT_WINDOW * _SLOT_CONTEXTS
_WIDEST = max(_WIDTHS)
_DIMENSIONS = {"topic": 256, "slot": 192}
_CONTEXT_SMOOTHING = 0.75
_OCCURRENCES_PER_TASK = 300_000


def corpus_vectors(index: Index, seed: int, work: Work) -> dict[str, np.ndarray]:
    """ "topic" tells what a term is about, from the terms around it. "slot" tells what could take its
    place, from the exact words before and after it."""

    def build(work: Work) -> dict[str, np.ndarray]:
        ranges = blocks(index.costs, _OCCURRENCES_PER_TASK)
        counts = work.map("Counting contexts", partial(count_contexts, index), ranges)
        totals = [total(part[kind].sum(axis=0, dtype=np.float64) for part in counts) for kind in range(2)]

        def weigh(block: int) -> list[sparse.csr_array]:
            return [
                normalize(positive_pmi(*both), copy=False) for both in zip(counts[block], totals, strict=True)
            ]

        weighed = work.map("Weighing contexts", weigh, counts.numbers)
        common = sum(terms.start < TERMS_THAT_SHAPE_THE_SPACE for terms in ranges)
        reduced = work.map("Reducing contexts", partial(_reduce, weighed, common, len(index), seed), range(2))
        return dict(zip(_DIMENSIONS, reduced, strict=True))

    return work.checkpoint("Building vectors", build)


def count_contexts(index: Index, terms: range) -> list[sparse.csr_array]:
    """A row for each term, in a matrix of topic contexts and one of slot contexts."""
    index = index.around(terms, _TOPIC_WINDOW)
    starts = index.starts[terms.start : terms.stop + 1]
    arrays = _contexts(
        index.tokens, index.terms, index.word_of_token, index.is_function, starts, index.positions
    )
    return [
        sparse.csr_array((counts[: ends[-1]], columns[: ends[-1]], ends), shape=(len(terms), width))
        for counts, columns, ends, width in zip(*arrays, _WIDTHS, strict=True)
    ]


def positive_pmi(counts: sparse.csr_array, context_totals: np.ndarray) -> sparse.csr_array:
    """max(0, log P(c | t) / P(c)), with P(c) flattened so that rare contexts do not rule."""
    context_shares = context_totals**_CONTEXT_SMOOTHING
    context_shares /= max(context_shares.sum(), 1)
    ppmi = counts.copy()
    ppmi.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    ppmi.data /= context_shares.astype(np.float32)[counts.indices]
    np.log(np.maximum(ppmi.data, 1), out=ppmi.data)
    ppmi.eliminate_zeros()
    return ppmi


def _reduce(
    weighed: Results[list[sparse.csr_array]], common: int, size: int, seed: int, kind: int
) -> np.ndarray:
    dimensions = max(2, min(list(_DIMENSIONS.values())[kind], min(size, TERMS_THAT_SHAPE_THE_SPACE) // 4))
    shaping = replace(weighed, paths=weighed.paths[:common])
    strengths, axes = leading_axes(lambda: (part[kind] for part in shaping), _WIDTHS[kind], dimensions, seed)
    axes = np.ascontiguousarray(axes / np.sqrt(strengths + 1e-3), np.float32)
    vectors, done = np.zeros((size, dimensions), np.float32), 0
    for part in weighed:
        rows = part[kind]
        add_product(rows.indptr, rows.indices, rows.data, axes, vectors[done : done + rows.shape[0]])
        done += rows.shape[0]
    vectors = unit(vectors, in_place=True)
    mean = vectors[:TERMS_THAT_SHAPE_THE_SPACE].mean(axis=0)
    np.subtract(vectors, mean, out=vectors, where=vectors.any(axis=1, keepdims=True))
    return unit(vectors, in_place=True)


@compiled
def _contexts(
    tokens: np.ndarray,
    terms: np.ndarray,
    word_of_token: np.ndarray,
    is_function: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arrays of a sparse matrix, with a row for each of the two. Each has room to spare."""
    capacity = (starts[-1] - starts[0]) * 2 * _TOPIC_WINDOW
    counts, columns = np.empty((2, capacity), np.float32), np.empty((2, capacity), np.int32)
    ends, tallies = np.zeros((2, len(starts)), np.int32), np.zeros((2, _WIDEST), np.int32)
    for row in range(len(starts) - 1):
        topics, slots = ends[0, row], ends[1, row]
        for position in positions[starts[row] : starts[row + 1]]:
            for side, step in enumerate((-1, 1)):
                other = position - 1 if step < 0 else term_end(terms, position)
                for distance in range(_TOPIC_WINDOW):
                    term = terms[other]
                    if distance < _SLOT_WINDOW and word_of_token[tokens[other]] < _SLOT_CONTEXTS:
                        slot = (side * _SLOT_WINDOW + distance) * _SLOT_CONTEXTS + word_of_token[
                            tokens[other]
                        ]
                        if not tallies[1, slot]:
                            columns[1, slots] = slot
                            slots += 1
                        tallies[1, slot] += 1
                    if tokens[other] == 0:
                        break
                    if 0 <= term < _TOPIC_CONTEXTS and not is_function[term]:
                        if not tallies[0, term]:
                            columns[0, topics] = term
                            topics += 1
                        tallies[0, term] += 1
                    other += step
        ends[0, row + 1], ends[1, row + 1] = topics, slots
        for kind in range(2):
            for entry in range(ends[kind, row], ends[kind, row + 1]):
                counts[kind, entry] = tallies[kind, columns[kind, entry]]
                tallies[kind, columns[kind, entry]] = 0
    return counts, columns, ends

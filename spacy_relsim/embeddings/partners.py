"""Places each term among its partners: those that define it, and those given as its alternatives.

Contexts tell what a term goes with. Its partners tell more of what it is.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpus.index import Index
from ..corpus.phrases import INSIDE_TERM
from ..corpus.tokens import BREAK_ID
from ..lang import Language
from ..util.compiled import compiled
from ..work import Work, spill
from ..work.merging import total
from .ppmi import TERMS_THAT_SHAPE_THE_SPACE, positive_pmi
from .space import COMMON_TERMS, joint_space, unit

# Tuned on SimVerb, MEN and antsyn's validation rows.
_DEFINING_TERMS = 12
_MAX_LINK_TOKENS = 2
_LINKS = (";", "/", "(")
_TOKENS_PER_TASK = 8_000_000


def partner_vectors(
    index: Index, own: Mapping[str, np.ndarray], language: Language, work: Work
) -> dict[str, np.ndarray]:
    """The mean of the partners' `own` vectors, by PPMI. A term is its own partner, so each has one."""
    links = {*_LINKS, *language.alternatives}
    marks = np.array([(word == ":", word in links) for word in index.words])[index.word_of_token]
    starts = range(0, len(index.tokens), _TOKENS_PER_TASK)
    parts = work.map("Counting partners", partial(_count, index, marks), starts)
    space, spaces = joint_space(own)[:COMMON_TERMS], {}
    for number, name in enumerate(("defined", "linked")):
        counts = total(part[number] for part in parts)
        counts = (counts + counts.T + sparse.eye_array(len(index), dtype=np.float32)).tocsr()[:, : len(space)]
        vectors = unit(normalize(positive_pmi(counts, counts.sum(axis=0, dtype=np.float64))) @ space)
        vectors -= vectors[:TERMS_THAT_SHAPE_THE_SPACE].mean(axis=0) * vectors.any(axis=1, keepdims=True)
        spaces[name] = unit(vectors, in_place=True)
    return spaces


def _count(index: Index, marks: np.ndarray, start: int) -> list[sparse.csr_array]:
    run = slice(start, start + _TOKENS_PER_TASK)
    found = partners(index.tokens[run], index.terms[run], index.is_function, marks)
    spill.release(index.tokens, index.terms)
    cells = (found[found[:, 0] == kind, 1:].T for kind in range(2))
    return [sparse.csr_array((np.ones(own.shape[1], np.float32), own), (len(index),) * 2) for own in cells]


@compiled
def partners(tokens: np.ndarray, terms: np.ndarray, is_function: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Rows of 0, X and Y for a sentence like "X: … Y …", and of 1, X and Y for "X (or Y)".

    `marks` tells of each token whether it is a colon, and whether it is a link.
    """
    found, size = np.empty((2 * len(tokens), 3), np.int32), 0
    head = last = -1
    seen = defining = links = 0  # the sentence's content terms, those after its colon, and links in a row
    has_colon = False
    for token, term in zip(tokens, terms):  # noqa: B905 (Numba lacks strict)
        if token == BREAK_ID:
            head, last, seen, defining, has_colon = -1, -1, 0, 0, False
        elif term == INSIDE_TERM:
            continue
        elif marks[token, 1] or term < 0 or is_function[term]:
            has_colon |= marks[token, 0] and head >= 0
            head = head if has_colon else -1
            last, links = last if marks[token, 1] else -1, links + 1
        else:
            if has_colon and defining < _DEFINING_TERMS:
                found[size], size, defining = (0, head, np.int64(term)), size + 1, defining + 1
            if last >= 0 and 0 < links <= _MAX_LINK_TOKENS:
                found[size], size = (1, last, np.int64(term)), size + 1
            head = head if has_colon else -1 if seen else term
            last, links, seen = term, 0, seen + 1
    return found[:size]

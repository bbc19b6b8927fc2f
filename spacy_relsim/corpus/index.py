"""The corpus as memory-mapped arrays, with the positions of every term."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numba import njit
from numpy.lib.format import open_memmap

from ..work import Work
from .folding import Words
from .terms import Terms
from .tokens import TokenizedCorpus


@dataclass(frozen=True)
class Index:
    """The first and the last position are sentence breaks, so a scan that stops at one stays inside."""

    tokens: np.ndarray  # at each position; 0 is a sentence break
    terms: np.ndarray  # the term that starts at each position, NO_TERM or INSIDE_TERM
    starts: np.ndarray  # term t occurs at positions[starts[t]:starts[t + 1]]
    positions: np.ndarray
    words: list[str]  # the words of patterns, commonest first after the break
    word_of_token: np.ndarray
    is_function: np.ndarray  # of each term; these are never one of a pair

    @property
    def counts(self) -> np.ndarray:
        return np.diff(self.starts)

    def __len__(self) -> int:
        return len(self.starts) - 1


def build_index(corpus: TokenizedCorpus, words: Words, terms: Terms, work: Work) -> Index:
    offsets = np.cumsum([0, *(len(np.load(shard, mmap_mode="r")) for shard in corpus.shards)])
    all_tokens = _on_disk(work.folder / "tokens.npy", np.int32, offsets[-1])
    all_terms = _on_disk(work.folder / "terms.npy", np.int32, offsets[-1])

    def encode(shard: int) -> np.ndarray:
        ids = np.load(corpus.shards[shard])
        marked = terms.phrases.mark(ids, words.of_token, terms.of_token)
        all_tokens[offsets[shard] : offsets[shard + 1]] = ids
        all_terms[offsets[shard] : offsets[shard + 1]] = marked
        return np.bincount(marked[marked >= 0], minlength=len(terms.keys))

    counts = sum(work.map("Indexing", encode, range(len(corpus.shards))))
    starts = np.concatenate([[0], np.cumsum(counts)])
    positions = _on_disk(work.folder / "positions.npy", np.int64, starts[-1])
    fill_positions(all_terms, starts[:-1].copy(), positions)

    ids: dict[str, int] = {}
    unsorted = np.array([ids.setdefault(token.word, len(ids)) for token in corpus.tokens])
    word_counts, unsorted_words = np.bincount(unsorted, words.token_counts).tolist(), list(ids)
    order = [0, *sorted(range(1, len(ids)), key=lambda word: (-word_counts[word], unsorted_words[word]))]
    word_of_token = np.argsort(order).astype(np.int32)[unsorted]
    return Index(
        all_tokens,
        all_terms,
        starts,
        positions,
        [unsorted_words[word] for word in order],
        word_of_token,
        terms.is_function,
    )


def _on_disk(path: Path, dtype: type, length: int) -> np.ndarray:
    return np.asarray(open_memmap(path, "w+", dtype, (int(length),)))


@njit(cache=True, nogil=True)
def fill_positions(terms: np.ndarray, next_free: np.ndarray, positions: np.ndarray) -> None:
    for position, term in enumerate(terms):
        if term >= 0:
            positions[next_free[term]] = position
            next_free[term] += 1

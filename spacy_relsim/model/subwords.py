"""What a model knows of spelling: vectors for character n-grams, as in fastText, and an index of typos."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from zlib import crc32

import numpy as np

from .packed_vectors import PackedVectors

NGRAM_SIZES = (4, 3, 5, 6)  # the first also tells a word from gibberish
MIN_TYPO_LETTERS = 5


def ngram_hashes(word: str) -> tuple[list[int], int]:
    """The hashes of a word's n-grams, and how many at the start are of the first size."""
    marked = f"<{word}>".encode(errors="replace")
    return [crc32(marked[span]) for span in _ngram_spans(len(marked))], len(marked) - NGRAM_SIZES[0] + 1


@cache
def _ngram_spans(length: int) -> list[slice]:
    return [slice(at, at + size) for size in NGRAM_SIZES for at in range(length - size + 1)]


def deletion_hashes(word: str) -> list[int]:
    """Of the word, and of it without each letter but the first. Words one edit apart share one (SymSpell)."""
    return [
        crc32(f"{word[:at]}{word[at + 1 :]}".encode("utf-8", "replace")) for at in range(1, len(word) + 1)
    ]


@dataclass(frozen=True)
class Subwords:
    codes: np.ndarray  # a direction for each bucket of n-grams
    scales: np.ndarray
    lengths: np.ndarray  # of each bucket's vector
    seen: np.ndarray  # a bit for each hash of a 4-gram that real words have
    typo_hashes: np.ndarray  # the `deletion_hashes` of the common words, sorted
    typo_terms: np.ndarray

    def familiarity(self, hashes: list[int]) -> float:
        """The share of these 4-grams that real words have."""
        seen, size = self.seen.data, len(self.seen)
        return sum([seen[(one >> 3) % size] >> (one & 7) & 1 for one in hashes]) / len(hashes)

    def vector(self, hashes: list[int]) -> np.ndarray:
        buckets = np.array(hashes) % len(self.lengths)
        return self.lengths.take(buckets) @ PackedVectors(self.codes, self.scales).rows(buckets)

    def near_terms(self, word: str) -> Iterator[int]:
        """Every common word that is one edit away, and some that are two."""
        wanted, hashes = deletion_hashes(word), self.typo_hashes.data
        places = self.typo_hashes.searchsorted(np.array(wanted, np.uint32)).tolist()
        for one, place in zip(wanted, places, strict=True):
            while place < len(hashes) and hashes[place] == one:
                yield self.typo_terms.data[place]
                place += 1

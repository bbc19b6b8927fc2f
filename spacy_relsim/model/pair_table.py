"""The stored pairs: those whose evidence says something that their vectors do not."""

from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

import numpy as np

from .relations import Relation
from .storage import Section

SCORE_STEPS = 256  # a stored score is a whole number of these, so only a term with itself reaches 1


class Origin(IntEnum):
    """What last decided a pair in a model that was adapted or reviewed. Saved models hold these numbers."""

    BASE = 0
    PATTERNS = 1
    ABBREVIATION = 2
    SPELLING = 3
    LEXICON = 4
    DECISION = 5


class PairTable:
    """A pair is filed under its rarer term, which has the higher id."""

    def __init__(self, section: Section) -> None:
        self._section = section
        # Indexing a memoryview gives plain ints, several times faster than indexing an array.
        self._starts = section["starts"].data
        self._partners = section["partners"].data
        self._scores = section["scores"].data

    def __len__(self) -> int:
        return len(self._partners)

    def find(self, first: int, second: int) -> int | None:
        if first < second:
            first, second = second, first
        stop = self._starts[first + 1]
        row = bisect_left(self._partners, second, self._starts[first], stop)
        return row if row < stop and self._partners[row] == second else None

    def find_many(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The row of each pair, or -1."""
        keys = np.maximum(first, second) << 32 | np.minimum(first, second)
        order = np.argsort(keys)  # in order, the searches stay in the processor's cache
        rows = np.empty_like(order)
        rows[order] = np.searchsorted(self._keys, keys[order])
        return np.where(self._keys.take(rows, mode="clip") == keys, rows, -1)

    @cached_property
    def _keys(self) -> np.ndarray:
        starts = self._section["starts"]
        return np.repeat(np.arange(len(starts) - 1) << 32, np.diff(starts)) | self._section["partners"]

    def rows_with(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of all of a term's pairs, and the other term of each."""
        starts, partners = self._section["starts"], self._section["partners"]
        own, others = np.arange(starts[term], starts[term + 1]), np.flatnonzero(partners == term)
        return np.concatenate([own, others]), np.concatenate(
            [partners[own], np.searchsorted(starts, others, "right") - 1]
        )

    def score(self, row: int) -> float:
        return self._scores[row] / SCORE_STEPS

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self._section["scores"][rows] / SCORE_STEPS

    def relations(self, rows: np.ndarray) -> np.ndarray:
        return self._section["relations"][rows]

    def relation(self, row: int, first: int, second: int) -> Relation:
        """What `second` is to `first`."""
        stored = Relation(self._section["relations"][row])
        return stored if first > second else stored.inverse

    def is_in_lexicon(self, row: int) -> bool:
        return bool(self._section["in_lexicon"][row])

    def origin(self, row: int) -> Origin:
        return Origin(self._section["origins"][row]) if "origins" in self._section else Origin.BASE

    def synonym_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(self._section["relations"] == Relation.SYNONYM)
        return np.searchsorted(self._section["starts"], rows, "right") - 1, self._section["partners"][rows]

    def snippet_count(self, row: int) -> int:
        return int(self._section["snippets"][row])

    def relational_score(self, row: int) -> float:
        return float(self._section["relational"][row])

    def leading_patterns(self, row: int, first: int, second: int) -> Iterator[tuple[int, bool, int]]:
        """Each pattern's id, whether `first` stands before `second` in it, and its count."""
        codes, counts = (
            self._section["patterns"][:, row].tolist(),
            self._section["pattern_counts"][:, row].tolist(),
        )
        for code, count in zip(codes, counts, strict=True):
            if count:
                pattern, is_commoner_first = divmod(code, 2)
                yield pattern, bool(is_commoner_first) == (first < second), count

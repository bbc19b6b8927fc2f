"""The stored pairs: those whose evidence says something that their vectors do not."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from .pair_keys import Pairs, pair_keys, rows_of
from .relations import INVERSES, Relation
from .storage import Section

SCORE_STEPS = 256  # a stored score is a whole number of these, so only a term with itself reaches 1
_RELATIONS = tuple(Relation)


class Origin(IntEnum):
    """What last decided a pair after training. Saved models hold these numbers."""

    BASE = 0
    PATTERNS = 1
    ABBREVIATION = 2
    SPELLING = 3
    LEXICON = 4
    WORDS = 6  # the two phrases match word for word
    DOMAIN = 7  # the corpus does not use the sense that they share
    SAME_WORD = 8  # they differ only in spaces, accents or a listed spelling
    CONTEXTS = 9  # the corpus uses them alike, and they were near-synonyms or one clips the other


LEARNED = {Origin.PATTERNS, Origin.ABBREVIATION, Origin.SPELLING, Origin.CONTEXTS}  # from the user's own text


@dataclass
class PairRows:
    """What the table holds of some pairs, a row for each."""

    scores: np.ndarray  # from 0 to 1
    relations: np.ndarray  # what the commoner term is to the rarer
    in_lexicon: np.ndarray
    origins: np.ndarray
    snippets: np.ndarray
    relational: np.ndarray  # Eq. 3
    patterns: np.ndarray  # the leading ones: twice the pattern's id, plus 1 if the commoner term comes first
    pattern_counts: np.ndarray

    def take(self, rows: np.ndarray) -> "PairRows":
        return PairRows(*(column[rows] for column in vars(self).values()))

    def followed_by(self, other: "PairRows") -> "PairRows":
        """In the types of `other`."""
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return PairRows(*(np.concatenate([own.astype(its.dtype), its]) for own, its in columns))


class PairTable:
    """A pair is filed under its rarer term, which has the higher id."""

    def __init__(self, section: Section) -> None:
        self.section = section
        # Indexing a memoryview gives plain ints, several times faster than indexing an array.
        self._starts = section["starts"].data
        self._partners = section["partners"].data
        self._scores = section["scores"].data

    @classmethod
    def of(cls, pairs: Pairs, rows: PairRows, term_count: int) -> "PairTable":
        section = {**vars(rows), "starts": pairs.starts(term_count), "partners": pairs.commoner}
        section["scores"] = (rows.scores * SCORE_STEPS).astype(np.uint8)
        # A row for each rank compresses better.
        section |= {"patterns": rows.patterns.T, "pattern_counts": rows.pattern_counts.T}
        if not rows.origins.any():
            del section["origins"]
        return cls(section)

    def to_rows(self) -> PairRows:
        """In the order of `keys`."""
        columns = {name: own.T for name, own in self.section.items() if name not in ("starts", "partners")}
        columns.setdefault("origins", np.full(len(self), Origin.BASE, np.uint8))
        return PairRows(**columns | {"scores": columns["scores"] / np.float32(SCORE_STEPS)})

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
        keys = pair_keys(first, second)
        order = np.argsort(keys)  # in order, the searches stay in the processor's cache
        rows = np.empty_like(order)
        rows[order] = rows_of(self.keys, keys[order])
        return rows

    @cached_property
    def keys(self) -> np.ndarray:
        starts = self.section["starts"]
        return np.repeat(np.arange(len(starts) - 1) << 32, np.diff(starts)) | self.section["partners"]

    def rows_with(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of all of a term's pairs, and the other term of each."""
        starts, partners = self.section["starts"], self.section["partners"]
        own, others = np.arange(starts[term], starts[term + 1]), np.flatnonzero(partners == term)
        return np.concatenate([own, others]), np.concatenate(
            [partners[own], np.searchsorted(starts, others, "right") - 1]
        )

    def score(self, row: int) -> float:
        return self._scores[row] / SCORE_STEPS

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self.section["scores"][rows] / SCORE_STEPS

    def relations(self, rows: np.ndarray) -> np.ndarray:
        return self.section["relations"][rows]

    def relation(self, row: int, first: int, second: int) -> Relation:
        """What `second` is to `first`."""
        return (_RELATIONS if first > second else INVERSES)[self.section["relations"].data[row]]

    def is_in_lexicon(self, row: int) -> bool:
        return bool(self.section["in_lexicon"][row])

    def origin(self, row: int) -> Origin:
        return Origin(self.section["origins"][row]) if "origins" in self.section else Origin.BASE

    def commoner_partners(self, term: int) -> list[int]:
        return self._partners[self._starts[term] : self._starts[term + 1]].tolist()

    def synonym_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(self.section["relations"] == Relation.SYNONYM)
        return np.searchsorted(self.section["starts"], rows, "right") - 1, self.section["partners"][rows]

    def snippet_count(self, row: int) -> int:
        return int(self.section["snippets"][row])

    def relational_score(self, row: int) -> float:
        return float(self.section["relational"][row])

    def leading_patterns(self, row: int, first: int, second: int) -> Iterator[tuple[int, bool, int]]:
        """Each pattern's id, whether `first` stands before `second` in it, and its count."""
        codes, counts = (
            self.section["patterns"][:, row].tolist(),
            self.section["pattern_counts"][:, row].tolist(),
        )
        for code, count in zip(codes, counts, strict=True):
            if count:
                pattern, is_commoner_first = divmod(code, 2)
                yield pattern, bool(is_commoner_first) == (first < second), count

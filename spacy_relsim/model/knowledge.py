"""The knowledge base: concepts, their names, and how usual each sense of a name is.

An entry is a name. The first entries are the vocabulary's terms, by their ids. The rest are rare names,
which the corpus lacks. Those are found by a hash of their key, so that loading reads none of them.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from zlib import crc32

import numpy as np

from .packed_vectors import PackedVectors

USUALNESS_STEPS = 255  # the square root is stored, to tell rare senses apart


class Kind(IntEnum):
    """What a concept is. Saved models hold these numbers."""

    NOUN = 0
    VERB = 1
    ADJECTIVE = 2
    ADVERB = 3
    NAME = 4
    SPELLING = 5  # its entries are ways to write one word
    OPPOSITES = 6  # its two entries are antonyms


def key_hash(key: str) -> int:
    return crc32(key.encode(errors="replace"))


@dataclass(frozen=True)
class Knowledge:
    hashes: np.ndarray  # of the rare names' keys, sorted
    names: np.ndarray  # UTF-8, end to end
    name_starts: np.ndarray
    vector_rows: np.ndarray  # of each rare name; the names of one concept share a row
    vector_codes: np.ndarray
    vector_scales: np.ndarray
    sense_starts: (
        np.ndarray
    )  # entry e has the senses sense_starts[e]:sense_starts[e + 1], the most usual first
    sense_concepts: np.ndarray
    sense_usualness: np.ndarray  # against the entry's most usual sense
    member_starts: np.ndarray  # concept c has members[member_starts[c]:member_starts[c + 1]], best name first
    members: np.ndarray
    kinds: np.ndarray
    broader: np.ndarray  # of each concept, or -1

    @cached_property
    def term_count(self) -> int:
        """How many entries are terms of the vocabulary."""
        return len(self.sense_starts) - 1 - len(self.hashes)

    def find(self, key: str, key_of: Callable[[str], str]) -> int | None:
        """The entry of the rare name with this key."""
        hashes, wanted = self.hashes.data, key_hash(key)
        place = bisect_left(hashes, wanted)
        while place < len(hashes) and hashes[place] == wanted:
            if key_of(self.rare_name(entry := self.term_count + place)) == key:
                return entry
            place += 1
        return None

    def rare_name(self, entry: int) -> str:
        starts, place = self.name_starts.data, entry - self.term_count
        return str(self.names.data[starts[place] : starts[place + 1]], "utf-8")

    def rare_vector(self, entry: int) -> np.ndarray:
        row = self.vector_rows.data[entry - self.term_count]
        return PackedVectors(self.vector_codes, self.vector_scales).rows([row])[0]

    def senses(self, entry: int) -> dict[int, float]:
        """The entry's concepts, and how usual each is, from 0 to 1."""
        own = slice(*self.sense_starts.data[entry : entry + 2])
        steps = zip(self.sense_concepts.data[own], self.sense_usualness.data[own], strict=True)
        return {concept: (step / USUALNESS_STEPS) ** 2 for concept, step in steps}

    def main_spelling(self, entry: int) -> int | None:
        """The entry that a rare name is only another spelling of."""
        start, stop = self.sense_starts.data[entry : entry + 2]
        if start == stop or self.kinds.data[concept := self.sense_concepts.data[start]] != Kind.SPELLING:
            return None
        main = self.members.data[self.member_starts.data[concept]]
        return None if main == entry else main

    def narrower_than(self, concept: int) -> list[int]:
        order, broader = self._by_broader
        return order[slice(*broader.searchsorted(np.array([concept, concept + 1], broader.dtype)))].tolist()

    @cached_property
    def _by_broader(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.broader, kind="stable")
        return order, self.broader[order]

    def members_of(self, concept: int) -> list[int]:
        return self.members[slice(*self.member_starts.data[concept : concept + 2])].tolist()

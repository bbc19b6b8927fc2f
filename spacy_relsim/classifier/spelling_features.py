"""How the spellings of two terms compare. What a difference means ("un-", "-our" for "-or") is learned."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..model.pair_keys import Pairs
from ..util.compiled import compiled
from ..util.hashtable import mix

EDITS = 1 << 15
MEASURES = ("shared start", "shared end", "shared first word", "shared last word", "initials")
# Not tuned. These and the hash give `edit_votes` their meaning, so saved models need them as they are.
_MIN_SHARED = 3
_MAX_CHANGED = 6
_SPACE = ord(" ")
_ACRONYM = 2


class Spellings:
    def __init__(self, keys: Sequence[str], names: Sequence[str]) -> None:
        self._cases = np.array([_ACRONYM if name.isupper() else name[0].isupper() for name in names], np.int8)
        folded = [key.casefold() for key in keys]
        self._letters = np.frombuffer("".join(folded).encode("utf-32-le"), np.int32)
        self._starts = np.cumsum([0, *map(len, folded)])

    def compare(self, pairs: Pairs) -> tuple[np.ndarray, sparse.csr_array]:
        """The `MEASURES`, and a row that marks the edit between the two terms if it is a small one."""
        measures, edits = _compare(self._letters, self._starts, pairs)
        # Shared letters mean nothing between acronyms ("WWI", "WWII"), or a word and a name ("dog", "Doge").
        cases = self._cases[pairs.rarer]
        is_chance = (cases != self._cases[pairs.commoner]) | (cases == _ACRONYM)
        measures[is_chance, :2], edits[is_chance] = 0, -1
        starts = np.concatenate([[0], np.cumsum(edits >= 0)])
        marks = np.ones(starts[-1], np.float32), edits[edits >= 0], starts.astype(np.int32)
        return measures, sparse.csr_array(marks, shape=(len(edits), EDITS))


@compiled
def _compare(letters: np.ndarray, starts: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    measures = np.zeros((len(pairs.rarer), len(MEASURES)), np.float32)
    edits = np.full(len(pairs.rarer), -1, np.int32)
    for row in range(len(edits)):
        short = letters[starts[pairs.rarer[row]] : starts[pairs.rarer[row] + 1]]
        long = letters[starts[pairs.commoner[row]] : starts[pairs.commoner[row] + 1]]
        if len(short) > len(long):
            short, long = long, short
        head, shares_first_word = _shared_start(short, long)
        tail, shares_last_word = _shared_start(short[::-1], long[::-1])
        measures[row, 0], measures[row, 1] = head / len(short), tail / len(short)
        measures[row, 2], measures[row, 3] = shares_first_word, shares_last_word
        measures[row, 4] = _are_initials(short, long)
        if tail > head:
            head = min(head, len(short) - tail)
        else:
            tail = min(tail, len(short) - head)
        if head + tail >= _MIN_SHARED and len(long) - head - tail <= _MAX_CHANGED:
            change = _hash(short[head : len(short) - tail]) ^ _hash(long[head : len(long) - tail])
            edits[row] = mix(change ^ (head == 0) ^ (2 * (tail == 0))) % EDITS
    return measures, edits


@compiled
def _shared_start(short: np.ndarray, long: np.ndarray) -> tuple[int, bool]:
    """How many letters are the same, and whether they hold a whole word."""
    size, has_word = 0, False
    while size < len(short) and short[size] == long[size]:
        has_word |= short[size] == _SPACE
        size += 1
    return size, has_word or (size == len(short) < len(long) and long[size] == _SPACE)


@compiled
def _are_initials(short: np.ndarray, long: np.ndarray) -> bool:
    matched = 0
    for place in range(len(long)):
        if (
            (place == 0 or long[place - 1] == _SPACE)
            and matched < len(short)
            and long[place] == short[matched]
        ):
            matched += 1
    return matched == len(short) > 1 and short[0] == long[0]


@compiled
def _hash(letters: np.ndarray) -> int:
    value = 1
    for letter in letters:
        value = mix(value ^ letter)
    return value

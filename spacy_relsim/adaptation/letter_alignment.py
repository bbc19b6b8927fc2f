"""How well the letters of a short form spell out the words before it."""

import math
from collections.abc import Collection, Sequence

_NEXT_LETTER = 0.1  # the "e" of "TE" in "testosterone"
_INNER_LETTER = 0.3  # the "c" of "HCB" in "hexachlorobenzene"
_MISSED_INITIAL = 0.9
_SKIPPED_STOP_WORD = 0.1
_SKIPPED_WORD = 1.0
_SKIPPED_LAST_WORD = 2.0  # "C-reactive protein levels (CRP)" does not define all of itself


def costs_by_start(letters: str, words: Sequence[str], stop_words: Collection[str]) -> list[float]:
    """For each word, the least cost of finding `letters` from its initial on. 0 means all initials."""
    rest = [math.inf] * len(letters) + [0.0]  # of finding letters[i:] in the words after this one
    costs = []
    for place, word in reversed(list(enumerate(words))):
        taking = [_cost_of_taking(letters, start, word, rest) for start in range(len(letters))]
        costs.append(taking[0] if word[0] == letters[0] else math.inf)
        is_last = place == len(words) - 1
        skip = _SKIPPED_LAST_WORD if is_last else _SKIPPED_STOP_WORD if word in stop_words else _SKIPPED_WORD
        rest = [min(taken, skip + after) for taken, after in zip([*taking, math.inf], rest, strict=True)]
    return costs[::-1]


def _cost_of_taking(letters: str, start: int, word: str, rest: list[float]) -> float:
    """The word gives one or more of the letters from `start` on, and later words give the rest."""
    best, cost, previous = math.inf, 0.0, -1
    for end in range(start, len(letters)):
        found = word.find(letters[end], previous + 1)
        if found < 0:
            break
        if previous < 0:
            cost = _MISSED_INITIAL if found else 0
        else:
            cost += _NEXT_LETTER if found == previous + 1 else _INNER_LETTER
        best, previous = min(best, cost + rest[end + 1]), found
    return best

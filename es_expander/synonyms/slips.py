"""The channel of a typo: the slips that lead from a word to it, and how unlikely they are."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from rapidfuzz.distance import OSA, Levenshtein

from spacy_relsim.lang import Language, get_language

SLIPS_FILE = "slips.json"
_USUAL_COST = 5.5  # as of "a" for "e"
_UNLISTED_COST = 7.0  # the median of the English ones that people make


def slips(meant: str, typed: str) -> Iterator[tuple[str, str]]:
    """Each as the letters that were meant, and those that were typed for them."""
    distance = Levenshtein.distance(meant, typed)
    for at in range(len(meant) - 1) if OSA.distance(meant, typed) < distance else ():
        swapped = meant[:at] + meant[at + 1] + meant[at] + meant[at + 2 :]
        if Levenshtein.distance(swapped, typed) == distance - 2:
            yield meant[at : at + 2], swapped[at : at + 2]
            meant, distance = swapped, distance - 2
    for edit in Levenshtein.editops(meant, typed):
        kind, source, target = edit.tag, edit.src_pos, edit.dest_pos
        right, wrong = meant[source : source + 1], typed[target : target + 1]
        if kind == "delete":
            yield (2 * right, right) if 2 * right in meant[max(source - 1, 0) : source + 2] else (right, "")
        elif kind == "insert":
            yield (wrong, 2 * wrong) if 2 * wrong in typed[max(target - 1, 0) : target + 2] else ("", wrong)
        else:
            yield right, wrong


def cost(meant: str, typed: str, language: Language) -> float:
    """About -log P(typed | meant)."""
    costs = _costs(language)
    return sum([costs.get(f"{right}>{wrong}", _UNLISTED_COST) for right, wrong in slips(meant, typed)])


@cache
def _costs(language: Language) -> dict[str, float]:
    """A language that has counted none takes the English ones, with its own keyboard and sounds."""
    if path := language.file(SLIPS_FILE):
        return json.loads(path.read_bytes())
    costs = _costs(get_language("en")) if language.confused_letters else {}
    pairs = (pair for run in language.confused_letters.split() for pair in pairwise(run))
    usual = (f"{one}>{other}" for pair in pairs for one, other in (pair, pair[::-1]))
    return costs | {slip: min(costs.get(slip, _USUAL_COST), _USUAL_COST) for slip in usual}

"""Each term's best neighbours, by the scores that the finished model gives."""

import numpy as np
from numba import njit

from ..relations import Relation
from ..vocabulary import Vocabulary
from .grading import THRESHOLD
from .space import COMMON_TERMS
from .spelling import MEASURES, Spellings
from .verdicts import Verdicts

NEIGHBOURS = 16
_FAMILIAR_COUNT = 50
_MAX_RARITY = 20  # how many times rarer than the term an unfamiliar neighbour may be
_MAX_RARITY_OF_SYNONYM = 500
_SHARED_WORDS = [MEASURES.index("shared first word"), MEASURES.index("shared last word")]


def best_neighbours(
    verdicts: Verdicts, kept: np.ndarray, vocabulary: Vocabulary, is_function: np.ndarray
) -> np.ndarray:
    """Scores rank them. What is passed over would be junk to a reader however near its vector is."""
    scores = verdicts.fallback_scores.copy()
    scores[kept] = verdicts.scores[kept]
    rarer, commoner = verdicts.pairs
    groups, counts = vocabulary.echo_groups, vocabulary.counts.astype(np.float32)
    is_name = np.array([name[0].isupper() for name in vocabulary.names])
    is_word = np.array([" " not in key for key in vocabulary.keys])
    is_synonym = scores >= THRESHOLD
    # "happy event" is near "happy" only because it holds the word.
    measures, _ = Spellings(vocabulary.keys, vocabulary.names).compare(verdicts.pairs)
    holds_word = (is_word[rarer] != is_word[commoner]) & measures[:, _SHARED_WORDS].any(axis=1)
    is_opposite = verdicts.may_be_opposite | (verdicts.relations == Relation.ANTONYM)
    is_usable = (
        ~is_opposite & (groups[rarer] != groups[commoner]) & (is_function[rarer] == is_function[commoner])
    )
    order = np.flatnonzero(is_usable & (is_synonym | ~holds_word))
    order = order[np.argsort(-scores[order], kind="stable")]

    is_alike = (verdicts.relations >= Relation.BROADER) & (verdicts.has_snippets | verdicts.in_lexicon)
    max_rarity = np.where(is_synonym, _MAX_RARITY_OF_SYNONYM, _MAX_RARITY).astype(np.float32)
    offer_rarer = (counts[rarer] >= _FAMILIAR_COUNT) | (counts[rarer] * max_rarity >= counts[commoner])
    offer_rarer &= (rarer < COMMON_TERMS) | is_alike
    offer_rarer &= is_synonym | (is_name[rarer] <= is_name[commoner])
    offer_commoner = is_synonym | (is_name[commoner] <= is_name[rarer])
    return fill_neighbours(order, rarer, commoner, offer_rarer, offer_commoner, groups)


@njit(cache=True, nogil=True)
def fill_neighbours(
    order: np.ndarray,
    rarer: np.ndarray,
    commoner: np.ndarray,
    offer_rarer: np.ndarray,
    offer_commoner: np.ndarray,
    echo_groups: np.ndarray,
) -> np.ndarray:
    neighbours = np.full((len(echo_groups), NEIGHBOURS), -1, np.int32)
    sizes = np.zeros(len(echo_groups), np.int32)
    for row in order:
        for term, other, is_offered in (
            (rarer[row], commoner[row], offer_commoner[row]),
            (commoner[row], rarer[row], offer_rarer[row]),
        ):
            if (
                is_offered
                and sizes[term] < NEIGHBOURS
                and not (echo_groups[neighbours[term, : sizes[term]]] == echo_groups[other]).any()
            ):
                neighbours[term, sizes[term]] = other
                sizes[term] += 1
    return neighbours

"""Each term's best neighbours, by the scores that the finished model gives."""

import numpy as np

from ..corpus.snippets import Pairs
from ..relations import Relation
from ..util.compiled import compiled
from ..vocabulary import Vocabulary
from ..work import Results
from .candidates import contains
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
    verdicts: Results[Verdicts], kept: np.ndarray, vocabulary: Vocabulary, is_function: np.ndarray
) -> np.ndarray:
    """Scores rank them. What is passed over would be junk to a reader however near its vector is."""
    groups, counts = vocabulary.echo_groups, vocabulary.counts.astype(np.float32)
    is_name = np.array([name[0].isupper() for name in vocabulary.names])
    is_word = np.array([" " not in key for key in vocabulary.keys])
    spellings, lists = Spellings(vocabulary.keys, vocabulary.names), NeighbourLists(groups)
    for block in verdicts:
        scores = np.where(contains(kept, block.pairs.keys), block.scores, block.fallback_scores)
        (rarer, commoner), is_synonym = block.pairs, scores >= THRESHOLD
        # "happy event" is near "happy" only because it holds the word.
        holds_word = is_word[rarer] != is_word[commoner]
        holds_word[holds_word] = spellings.compare(block.pairs.take(holds_word))[0][:, _SHARED_WORDS].any(
            axis=1
        )
        is_usable = (
            ~block.may_be_opposite & (block.relations != Relation.ANTONYM) & (is_synonym | ~holds_word)
        )
        is_usable &= (groups[rarer] != groups[commoner]) & (is_function[rarer] == is_function[commoner])

        is_alike = (block.relations >= Relation.BROADER) & (block.has_snippets | block.in_lexicon)
        max_rarity = np.where(is_synonym, _MAX_RARITY_OF_SYNONYM, _MAX_RARITY).astype(np.float32)
        offer_rarer = (counts[rarer] >= _FAMILIAR_COUNT) | (counts[rarer] * max_rarity >= counts[commoner])
        offer_rarer &= (rarer < COMMON_TERMS) | is_alike
        offer_rarer &= is_synonym | (is_name[rarer] <= is_name[commoner])
        offer_commoner = is_synonym | (is_name[commoner] <= is_name[rarer])
        # Even as a synonym, "chemical equilibrium" only names one sense of "equilibrium".
        offer_rarer &= ~(holds_word & is_word[commoner] & ~is_name[commoner])
        offer_commoner &= ~(holds_word & is_word[rarer] & ~is_name[rarer])
        lists.offer(block.pairs, scores, is_usable & offer_rarer, is_usable & offer_commoner)
    return lists.terms


class NeighbourLists:
    """The best terms offered so far, one of each echo group, and then -1. Of equals, the first wins."""

    def __init__(self, echo_groups: np.ndarray) -> None:
        self._groups = np.array(echo_groups, np.int32)
        self.terms = np.full((len(echo_groups), NEIGHBOURS), -1, np.int32)
        self._scores = np.full(self.terms.shape, -np.inf, np.float32)

    def offer(
        self, pairs: Pairs, scores: np.ndarray, offer_rarer: np.ndarray, offer_commoner: np.ndarray
    ) -> None:
        is_offered = np.column_stack([offer_commoner, offer_rarer])
        owners, others = np.column_stack(pairs), np.column_stack(pairs[::-1])
        offers = owners[is_offered], others[is_offered], scores.astype(np.float32)[is_offered.nonzero()[0]]
        _insert(*offers, self._groups, self.terms, self._scores)


@compiled
def _insert(
    owners: np.ndarray,
    others: np.ndarray,
    scores: np.ndarray,
    groups: np.ndarray,
    terms: np.ndarray,
    best: np.ndarray,
) -> None:
    for owner, other, score in zip(owners, others, scores):  # noqa: B905 (Numba has no `strict`)
        if score <= best[owner, -1]:
            continue
        place = 0  # of the term that gives way: one of the same group, or else the last
        while (
            place < NEIGHBOURS - 1
            and terms[owner, place] >= 0
            and groups[terms[owner, place]] != groups[other]
        ):
            place += 1
        if score <= best[owner, place]:
            continue
        while place > 0 and best[owner, place - 1] < score:
            terms[owner, place], best[owner, place] = terms[owner, place - 1], best[owner, place - 1]
            place -= 1
        terms[owner, place], best[owner, place] = other, score

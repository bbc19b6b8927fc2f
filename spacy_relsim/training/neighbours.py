"""Each term's best neighbours, by the scores that the finished model gives."""

import numpy as np

from ..classifier.calibration import THRESHOLD
from ..classifier.spelling_features import MEASURES, Spellings
from ..embeddings.neighbour_lists import NeighbourLists
from ..embeddings.space import COMMON_TERMS
from ..model.pair_keys import contains
from ..model.relations import Relation
from ..model.vocabulary import Vocabulary
from ..work import Results
from .final_scores import FinalScores

# Not tuned.
_FAMILIAR_COUNT = 50
_MAX_RARITY = 20  # how many times rarer than the term an unfamiliar neighbour may be
_MAX_RARITY_OF_SYNONYM = 500
_SHARED_WORDS = [MEASURES.index("shared first word"), MEASURES.index("shared last word")]


def best_neighbours(
    final: Results[FinalScores], kept: np.ndarray, vocabulary: Vocabulary, is_function: np.ndarray
) -> np.ndarray:
    """Returns a row of terms for each, by score, without those that a reader would take for junk."""
    groups, counts = vocabulary.variant_groups, vocabulary.counts.astype(np.float32)
    is_name = np.array(list(map(vocabulary.language.is_name, vocabulary.names)))
    is_word = np.array([" " not in key for key in vocabulary.keys])
    spellings, lists = Spellings(vocabulary.keys, vocabulary.names), NeighbourLists(groups)
    for block in final:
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

"""Keeps the pairs whose evidence changes most, with the patterns that explain them."""

from dataclasses import replace

import numpy as np

from ..classifier.calibration import THRESHOLD
from ..classifier.features import LinearWeights
from ..classifier.top_patterns import describe_pairs
from ..corpus.index import Index
from ..model.pair_keys import Pairs, contains
from ..model.pair_table import PairTable
from ..model.relations import Relation
from ..patterns.relational import PatternModel
from ..settings import Settings
from ..work import Results, Work
from ..work.merging import concatenated, highest
from .final_scores import FinalScores

# Tuned on SimVerb, MEN, antsyn's validation rows and model-labelled pairs of nouns.
_COUNT_POWER, _NEARNESS_POWER = 0.35, 2
_WORTH_OF_A_RELATION = 0.02  # knowing it, beside any change in the score


def keys_to_keep(final: Results[FinalScores], counts: np.ndarray, limit: int) -> np.ndarray:
    """Returns the keys of at most `limit` pairs: synonyms, opposites and the lexicon's come first."""
    return highest(((block.pairs.keys, _worth(block, counts)) for block in final), limit)[0]


def _worth(final: FinalScores, counts: np.ndarray) -> np.ndarray:
    """Users ask more often about terms that are common and near, so an error there weighs more."""
    change = np.abs(final.scores - final.fallback_scores) + _WORTH_OF_A_RELATION * (
        final.relations > Relation.RELATED
    )
    worth = change * counts[final.pairs.rarer] ** _COUNT_POWER
    worth *= np.maximum(final.scores, final.fallback_scores) ** _NEARNESS_POWER
    is_opposite = final.may_be_opposite | (final.relations == Relation.ANTONYM)
    worth[(final.scores >= THRESHOLD) | is_opposite | final.in_lexicon] += 1000
    return worth


def build_table(
    final: Results[FinalScores],
    kept: np.ndarray,
    index: Index,
    pattern_model: PatternModel,
    votes: LinearWeights,
    settings: Settings,
    work: Work,
) -> PairTable:
    """Returns the table of the `kept` pairs."""

    def kept_of(block: FinalScores) -> tuple[np.ndarray, ...]:
        rows = contains(kept, block.pairs.keys)
        return block.scores[rows], block.relations[rows], block.in_lexicon[rows]

    pairs, (scores, relations, in_lexicon) = Pairs.from_keys(kept), concatenated(map(kept_of, final))
    rows = describe_pairs(pairs, scores, relations, index, pattern_model, votes, settings, work)
    return PairTable.of(pairs, replace(rows, in_lexicon=in_lexicon), len(index))

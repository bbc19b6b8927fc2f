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

_WORTH_OF_A_RELATION = 0.05  # knowing it, beside any change in the score


def keys_to_keep(final: Results[FinalScores], counts: np.ndarray, limit: int) -> np.ndarray:
    return highest(((block.pairs.keys, _worth(block, counts)) for block in final), limit)[0]


def _worth(final: FinalScores, counts: np.ndarray) -> np.ndarray:
    """Users ask about common terms more often, so an error there weighs more."""
    change = np.abs(final.scores - final.fallback_scores) + _WORTH_OF_A_RELATION * (
        final.relations > Relation.RELATED
    )
    worth = change * counts[final.pairs.rarer] ** 0.25
    is_near_opposite = final.may_be_opposite & (final.fallback_scores > THRESHOLD / 2)
    worth[(final.scores >= THRESHOLD) | is_near_opposite | final.in_lexicon] += 1000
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
    def kept_of(block: FinalScores) -> tuple[np.ndarray, ...]:
        rows = contains(kept, block.pairs.keys)
        return block.scores[rows], block.relations[rows], block.in_lexicon[rows]

    pairs, (scores, relations, in_lexicon) = Pairs.from_keys(kept), concatenated(map(kept_of, final))
    rows = describe_pairs(pairs, scores, relations, index, pattern_model, votes, settings, work)
    return PairTable.of(pairs, replace(rows, in_lexicon=in_lexicon), len(index))

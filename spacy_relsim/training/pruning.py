"""Keeps the pairs whose evidence changes most, with the patterns that explain them."""

import numpy as np

from ..classifier.calibration import THRESHOLD
from ..classifier.features import Votes
from ..classifier.top_patterns import describe_pairs
from ..corpus.index import Index
from ..model.pair_keys import Pairs, contains
from ..model.pair_table import SCORE_STEPS
from ..model.relations import Relation
from ..model.storage import Section
from ..patterns.relational import Mined
from ..settings import Settings
from ..work import Results, Work
from ..work.merging import concatenated, highest
from .final_scores import Verdicts

_WORTH_OF_A_RELATION = 0.05  # knowing it, beside any change in the score


def keys_to_keep(verdicts: Results[Verdicts], counts: np.ndarray, limit: int) -> np.ndarray:
    return highest(((block.pairs.keys, _worth(block, counts)) for block in verdicts), limit)[0]


def _worth(verdicts: Verdicts, counts: np.ndarray) -> np.ndarray:
    """Users ask about common terms more often, so an error there weighs more."""
    change = np.abs(verdicts.scores - verdicts.fallback_scores) + _WORTH_OF_A_RELATION * (
        verdicts.relations > Relation.RELATED
    )
    worth = change * counts[verdicts.pairs.rarer] ** 0.25
    is_near_opposite = verdicts.may_be_opposite & (verdicts.fallback_scores > THRESHOLD / 2)
    worth[(verdicts.scores >= THRESHOLD) | is_near_opposite | verdicts.in_lexicon] += 1000
    return worth


def build_table(
    verdicts: Results[Verdicts],
    kept: np.ndarray,
    index: Index,
    mined: Mined,
    votes: Votes,
    settings: Settings,
    work: Work,
) -> Section:
    def kept_of(block: Verdicts) -> tuple[np.ndarray, ...]:
        rows = contains(kept, block.pairs.keys)
        return block.scores[rows], block.relations[rows], block.in_lexicon[rows]

    pairs, (scores, relations, in_lexicon) = Pairs.from_keys(kept), concatenated(map(kept_of, verdicts))
    evidence = describe_pairs(pairs, relations, index, mined, votes, settings, work)
    return {
        **evidence,
        "starts": pairs.starts(len(index)),
        "partners": pairs.commoner,
        "scores": (scores * SCORE_STEPS).astype(np.uint8),
        "relations": relations,
        "in_lexicon": in_lexicon,
        "patterns": evidence["patterns"].T,  # a row for each rank compresses better
        "pattern_counts": evidence["pattern_counts"].T,
    }

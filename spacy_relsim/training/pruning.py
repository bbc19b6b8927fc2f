"""Keeps the pairs whose evidence changes most, with the patterns that explain them."""

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import Pairs, Snippets, read_snippets
from ..measures.relational import relational_similarity
from ..relations import Relation
from ..settings import Settings
from ..storage import Section
from ..table import SCORE_STEPS
from ..util.compiled import compiled
from ..work import Results, Work
from ..work.merging import concatenated, highest
from .candidates import contains, pair_blocks
from .evidence import Votes
from .grading import THRESHOLD
from .mining import Mined, either_order
from .verdicts import Verdicts

LEADING_PATTERNS = 3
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


def describe_pairs(
    pairs: Pairs,
    relations: np.ndarray,
    index: Index,
    mined: Mined,
    votes: Votes,
    settings: Settings,
    work: Work,
) -> Section:
    support = pattern_support(mined, votes)

    def describe(run: slice) -> tuple[np.ndarray, ...]:
        return describe_snippets(
            *read_snippets(index, pairs.take(run), settings), relations[run], mined, support
        )

    snippets, relational, patterns, counts = concatenated(
        work.map("Choosing patterns", describe, pair_blocks(index, pairs))
    )
    return {
        "snippets": snippets.astype(np.uint32),
        "relational": relational.clip(max=np.finfo(np.float16).max).astype(np.float16),
        "patterns": patterns,
        "pattern_counts": counts,
    }


def describe_snippets(
    index: Index, snippets: Snippets, relations: np.ndarray, mined: Mined, support: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each pair's snippet count, Eq. 3 score, leading patterns and their counts."""
    frequencies = mined.patterns.frequencies(index, snippets)
    features = either_order(mined.clusters.features(frequencies))
    arrays = frequencies.indptr, frequencies.indices, frequencies.data
    leading = _leading(*arrays, mined.clusters.of_pattern, support, relations)
    return snippets.counts, relational_similarity(features, mined.relational_weights), *leading


def pattern_support(mined: Mined, votes: Votes) -> np.ndarray:
    """How strongly each pattern speaks for each relation, with the rarer term first and with it second."""
    undirected = votes.clusters.copy()
    undirected[:, Relation.NARROWER] = undirected[:, Relation.BROADER]
    undirected[:, Relation.NEAR_SYNONYM] = undirected[:, [Relation.NEAR_SYNONYM, Relation.SYNONYM]].mean(
        axis=1
    )
    support = np.stack([undirected, undirected], axis=1)
    support[:, 0, [Relation.BROADER, Relation.NARROWER]] += votes.direction
    support[:, 1, [Relation.BROADER, Relation.NARROWER]] -= votes.direction
    clusters = mined.clusters
    return (
        support[clusters.of_pattern]
        * np.sqrt(clusters.pattern_weights / clusters.leading_weights[clusters.of_pattern])[:, None, None]
    )


@compiled
def _leading(
    starts: np.ndarray,
    patterns: np.ndarray,
    frequencies: np.ndarray,
    cluster_of: np.ndarray,
    support: np.ndarray,
    relations: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The patterns that speak most for each pair's relation, one a cluster, coded as 2 * pattern + order."""
    codes = np.zeros((len(relations), LEADING_PATTERNS), np.int32)
    counts = np.zeros(codes.shape, np.uint16)
    for pair, relation in enumerate(relations):
        begin, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        strengths = np.empty(end - begin, np.float32)
        for entry in range(begin, end):
            strengths[entry - begin] = (
                support[patterns[entry], int(entry >= middle), relation] * frequencies[entry] ** 0.7
            )
        for rank in range(LEADING_PATTERNS if end > begin else 0):
            best = begin + strengths.argmax()
            if strengths[best - begin] <= (0 if rank else -np.inf):
                break
            codes[pair, rank], counts[pair, rank] = (
                2 * patterns[best] + (best >= middle),
                min(frequencies[best], 65535),
            )
            for entry in range(begin, end):
                if cluster_of[patterns[entry]] == cluster_of[patterns[best]]:
                    strengths[entry - begin] = -np.inf
    return codes, counts

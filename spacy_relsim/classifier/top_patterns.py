"""The patterns that explain a pair's relation."""

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import Snippets, pair_blocks, read_snippets
from ..model.pair_keys import Pairs
from ..model.pair_table import Origin, PairRows
from ..model.relations import Relation
from ..patterns.relational import PatternModel, either_order, relational_similarity
from ..settings import Settings
from ..util.compiled import compiled
from ..work import Work
from ..work.merging import concatenated
from .features import LinearWeights

LEADING_PATTERNS = 3


def describe_pairs(
    pairs: Pairs,
    scores: np.ndarray,
    relations: np.ndarray,
    index: Index,
    pattern_model: PatternModel,
    votes: LinearWeights,
    settings: Settings,
    work: Work,
) -> PairRows:
    """The table's rows for scored pairs, with the evidence that the corpus has of each."""
    support = pattern_support(pattern_model, votes)

    def describe(run: slice) -> tuple[np.ndarray, ...]:
        return describe_snippets(
            *read_snippets(index, pairs.take(run), settings), relations[run], pattern_model, support
        )

    snippets, relational, patterns, counts = concatenated(
        work.map("Choosing patterns", describe, pair_blocks(index, pairs))
    )
    return PairRows(
        scores,
        relations,
        in_lexicon=np.zeros(len(scores), bool),
        origins=np.full(len(scores), Origin.BASE, np.uint8),
        snippets=snippets.astype(np.uint32),
        relational=relational.clip(max=np.finfo(np.float16).max).astype(np.float16),
        patterns=patterns,
        pattern_counts=counts,
    )


def describe_snippets(
    index: Index, snippets: Snippets, relations: np.ndarray, pattern_model: PatternModel, support: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each pair's snippet count, Eq. 3 score, leading patterns and their counts."""
    frequencies = pattern_model.patterns.frequencies(index, snippets)
    features = either_order(pattern_model.clusters.features(frequencies))
    arrays = frequencies.indptr, frequencies.indices, frequencies.data
    leading = _leading(*arrays, pattern_model.clusters.of_pattern, support, relations)
    return snippets.counts, relational_similarity(features, pattern_model.relational_weights), *leading


def pattern_support(pattern_model: PatternModel, votes: LinearWeights) -> np.ndarray:
    """How strongly each pattern speaks for each relation, with the rarer term first and with it second."""
    undirected = votes.clusters.copy()
    undirected[:, Relation.NARROWER] = undirected[:, Relation.BROADER]
    undirected[:, Relation.NEAR_SYNONYM] = undirected[:, [Relation.NEAR_SYNONYM, Relation.SYNONYM]].mean(
        axis=1
    )
    support = np.stack([undirected, undirected], axis=1)
    support[:, 0, [Relation.BROADER, Relation.NARROWER]] += votes.direction
    support[:, 1, [Relation.BROADER, Relation.NARROWER]] -= votes.direction
    clusters = pattern_model.clusters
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

"""The patterns that explain a pair's relation."""

import numpy as np
from scipy import sparse

from ..corpus.index import Index
from ..corpus.snippets import Snippets, pair_blocks, read_snippets, term_end
from ..model.pair_keys import Pairs
from ..model.pair_table import Origin, PairRows
from ..model.relations import INVERSES, Relation
from ..patterns.relational import PatternModel
from ..settings import Settings
from ..util.compiled import compiled
from ..work import Work
from ..work.merging import concatenated, total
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
            *read_snippets(index, pairs.take(run), settings),
            pairs.take(run),
            relations[run],
            pattern_model,
            support,
        )

    snippets, relational, patterns, counts = concatenated(
        work.map("Choosing patterns", describe, pair_blocks(index, pairs))
    )
    return PairRows(
        scores,
        relations,
        in_lexicon=np.zeros(len(scores), bool),
        origins=np.full(len(scores), Origin.BASE, np.uint8),
        snippets=snippets.clip(max=np.iinfo(np.uint16).max).astype(np.uint16),
        relational=relational.clip(max=np.finfo(np.float16).max).astype(np.float16),
        patterns=patterns,
        pattern_counts=counts,
    )


def describe_snippets(
    index: Index,
    snippets: Snippets,
    pairs: Pairs,
    relations: np.ndarray,
    pattern_model: PatternModel,
    support: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Each pair's snippet count, Eq. 3 score, leading patterns and their counts."""
    frequencies = pattern_model.patterns.frequencies(index, snippets)
    relational = pattern_model.scores(frequencies, pairs, index.counts)
    if (cues := pattern_model.cues) is not None:  # a cue counts only where it stands as it is shown
        is_whole = _ends_phrase(index.terms, index.is_function, snippets.spans)
        starts = np.concatenate([[0], np.cumsum(is_whole)])[snippets.starts]
        whole = Snippets(starts, snippets.spans[is_whole], snippets.counts)
        frequencies = total(
            pattern_model.patterns.frequencies(index, whole, gap)
            @ sparse.diags_array((cues[:, 2] == gap) & (cues[:, 1] > 0), dtype=np.float32)
            for gap in np.flatnonzero(np.bincount(cues[:, 2])).tolist()
        )
    arrays = frequencies.indptr, frequencies.indices, frequencies.data
    leading = _leading(*arrays, pattern_model.clusters.of_pattern, support, relations)
    return snippets.counts, relational, *leading


def pattern_support(pattern_model: PatternModel, votes: LinearWeights) -> np.ndarray:
    """How strongly each pattern speaks for each relation, with the rarer term first and with it second."""
    clusters, cues = pattern_model.clusters, pattern_model.cues
    if cues is None:  # format 1 has only the clusters' votes
        support = votes.clusters.copy()
        ranked = [Relation.BROADER, Relation.NARROWER]
        support[:, ranked] = support[:, [Relation.BROADER]] + votes.direction
        weights = np.sqrt(clusters.pattern_weights / clusters.leading_weights[clusters.of_pattern])
        support = support[clusters.of_pattern] * weights[:, None]
    else:
        support = np.eye(len(Relation), dtype=np.float32)[cues[:, 0]] * (cues[:, 1:2] / np.float32(255)) ** 3
        support[:, Relation.NEAR_SYNONYM] = support[:, Relation.SYNONYM]
    return np.stack([support, support[:, INVERSES]], axis=1)


@compiled
def _ends_phrase(terms: np.ndarray, is_function: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Whether no content word follows each snippet's second term, as in "X is a private university"."""
    result = np.empty(len(spans), np.bool_)
    for row in range(len(spans)):
        following = terms[term_end(terms, spans[row, 1])]
        result[row] = following < 0 or is_function[following]
    return result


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
    counts = np.zeros(codes.shape, np.uint8)
    for pair, relation in enumerate(relations):
        begin, middle, end = starts[2 * pair], starts[2 * pair + 1], starts[2 * pair + 2]
        strengths = np.empty(end - begin, np.float32)
        for entry in range(begin, end):
            strengths[entry - begin] = (
                support[patterns[entry], int(entry >= middle), relation] * frequencies[entry] ** 0.7
            )
        for rank in range(LEADING_PATTERNS if end > begin else 0):
            best = begin + strengths.argmax()
            if strengths[best - begin] <= 0:
                break
            codes[pair, rank], counts[pair, rank] = (
                2 * patterns[best] + (best >= middle),
                min(frequencies[best], 255),
            )
            for entry in range(begin, end):
                if cluster_of[patterns[entry]] == cluster_of[patterns[best]]:
                    strengths[entry - begin] = -np.inf
    return codes, counts

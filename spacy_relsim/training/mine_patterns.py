"""Finds the patterns that connect the example pairs, and clusters them."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpus.index import Index
from ..corpus.pipeline import corpus_too_small
from ..corpus.snippets import pair_blocks, read_snippets
from ..embeddings.space import unit
from ..embeddings.svd import leading_axes
from ..labels.labelled import Labelled
from ..model.pair_keys import Pairs
from ..model.relations import Relation
from ..patterns.clusters import Clusters, cluster_vectors
from ..patterns.extraction import PatternSet, pattern_text, tally_patterns
from ..patterns.relational import USES_PER_PAGE, PatternModel, either_order, rate_weights
from ..settings import Settings
from ..work import Results, Work
from ..work.merging import Tallies, keys_where, total

# Tuned on the linear model's loss on held-out training pairs.
_MAX_TOPIC_COSINE = 0.15
_TOPIC_DIMENSIONS = 64
_PATTERN_DIMENSIONS, _THETA = 400, 0.8
MAX_CLUSTERS = 5000


def mine_patterns(
    index: Index, examples: Labelled, topics: np.ndarray, settings: Settings, work: Work
) -> PatternModel:
    """Returns the examples' general patterns, their clusters and Λσ. `topics` has a vector for each term."""
    pairs = examples.pairs
    runs = pair_blocks(index, pairs)
    frequent = _frequent_patterns(index, pairs, runs, settings, work)

    def count(run: slice) -> sparse.csr_array:
        return frequent.frequencies(*read_snippets(index, pairs.take(run), settings))

    counted = work.map("Counting patterns", count, runs)
    kept = work.checkpoint(
        "Choosing general patterns",
        lambda _: general_patterns(counted, map(pairs.take, runs), topics, settings.max_patterns),
    )
    patterns = PatternSet(frequent.keys[kept], index.words, settings)
    frequencies = work.quiet().map("general", lambda block: counted[block][:, kept], counted.numbers)
    clusters = work.checkpoint("Clustering patterns", lambda _: _clusters(frequencies, settings))
    is_synonym = examples.relations == Relation.SYNONYM
    synonyms = sparse.vstack(
        [either_order(rows)[is_synonym[run]] for run, rows in zip(runs, frequencies, strict=True)], "csr"
    )
    pages = index.counts[np.column_stack(pairs.take(is_synonym))] / USES_PER_PAGE
    return PatternModel(patterns, clusters, *rate_weights(clusters, synonyms, pages))


def general_patterns(
    frequencies: Iterable[sparse.csr_array], pairs: Iterable[Pairs], topics: np.ndarray, limit: int
) -> np.ndarray:
    """Returns the columns of the patterns with the most pairs, less those whose pairs share a topic.

    `frequencies` and `pairs` come in the same blocks. "X son of Y" has many pairs, all of them names.
    """
    leading = unit(topics[:, :_TOPIC_DIMENSIONS])

    def sums_of(rows: sparse.csr_array, own: Pairs) -> np.ndarray:
        vectors = unit(leading[own.rarer] + leading[own.commoner])
        return _present(either_order(rows)).T @ np.column_stack([np.ones(len(vectors), np.float32), vectors])

    sums = total(map(sums_of, frequencies, pairs))
    sizes = sums[:, 0]
    mean_cosines = ((sums[:, 1:] ** 2).sum(axis=1) - sizes) / (sizes * (sizes - 1)).clip(1)
    general = np.flatnonzero(mean_cosines <= max(_MAX_TOPIC_COSINE, np.median(mean_cosines)))
    return np.sort(general[np.argsort(-sizes[general], kind="stable")[:limit]])


def _clusters(frequencies: Results[sparse.csr_array], settings: Settings) -> Clusters:
    """Two patterns that mean the same seldom share a pair, so they are compared after an SVD (Turney 2006).

    It sees only which patterns a pair has, and each pair weighs the same, so that no set phrase decides.
    """
    mu = total(np.bincount(rows.indices, rows.data, rows.shape[1]) for rows in frequencies).astype(np.int64)
    if not settings.merge_patterns:
        return Clusters(np.arange(len(mu), dtype=np.int32), mu)
    squares = total(normalize(_present(rows)).power(2).sum(axis=0) for rows in frequencies)
    scale = sparse.diags_array(squares.clip(1e-9) ** -0.5, dtype=np.float32)

    def blocks() -> Iterator[sparse.csr_array]:
        return ((normalize(_present(rows)) @ scale)[np.diff(rows.indptr) > 0] for rows in frequencies)

    strengths, axes = leading_axes(blocks, len(mu), min(_PATTERN_DIMENSIONS, len(mu)), settings.seed)
    return cluster_vectors(unit(axes * strengths), mu, theta_for(settings), min(MAX_CLUSTERS, len(mu)))


def theta_for(settings: Settings) -> float:
    return _THETA if settings.theta is None else settings.theta


def _present(rows: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones_like(rows.data), rows.indices, rows.indptr), rows.shape)


def _frequent_patterns(
    index: Index, pairs: Pairs, runs: list[slice], settings: Settings, work: Work
) -> PatternSet:
    def tally(run: slice) -> Tallies:
        return Tallies.of(*tally_patterns(*read_snippets(index, pairs.take(run), settings), settings))

    def is_frequent(_: np.ndarray, tallies: np.ndarray) -> np.ndarray:
        return (tallies[:, 0] > settings.min_pattern_count) & (tallies[:, 1] >= settings.min_pattern_pairs)

    keys = np.sort(
        keys_where(
            "Choosing frequent patterns", work.map("Extracting patterns", tally, runs), is_frequent, work
        )
    )
    if settings.max_pattern_chars:
        keys = keys[
            [
                len(pattern_text(key, index.words, settings)) <= settings.max_pattern_chars
                for key in keys.tolist()
            ]
        ]
    if not len(keys):
        raise corpus_too_small("no pattern connects its terms often enough")
    return PatternSet(keys, index.words, settings)

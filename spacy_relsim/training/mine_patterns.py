"""Finds the patterns that connect the example pairs, and clusters them."""

import numpy as np
from scipy import sparse

from ..corpus.index import Index
from ..corpus.pipeline import corpus_too_small
from ..corpus.snippets import pair_blocks, read_snippets
from ..labels.labelled import Labelled
from ..model.pair_keys import Pairs
from ..model.relations import Relation
from ..patterns.clusters import cluster_blocks
from ..patterns.extraction import PatternSet, pattern_text, tally_patterns
from ..patterns.relational import PatternModel, weights_from_blocks
from ..settings import Settings
from ..work import Work
from ..work.merging import Tallies, keys_where, total


def mine_patterns(index: Index, examples: Labelled, settings: Settings, work: Work) -> PatternModel:
    pairs = examples.pairs
    runs = pair_blocks(index, pairs)
    patterns = _frequent_patterns(index, pairs, runs, settings, work)

    def count(run: slice) -> sparse.csr_array:
        return patterns.frequencies(*read_snippets(index, pairs.take(run), settings))

    frequencies = work.map("Counting patterns", count, runs)
    clusters = work.checkpoint(
        "Clustering patterns", lambda _: cluster_blocks(frequencies, settings.theta, work.spill_folder)
    )
    is_synonym = examples.relations == Relation.SYNONYM
    synonym_total = total(
        clusters.features(rows[np.repeat(is_synonym[run], 2)]).sum(axis=0)
        for run, rows in zip(runs, frequencies, strict=True)
    )
    centroids = work.quiet().map(
        "centroids", lambda block: clusters.centroids(frequencies[block]), frequencies.numbers
    )
    return PatternModel(
        patterns, clusters, weights_from_blocks(centroids, synonym_total / max(1, is_synonym.sum()))
    )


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

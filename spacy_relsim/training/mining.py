"""Finds the patterns that connect the example pairs, and clusters them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..clusters import Clusters, cluster_patterns
from ..corpus.build import corpus_too_small
from ..corpus.index import Index
from ..corpus.snippets import Pairs, find_snippets
from ..measures.relational import relational_weights
from ..patterns import PatternSet, pattern_text, tally_patterns
from ..relations import Relation
from ..settings import Settings
from ..work import Work
from .candidates import pair_blocks
from .examples import Labelled

_BLOCKS_PER_MERGE = 40
_BUCKETS = 17  # a merge copies what it sorts, so only one of these is merged at a time

Tallies = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Mined:
    patterns: PatternSet
    clusters: Clusters
    relational_weights: np.ndarray  # Λσ of Eq. 3


def mine(index: Index, examples: Labelled, settings: Settings, work: Work) -> Mined:
    pairs = examples.pairs
    runs = pair_blocks(index, pairs)
    patterns = _frequent_patterns(index, pairs, runs, settings, work)

    def count(run: slice) -> sparse.csr_array:
        return patterns.frequencies(index, find_snippets(index, pairs.take(run), settings))

    frequencies = sparse.vstack(list(work.map("Counting patterns", count, runs)), format="csr")
    with work.step("Clustering patterns"):
        clusters = cluster_patterns(frequencies, settings.theta)
        is_synonym = np.repeat(examples.relations == Relation.SYNONYM, 2)
        synonyms = either_order(clusters.features(frequencies[is_synonym]))
        return Mined(patterns, clusters, relational_weights(clusters.centroids(frequencies), synonyms))


def either_order(rows: sparse.csr_array) -> sparse.csr_array:
    """Add up the two rows that each pair has, one for each order of its terms."""
    return rows[0::2] + rows[1::2]


def _frequent_patterns(
    index: Index, pairs: Pairs, runs: list[slice], settings: Settings, work: Work
) -> PatternSet:
    def tally(run: slice) -> list[Tallies]:
        keys, tallies = tally_patterns(index, find_snippets(index, pairs.take(run), settings), settings)
        bucket_of = keys % _BUCKETS
        return [
            (keys[own], tallies[own].astype(np.int32)) for own in bucket_of == np.arange(_BUCKETS)[:, None]
        ]

    buckets: list[list[Tallies]] = [[] for _ in range(_BUCKETS)]
    for parts in work.map("Extracting patterns", tally, runs):
        for bucket, part in zip(buckets, parts, strict=True):
            bucket.append(part)
            if len(bucket) > _BLOCKS_PER_MERGE:
                bucket[:] = [_add_up(bucket)]
    frequent = [
        keys[(tallies[:, 0] > settings.min_pattern_count) & (tallies[:, 1] >= settings.min_pattern_pairs)]
        for keys, tallies in map(_add_up, buckets)
    ]
    keys = np.sort(np.concatenate(frequent))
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


def _add_up(parts: list[Tallies]) -> Tallies:
    keys, tallies = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not len(keys):
        return keys, tallies
    order = np.argsort(keys, kind="stable")  # merges the sorted runs
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(tallies[order], starts, dtype=np.int32)

"""Answers the query "a * * * * * b": where two terms stand close together in one sentence.

A pair is always asked for by its rarer term, which has the higher id and the fewer positions to visit.
"""

from typing import NamedTuple

import numpy as np

from ..model.pair_keys import Pairs
from ..settings import Settings
from ..util.compiled import compiled
from ..util.hashtable import mix
from ..work import blocks
from .index import Index
from .phrases import INSIDE_TERM
from .tokens import BREAK_ID

OCCURRENCES_PER_TASK = 150_000


class Snippets(NamedTuple):
    """Where the snippets of some pairs lie in an index.

    Those of pair p are rows starts[2p]:starts[2p + 1] with the rarer term first, and then up to starts[2p +
    2] with the commoner first.
    """

    starts: np.ndarray
    spans: np.ndarray  # the positions of the first and the second term
    counts: np.ndarray  # of each pair's distinct snippets, before sampling


def cooccurring_pairs(index: Index, terms: range, window: int) -> tuple[Pairs, np.ndarray]:
    """The pairs with a snippet whose rarer term is among `terms`, and how often each occurs."""
    index = index.around(terms, window + 1)
    keys = _cooccurrences(
        index.tokens,
        index.terms,
        index.starts,
        index.positions,
        index.is_function,
        terms.start,
        terms.stop,
        window,
    )
    keys, counts = np.unique(keys, return_counts=True)
    return Pairs.from_keys(keys), counts


def read_snippets(index: Index, pairs: Pairs, settings: Settings) -> tuple[Index, Snippets]:
    """The snippets, and the part of the index in which their spans lie."""
    index = index.around(np.unique(pairs.rarer), settings.window + 1 + settings.context)
    return index, find_snippets(index, pairs, settings)


def find_snippets(index: Index, pairs: Pairs, settings: Settings) -> Snippets:
    """Returns the distinct snippets of `pairs` in `index`.

    Past `max_snippets` a pair keeps the lowest hashes, wherever in the corpus they are.
    """
    rows, spans, hashes = _find(
        index.tokens,
        index.terms,
        index.starts,
        index.positions,
        index.word_of_token,
        index.is_function,
        pairs.rarer,
        pairs.commoner,
        settings.window,
        settings.context,
        settings.seed,
    )
    return Snippets(*_sample(rows, spans, hashes, len(pairs.rarer), settings.max_snippets))


@compiled(inline="always")
def term_end(terms: np.ndarray, start: int) -> int:
    """Returns the position after the term that begins at `start`."""
    stop = start + 1
    while terms[stop] == INSIDE_TERM:
        stop += 1
    return stop


@compiled(inline="always")
def snippet_bounds(
    tokens: np.ndarray, terms: np.ndarray, first: int, second: int, context: int
) -> tuple[int, int]:
    """Returns the start and stop of a snippet: two terms, and `context` tokens each side in the sentence."""
    start, end = first, term_end(terms, second)
    stop = end
    while first - start < context and tokens[start - 1] != BREAK_ID:
        start -= 1
    while stop - end < context and tokens[stop] != BREAK_ID:
        stop += 1
    return start, stop


@compiled(inline="always")
def _partners(tokens: np.ndarray, terms: np.ndarray, position: int, window: int, found: np.ndarray) -> int:
    """Fill `found` with the positions of the terms that are within the window, and return how many."""
    size = 0
    end = term_end(terms, position)
    for other in range(end, end + window + 1):
        if tokens[other] == BREAK_ID:
            break
        if terms[other] >= 0:
            found[size] = other
            size += 1
    other = position - 1
    while tokens[other] != BREAK_ID and position - other - 1 <= window:
        while terms[other] == INSIDE_TERM:
            other -= 1
        if terms[other] >= 0:
            found[size] = other
            size += 1
        other -= 1
    return size


@compiled
def _cooccurrences(
    tokens: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
    is_function: np.ndarray,
    first_term: int,
    stop_term: int,
    window: int,
) -> np.ndarray:
    found = np.empty(2 * window + 2, np.int64)
    keys = np.empty((starts[stop_term] - starts[first_term]) * len(found), np.int64)
    size = 0
    for term in range(first_term, stop_term):
        if is_function[term]:
            continue
        for position in positions[starts[term] : starts[term + 1]]:
            for place in range(_partners(tokens, terms, position, window, found)):
                partner = terms[found[place]]
                if partner < term and not is_function[partner]:
                    keys[size] = (term << 32) | partner
                    size += 1
    return keys[:size]


@compiled
def _find(
    tokens: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
    word_of_token: np.ndarray,
    is_function: np.ndarray,
    rarer: np.ndarray,
    commoner: np.ndarray,
    window: int,
    context: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every snippet's row (twice the pair, plus one if the commoner term is first), span and hash."""
    found = np.empty(2 * window + 2, np.int64)
    owners = np.unique(rarer)
    capacity = (starts[owners + 1] - starts[owners]).sum() * len(found)
    rows, spans, hashes = (
        np.empty(capacity, np.int64),
        np.empty((capacity, 2), np.int64),
        np.empty(capacity, np.int64),
    )
    pair_of = np.full(len(is_function), -1, np.int64)
    size = stop_pair = 0
    for term in owners:
        first_pair = stop_pair
        while stop_pair < len(rarer) and rarer[stop_pair] == term:
            if not is_function[term] and not is_function[commoner[stop_pair]]:
                pair_of[commoner[stop_pair]] = stop_pair
            stop_pair += 1
        for position in positions[starts[term] : starts[term + 1]]:
            for place in range(_partners(tokens, terms, position, window, found)):
                other = found[place]
                pair = pair_of[terms[other]]
                if pair < first_pair:
                    continue
                first, second = min(position, other), max(position, other)
                start, stop = snippet_bounds(tokens, terms, first, second, context)
                value = mix(seed ^ ((first - start) << 32) ^ ((second - start) << 48))
                for inside in range(start, stop):
                    value = mix(value ^ word_of_token[tokens[inside]])
                rows[size] = 2 * pair + (other < position)
                spans[size, 0], spans[size, 1] = first, second
                hashes[size] = value
                size += 1
    return rows[:size], spans[:size], hashes[:size]


@compiled
def _sample(
    rows: np.ndarray, spans: np.ndarray, hashes: np.ndarray, pair_count: int, cap: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ends = np.zeros(pair_count + 1, np.int64)
    for row in rows:
        ends[row // 2 + 1] += 1
    bounds = np.cumsum(ends)
    next_free, by_pair = bounds.copy(), np.empty(len(rows), np.int64)
    for snippet, row in enumerate(rows):
        by_pair[next_free[row // 2]] = snippet
        next_free[row // 2] += 1

    starts, counts = np.zeros(2 * pair_count + 1, np.int64), np.zeros(pair_count, np.int64)
    kept = np.empty((len(rows), 2), np.int64)
    size = 0
    for pair in range(pair_count):
        own = by_pair[bounds[pair] : bounds[pair + 1]]
        if len(own) > 1:
            own = own[np.argsort(hashes[own])]
        for snippet in own:
            if counts[pair] == 0 or hashes[snippet] != hashes[own[counts[pair] - 1]]:
                own[counts[pair]] = snippet
                counts[pair] += 1
        for row in (2 * pair, 2 * pair + 1):
            for snippet in own[: min(cap, counts[pair])]:
                if rows[snippet] == row:
                    kept[size, 0], kept[size, 1] = spans[snippet, 0], spans[snippet, 1]
                    size += 1
            starts[row + 1] = size
    return starts, kept[:size], counts


def pair_blocks(index: Index, pairs: Pairs) -> list[slice]:
    """Runs of pairs of about equal work. All the pairs of one rarer term stay together."""
    pair_counts = np.bincount(pairs.rarer, minlength=len(index))
    starts = np.concatenate([[0], np.cumsum(pair_counts)])
    costs = np.where(pair_counts > 0, index.costs + pair_counts, 0)
    runs = (slice(starts[terms.start], starts[terms.stop]) for terms in blocks(costs, OCCURRENCES_PER_TASK))
    return [run for run in runs if run.stop > run.start]

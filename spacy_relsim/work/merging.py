"""Merges of many tasks' results that hold only a part of them in memory at a time."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np

from .stages import Results, Work, blocks

_BUCKETS = 4093
_ROWS_PER_MERGE = 1_500_000

Columns = tuple[np.ndarray, ...]


class Tallies(NamedTuple):
    """Distinct keys with a row of counts each. Those of bucket b are starts[b]:starts[b + 1]."""

    starts: np.ndarray
    keys: np.ndarray  # int64, one or a row of them
    counts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, counts: np.ndarray) -> "Tallies":
        """Returns distinct `keys` and their `counts`, sorted into buckets."""
        buckets = ((keys if keys.ndim == 1 else keys[:, 0]) % _BUCKETS).astype(np.uint16)
        order = np.argsort(buckets, kind="stable")
        starts = np.concatenate([[0], np.cumsum(np.bincount(buckets, minlength=_BUCKETS))])
        return cls(starts, keys[order], counts.astype(np.min_scalar_type(counts.max(initial=0)))[order])


def add_up(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and the sums of their counts."""
    if not len(keys):
        return keys, counts.astype(np.int64)
    order = np.argsort(keys) if keys.ndim == 1 else np.lexsort(keys.T)
    keys = keys[order]
    is_new = np.ones(len(keys), bool)
    is_new[1:] = (keys[1:] != keys[:-1]).reshape(len(keys) - 1, keys[0].size).any(axis=1)
    starts = np.flatnonzero(is_new)
    return keys[starts], np.add.reduceat(counts[order], starts, dtype=np.int64)


def keys_where(
    title: str, parts: Results[Tallies], is_wanted: Callable[[np.ndarray, np.ndarray], np.ndarray], work: Work
) -> np.ndarray:
    """The keys that `is_wanted` picks, given keys and their total counts, in no particular order."""

    def merge(buckets: range) -> np.ndarray:
        keys, counts = [], []
        for part in parts:
            rows = slice(part.starts[buckets.start], part.starts[buckets.stop])
            keys.append(part.keys[rows].copy())  # a view would hold the file open
            counts.append(part.counts[rows].copy())
        distinct, totals = add_up(np.concatenate(keys), np.concatenate(counts))
        return distinct[is_wanted(distinct, totals)]

    sizes = total(np.diff(part.starts) for part in parts)
    return concatenated((keys,) for keys in work.map(title, merge, blocks(sizes, _ROWS_PER_MERGE)))[0]


def total(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """Returns the sum of arrays of one shape, holding two at a time."""
    return reduce(np.add, arrays)


def concatenated(parts: Iterable[Columns]) -> Columns:
    """Each column of the parts, end to end. Parts are copied as they come, so that few files are open."""
    copies = [[np.array(column) for column in part] for part in parts]
    return tuple(np.concatenate(column) for column in zip(*copies, strict=True))


def highest(parts: Iterable[tuple[np.ndarray, np.ndarray]], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `count` keys of highest priority in `parts`, with their priorities.

    They keep their order. Of equals, the first win.
    """
    held: list[tuple[np.ndarray, np.ndarray]] = []
    floor = -np.inf
    for keys, priorities in parts:
        held.append((keys[priorities > floor], priorities[priorities > floor]))
        if sum(len(keys) for keys, _ in held) > 2 * count:
            held = [_cut(held, count)]
            floor = held[0][1].min()
    return _cut(held, count)


def _cut(parts: list[tuple[np.ndarray, np.ndarray]], count: int) -> tuple[np.ndarray, np.ndarray]:
    keys, priorities = (np.concatenate(column) for column in zip(*parts, strict=True))
    if len(keys) <= count:
        return keys, priorities
    least = np.partition(priorities, -count)[-count]
    is_kept = priorities > least
    is_kept[np.flatnonzero(priorities == least)[: count - is_kept.sum()]] = True
    return keys[is_kept], priorities[is_kept]

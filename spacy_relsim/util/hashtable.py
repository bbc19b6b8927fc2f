"""A hash table from 64-bit keys to row numbers, held in one array so that compiled loops can share it."""

import numpy as np

from .compiled import compiled

MISSING = -1
_KEYS_PER_FILTER_WORD = 8


@compiled
def mix(value: int) -> int:
    """Scramble a number into a non-negative one, the same on every machine."""
    bits = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64((bits ^ (bits >> np.uint64(32))) >> np.uint64(1))  # type: ignore[return-value]


@compiled
def build_table(keys: np.ndarray) -> np.ndarray:
    """Returns a hash table from each of the distinct `keys` to its row."""
    size = 8
    while size < 3 * len(keys):
        size *= 2
    table = np.full((size, 2), MISSING, np.int64)
    for row, key in enumerate(keys):
        slot = mix(key) & (size - 1)
        while table[slot, 1] != MISSING:
            slot = (slot + 1) & (size - 1)
        table[slot, 0] = key
        table[slot, 1] = row
    return table


@compiled(inline="always")
def row_of(table: np.ndarray, key: int) -> int:
    """Returns the row of `key` in `table`, or MISSING."""
    last = len(table) - 1
    slot = mix(key) & last
    while table[slot, 0] != key and table[slot, 1] != MISSING:
        slot = (slot + 1) & last
    return table[slot, 1]


@compiled
def build_bloom_filter(keys: np.ndarray) -> np.ndarray:
    """A Bloom filter, small enough to stay in the processor's cache where the table cannot."""
    size = 1
    while size * _KEYS_PER_FILTER_WORD < len(keys):
        size *= 2
    bloom_filter = np.zeros(size, np.int64)
    for key in keys:
        word, bits = _bloom_bits(key, size)
        bloom_filter[word] |= bits
    return bloom_filter


@compiled(inline="always")
def _bloom_bits(key: int, size: int) -> tuple[int, int]:
    mixed = mix(key)
    return mixed >> 24 & (size - 1), 1 << (mixed >> 50 & 63) | 1 << (mixed >> 56 & 63)


@compiled
def rows_of_keys(table: np.ndarray, bloom_filter: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """`row_of` for many keys, most of them missing, without waiting for memory at each."""
    rows, passed = np.full(len(keys), MISSING, np.int64), np.empty(len(keys) + 1, np.int64)
    count = 0
    for place in range(len(keys)):
        word, bits = _bloom_bits(keys[place], len(bloom_filter))
        passed[count] = place
        count += bloom_filter[word] & bits == bits
    for place in passed[:count]:
        rows[place] = row_of(table, keys[place])
    return rows

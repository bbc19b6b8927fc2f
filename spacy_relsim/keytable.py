"""A hash table from 64-bit keys to row numbers, held in one array so that compiled loops can share it."""

import numpy as np
from numba import njit

MISSING = -1


@njit(cache=True, nogil=True)
def mix(value: int) -> int:
    """Scramble a number into a non-negative one, the same on every machine."""
    bits = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64((bits ^ (bits >> np.uint64(32))) >> np.uint64(1))  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def build_table(keys: np.ndarray) -> np.ndarray:
    """The keys must differ from each other."""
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


@njit(cache=True, nogil=True, inline="always")
def row_of(table: np.ndarray, key: int) -> int:
    last = len(table) - 1
    slot = mix(key) & last
    while table[slot, 0] != key and table[slot, 1] != MISSING:
        slot = (slot + 1) & last
    return table[slot, 1]

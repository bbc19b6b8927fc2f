"""Vectors at two bits a dimension, which keeps a cosine of about 0.94 with the originals."""

from typing import NamedTuple

import numpy as np

# The Lloyd-Max quantiser of a standard normal variable.
_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_EDGES = (_LEVELS[1:] + _LEVELS[:-1]) / 2
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
_LEVELS_OF_BYTE = _LEVELS[np.arange(256)[:, None] >> _SHIFTS & 3]


class PackedVectors(NamedTuple):
    codes: np.ndarray  # four dimensions a byte
    scales: np.ndarray  # of each dimension

    @classmethod
    def of(cls, vectors: np.ndarray) -> "PackedVectors":
        """The vectors should be of one length."""
        scales = np.sqrt(np.einsum("ij,ij->j", vectors, vectors) / max(1, len(vectors)), dtype=np.float32)
        levels = np.sum([vectors > edge * scales for edge in _EDGES], axis=0, dtype=np.uint8)
        levels = np.pad(levels, ((0, 0), (0, -len(scales) % 4)))
        quads = levels.reshape(len(vectors), levels.shape[1] // 4, 4) << _SHIFTS
        return cls(quads.sum(axis=2, dtype=np.uint8), scales)

    def rows(self, rows: np.ndarray | list[int]) -> np.ndarray:
        levels = _LEVELS_OF_BYTE.take(self.codes.take(rows, axis=0), axis=0)
        return levels.reshape(len(rows), 4 * self.codes.shape[1])[:, : len(self.scales)] * self.scales

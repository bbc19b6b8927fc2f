"""The parts of Lucene's BM25 by which added terms are weighed."""

import math
from typing import TypeVar

import numpy as np

Numbers = TypeVar("Numbers", float, np.ndarray)

_K1, _B = 1.2, 0.75


def saturated(counts: Numbers, relative_lengths: Numbers) -> Numbers:
    """The score without IDF, for counts in documents that are so many times as long as the mean."""
    return counts / (counts + _K1 * (1 - _B + _B * relative_lengths))


def idf(holders: float, documents: int) -> float:
    """The inverse document frequency of a term that so many of the documents hold."""
    return math.log((max(documents, holders) + 1) / (holders + 0.5))


def idfs(holders: np.ndarray, documents: int) -> np.ndarray:
    """As `idf`, for many terms."""
    return np.log((documents + 1) / (holders + 0.5), dtype=np.float32)

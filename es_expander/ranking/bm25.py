"""The parts of Lucene's BM25 that weights are worked out with."""

import math


def idf(matches: float, documents: int) -> float:
    """The inverse document frequency of a term that `matches` of the documents hold."""
    return math.log(1 + (max(documents, matches) - matches + 0.5) / (matches + 0.5))

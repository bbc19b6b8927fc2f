"""Sahami and Heilman's measure, as section 2 of Bollegala et al. 2009 gives it."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

Snippets = Sequence[Sequence[str]]  # of words


def sahami_heilman(first: Snippets, second: Snippets, idf: Callable[[str], float]) -> float:
    """c(P) · c(Q), where c is the centroid of the snippets' TF-IDF vectors, each at unit length."""
    one, other = _centroid(first, idf), _centroid(second, idf)
    return float(sum(weight * other.get(word, 0) for word, weight in one.items()))


def _centroid(snippets: Snippets, idf: Callable[[str], float]) -> dict[str, float]:
    centroid: dict[str, float] = {}
    for words in snippets:
        weights = {word: count * idf(word) for word, count in Counter(words).items()}
        length = math.hypot(*weights.values()) or 1
        for word, weight in weights.items():
            centroid[word] = centroid.get(word, 0) + weight / length / len(snippets)
    return centroid

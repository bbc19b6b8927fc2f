"""Feeds the measures that need no training from a source."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from ..scoring.model import StoredModel
from ..sources.protocol import Source, UnsupportedError
from ..sources.text_index import TextSource
from . import page_counts
from .codc import codc
from .sahami_heilman import sahami_heilman
from .swd import swd

Pair = tuple[str, str]

# Not tuned.
_PAGES = 100  # retrieved for each query of SWD
_SAHAMI_SNIPPETS = 200
_CODC_SNIPPETS = 600
_UNCOUNTED_PAGES = 1000


def _counts(source: Source, pairs: Sequence[Pair]) -> list[tuple[int, int, int, int]]:
    queries = list(dict.fromkeys(query for a, b in pairs for query in ((a,), (b,), (a, b))))
    counts, total = dict(zip(queries, source.page_counts(queries), strict=True)), source.page_total()
    # A web engine's counts are estimates, and can put more pages under both terms than under one.
    return [(p := counts[a,], q := counts[b,], min(counts[a, b], p, q), total) for a, b in pairs]


def page_count_scores(formula: Callable[..., float], source: Source, pairs: Sequence[Pair]) -> np.ndarray:
    """Returns `formula` of each pair's page counts."""
    return np.array([formula(*counts) for counts in _counts(source, pairs)])


def page_count_features(source: Source, pairs: Sequence[Pair]) -> np.ndarray:
    """Returns a row for each pair: its Jaccard, Dice, overlap and PMI."""
    formulas = page_counts.jaccard, page_counts.dice, page_counts.overlap, page_counts.pmi
    return np.array([[formula(*counts) for formula in formulas] for counts in _counts(source, pairs)])


def term_pages(source: Source, pairs: Sequence[Pair]) -> np.ndarray:
    """Returns a row for each pair: the pages of each of its terms."""
    terms = list(dict.fromkeys(term for pair in pairs for term in pair))
    try:
        pages = dict(zip(terms, source.page_counts([(term,) for term in terms]), strict=True))
    except UnsupportedError:  # such an engine gives as many snippets of each pair, so its counts are rates
        pages = dict.fromkeys(terms, _UNCOUNTED_PAGES)
    return np.array([[pages[first], pages[second]] for first, second in pairs])


def swd_scores(source: Source, pairs: Sequence[Pair]) -> np.ndarray:
    """Returns Menaha and Anupriya's distance for each pair."""
    return np.array([swd(source.term_frequencies(*pair, _PAGES)) for pair in pairs])


def codc_scores(source: Source, pairs: Sequence[Pair], lang: str) -> np.ndarray:
    """Returns Chen et al.'s co-occurrence double check for each pair."""

    def counts_in(own: str, other: str) -> list[int]:
        snippets = TextSource.of(source.term_snippets(own, _CODC_SNIPPETS), lang)
        return snippets.counts_by_page(own, other).sum(axis=0).tolist()

    return np.array([codc(*counts_in(first, second), *counts_in(second, first)) for first, second in pairs])


def sahami_heilman_scores(source: Source, pairs: Sequence[Pair], model: StoredModel) -> np.ndarray:
    """Returns Sahami and Heilman's kernel for each pair.

    IDF comes from the model's counts, since asking the source would take a query for every word.
    """
    vocabulary, total = model.vocabulary, model.metadata.counts["tokens"]

    def idf(word: str) -> float:
        term = vocabulary.find(word)
        return math.log(total / (1 if term is None else 1 + vocabulary.counts[term]))

    def snippets(term: str) -> list[list[str]]:
        texts = source.term_snippets(term, _SAHAMI_SNIPPETS)
        words = (re.findall(r"[^\W\d_]{2,}", text.casefold()) for text in texts)
        return [
            [vocabulary.inflections.get(w, w) for w in own if w not in vocabulary.stop_words] for own in words
        ]

    return np.array([sahami_heilman(snippets(first), snippets(second), idf) for first, second in pairs])

"""Lays a source's snippets out as a small corpus, so that the compiled pattern code can read them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..corpus.index import Index
from ..corpus.phrases import NO_TERM
from ..corpus.snippets import Snippets
from ..lang import get_language
from ..patterns.extraction import PatternSet, tally_patterns
from ..patterns.relational import either_order
from ..settings import Settings
from .protocol import Snippet

Found = Sequence[Sequence[Snippet]]  # for each pair

_VARIABLES = {"X": 0, "Y": 1}
_OTHER_WORD = 1


class PatternReader:
    """Counts the patterns that are spelt `texts` in a source's snippets."""

    def __init__(self, texts: Sequence[str], settings: Settings) -> None:
        self.texts = texts
        self._ids = _word_ids(" ".join(texts).split(" "), settings)
        self.patterns = PatternSet.from_texts(texts, list(self._ids), settings)

    def corpus(self, found: Found) -> tuple[Index, Snippets]:
        """Returns each pair's snippets in `found` as an index, and their places in it."""
        return _as_corpus(found, self._ids)

    def frequencies(self, found: Found) -> sparse.csr_array:
        """f(a, b, p), whichever term comes first."""
        return either_order(self.patterns.frequencies(*self.corpus(found)))


def frequent_patterns(found: Found, settings: Settings) -> list[str]:
    """Returns the texts of the patterns in `found` that are as frequent and short as `settings` ask."""
    counts = Counter(word for own in found for one in own for word in (*one.before, *one.between, *one.after))
    ids = _word_ids([word for word, _ in counts.most_common()], settings)
    keys, tallies = tally_patterns(*_as_corpus(found, ids), settings)
    texts = PatternSet(keys[tallies[:, 0] > settings.min_pattern_count], list(ids), settings).texts
    return [text for text in texts if len(text) <= (settings.max_pattern_chars or len(text))]


def _word_ids(words: Sequence[str], settings: Settings) -> dict[str, int]:
    negations = get_language(settings.lang).pattern_negations
    distinct = dict.fromkeys(["", " ", *negations, *words])  # a sentence break, and any other word
    return dict(zip(distinct, range(len(distinct)), strict=True))


def _as_corpus(found: Found, ids: dict[str, int]) -> tuple[Index, Snippets]:
    words, spans, starts = [""], [], [0]
    for own in found:
        for is_reversed in (False, True):
            for snippet in own:
                if snippet.is_reversed == is_reversed:
                    first = len(words) + len(snippet.before)
                    spans.append((first, first + 1 + len(snippet.between)))
                    words += (
                        *snippet.before,
                        "XY"[is_reversed],
                        *snippet.between,
                        "YX"[is_reversed],
                        *snippet.after,
                        "",
                    )
            starts.append(len(spans))
    tokens = np.array([ids.get(word, _OTHER_WORD) for word in words], np.int32)
    terms = np.array([_VARIABLES.get(word, NO_TERM) for word in words], np.int32)
    none = np.zeros(1, np.int64)
    index = Index(
        tokens, terms, none, none, none, list(ids), np.arange(len(ids), dtype=np.int32), np.zeros(2, bool)
    )
    counts = np.array(list(map(len, found)), np.int64)
    return index, Snippets(np.array(starts), np.array(spans, np.int64).reshape(-1, 2), counts)

"""Which words of a query's top hits are worth adding to it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacy_relsim import Model

from ..ranking.bm25 import K1, B
from ..synonyms.thesaurus import Thesaurus

# Tuned on the development queries that docs/benchmarks.md names.
_FOCUS = 4  # the power of a hit's score by which it counts
_FIT_WEIGHT = 1.5
_FIT_OF_UNKNOWN = 0.25
# Not tuned.
_CANDIDATES = 60  # which bounds what is asked of the index
_COUNT_SMOOTHING = 100

_WORD = re.compile(r"\w+(?:['.,]\w+)*")
_MAX_WORD_CHARS = 40
_UNWANTED = ("antonym", "sibling")


def words_in(text: str) -> list[re.Match[str]]:
    """Where the words of a text stand, less any that are too long to be one."""
    return [word for word in _WORD.finditer(text) if len(word[0]) <= _MAX_WORD_CHARS]


@dataclass(frozen=True)
class TermChooser:
    """Weighs the words of the top hits by how often they occur and how well they fit the typed ones."""

    model: Model
    thesaurus: Thesaurus

    def content_words(self, text: str) -> list[str]:
        """The words of the text that are no stop words."""
        stop_words = self.model.vocabulary.stop_words
        return [word[0] for word in words_in(text) if word[0].casefold() not in stop_words]

    def weights(self, typed: Mapping[str, float], hits: Sequence[tuple[float, str]]) -> dict[str, float]:
        """Words with their weights, from each typed word's IDF and each hit's score and text."""
        weights = self._shared_words(hits)
        vocabulary = self.model.vocabulary

        def estimated_value(word: str) -> float:
            """The model's counts stand in for the index's, which are asked only for the best."""
            term = vocabulary.find(word)
            count = 0 if term is None else int(vocabulary.counts[term])
            return weights[word] * math.log(1 + int(vocabulary.counts[0]) / (count + _COUNT_SMOOTHING))

        best = sorted(weights, key=estimated_value, reverse=True)[:_CANDIDATES]
        fits = {word: self._fit(word, typed) for word in best}
        return {
            word: weights[word] * (1 + _FIT_WEIGHT * fit) for word, fit in fits.items() if fit is not None
        }

    def _shared_words(self, hits: Sequence[tuple[float, str]]) -> dict[str, float]:
        """Each word's BM25 without IDF, summed over the hits. Its commonest form speaks for the others."""
        key = self.thesaurus.key
        documents = [[word.lower() for word in self.content_words(text) if len(word) > 1] for _, text in hits]
        forms = Counter(word for words in documents for word in words)
        usual = {key(form): form for form, _ in reversed(forms.most_common())}
        weights: dict[str, float] = dict.fromkeys(usual.values(), 0.0)
        word_total = max(forms.total(), 1)
        top_score = max((score for score, _ in hits), default=0)
        for (score, _), words in zip(hits, documents, strict=True):
            share = (score / top_score) ** _FOCUS if top_score else 1
            saturation = K1 * (1 - B + B * len(words) * len(hits) / word_total)
            for folded, count in Counter(map(key, words)).items():
                weights[usual[folded]] += share * count / (count + saturation)
        return {word: weight for word, weight in weights.items() if weight}

    def _fit(self, word: str, typed: Mapping[str, float]) -> float | None:
        """Its mean score with the typed words, or None if it must not be added to them."""
        key = self.thesaurus.key
        is_typed = key(word) in map(key, typed)
        total = 0.0
        for other, idf in typed.items():
            why = self.model.explain(other, word)
            if not is_typed and (why.relation in _UNWANTED or self.thesaurus.is_barred(other, word)):
                return None
            total += idf * (_FIT_OF_UNKNOWN if why.unknown else why.score)
        return total / sum(typed.values())

"""Which words of a query's top hits are worth adding to it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacy_relsim import Model

from ..synonyms.thesaurus import Thesaurus

_WORD = re.compile(r"\w+(?:['.,]\w+)*")
_MAX_WORD_CHARS = 40
_CANDIDATES = 60  # which bounds what is asked of the index
_FOCUS = 4  # the power of a hit's score by which it counts
_K1, _B = 1.2, 0.75  # BM25's
_FIT_WEIGHT = 1.5
_FIT_OF_UNKNOWN = 0.25
_UNWANTED = ("antonym", "sibling")


def words_in(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if len(word[0]) <= _MAX_WORD_CHARS]


@dataclass(frozen=True)
class WordChooser:
    model: Model
    thesaurus: Thesaurus

    def is_content(self, word: str) -> bool:
        return word.casefold() not in self.model.vocabulary.stop_words

    def candidates(self, typed: Mapping[str, float], hits: Sequence[tuple[float, str]]) -> dict[str, float]:
        """Words with their weights, from each typed word's IDF and each hit's score and text."""
        weights = self._shared_words(hits)
        vocabulary = self.model.vocabulary

        def promise(word: str) -> float:
            """The model's counts stand in for the index's, which are asked only for the best."""
            term = vocabulary.find(word)
            count = 0 if term is None else int(vocabulary.counts[term])
            return weights[word] * math.log(1 + int(vocabulary.counts[0]) / (count + 100))

        best = sorted(weights, key=promise, reverse=True)[:_CANDIDATES]
        fits = {word: self._fit(word, typed) for word in best}
        return {
            word: weights[word] * (1 + _FIT_WEIGHT * fit) for word, fit in fits.items() if fit is not None
        }

    def _shared_words(self, hits: Sequence[tuple[float, str]]) -> dict[str, float]:
        """Each word's BM25 without IDF, summed over the hits. Its commonest form speaks for the others."""
        key = self.thesaurus.key
        documents = [
            [word for match in words_in(text) if len(word := match[0].lower()) > 1 and self.is_content(word)]
            for _, text in hits
        ]
        forms = Counter(word for words in documents for word in words)
        usual = {key(form): form for form, _ in reversed(forms.most_common())}
        weights: dict[str, float] = dict.fromkeys(usual.values(), 0.0)
        word_total = max(forms.total(), 1)
        top_score = max((score for score, _ in hits), default=0)
        for (score, _), words in zip(hits, documents, strict=True):
            share = (score / top_score) ** _FOCUS if top_score else 1
            saturation = _K1 * (1 - _B + _B * len(words) * len(hits) / word_total)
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

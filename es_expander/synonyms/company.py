"""How well a term would keep company, in the index, with the typed words around a span."""

from collections.abc import Collection, Sequence
from math import log1p
from typing import NamedTuple

from spacy_relsim.lang.words import Word

from ..backend.index_words import IndexWords, Terms, together

_NEAREST = 3


class Company(NamedTuple):
    """Only typed words that the index has, and no stop words."""

    left: str  # the word just before the span, if any
    right: str
    others: tuple[str, ...]  # the nearest first

    @classmethod
    def around(
        cls, start: int, end: int, typed: Sequence[Word], words: IndexWords, stop_words: Collection[str]
    ) -> "Company":
        before = [word for word in typed if word.end <= start][: -2 * _NEAREST - 1 : -1]
        after = [word for word in typed if word.start >= end][: 2 * _NEAREST]
        usable = {
            word: (place, -word.start)
            for side in (before, after)
            for place, word in enumerate(side)
            if word.text not in stop_words and words.count(word.text)
        }
        left, right = (side[0].text if side and side[0] in usable else "" for side in (before, after))
        nearest = dict.fromkeys(word.text for word in sorted(usable, key=usable.__getitem__))
        return cls(left, right, tuple(nearest)[:_NEAREST])

    def wanted(self, term: str) -> list[Terms]:
        """What `features` needs to be counted."""
        pairs = [together(term, other) for other in self.others[:2]]
        return [(term,), *self._phrases(term), *pairs, together(term, *self.others)]

    def features(self, term: str, words: IndexWords, prefix: str = "") -> dict[str, float]:
        count, met = words.count(term), [words.count(*together(term, other)) for other in self.others[:2]]
        lifts = [words.lift(term, other) for other in self.others[:2]]
        beside = [words.count(*phrase) for phrase in self._phrases(term)]
        features = {
            "count": log1p(count),
            "is absent": not count,
            "most beside": log1p(max(beside, default=0)),
            "least beside": log1p(min(beside, default=0)),
            "share beside": max(beside, default=0) / (count + 1),
            "most with": log1p(max(met, default=0)),
            "least with": log1p(min(met, default=0)),
            "with all": log1p(words.count(*together(term, *self.others))) if self.others else 0,
            "most lift": max(lifts, default=0),
            "least lift": min(lifts, default=0),
        }
        return {prefix + name: value for name, value in features.items()}

    def _phrases(self, term: str) -> list[tuple[str]]:
        return [(f"{self.left} {term}",)] * bool(self.left) + [(f"{term} {self.right}",)] * bool(self.right)

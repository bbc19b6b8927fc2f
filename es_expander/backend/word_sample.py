"""The words of a random sample of an index, held so that most questions about a word need no request."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from spacy_relsim.lang.normalise import clean, without_accents
from spacy_relsim.lang.words import is_letters, words_of

_MAX_WORD_CHARS = 40
_CACHED_TERMS = 20_000
_SERIALS = count()
# Not tuned.
_COMPANY_WINDOW = 8  # words on each side
_COMPANY_USES = 200  # that are read
_COMPANY_WORDS = 40

Document = Iterable[tuple[str, str]]  # each text, after the name of its field


class Company(NamedTuple):
    """The words that are typical near a term."""

    uses: int
    weights: dict[str, float]  # the heaviest first


class SampleBuilder:
    """Takes documents a page at a time, so that only their word numbers are kept."""

    def __init__(self) -> None:
        self.word_ids: dict[str, int] = defaultdict(count(1).__next__)  # 0 ends a text
        self.tokens = array("i")
        self.texts: list[tuple[int, str, int]] = []  # the document, the field and the length
        self.documents = 0

    def add(self, document: Document) -> None:
        for field, text in document:
            words = words_of(text)
            self.tokens.extend([*map(self.word_ids.__getitem__, words), 0])
            self.texts.append((self.documents, field, len(words) + 1))
        self.documents += 1


class WordSample:
    """Read-only, so threads can share one. A term is a word or phrase, and is found in any inflection."""

    def __init__(
        self, read: SampleBuilder, total: int, is_whole: bool, base_of: Callable[[str], str]
    ) -> None:
        self.documents, self.total = read.documents, total
        self.serial = next(_SERIALS)  # names it in a cache that must not keep it alive
        self.is_whole = is_whole  # so that what it lacks, the index lacks
        self._base_of, self._word_ids = base_of, dict(read.word_ids)
        self.words = self._word_ids.keys()
        self._base_ids = {"": 0}
        bases = [self._base_ids.setdefault(base_of(word), len(self._base_ids)) for word in self._word_ids]
        self._bases = list(self._base_ids)
        self._words = np.array(read.tokens, np.int32)
        self._tokens = np.array([0, *bases], np.int32)[self._words]
        self._field_ids = {name: at for at, name in enumerate(dict.fromkeys(own[1] for own in read.texts))}
        self._text_documents = np.array([own[0] for own in read.texts], np.int32)
        self._text_fields = np.array([self._field_ids[own[1]] for own in read.texts], np.int32)
        lengths = np.array([own[2] for own in read.texts], np.int32)
        self._texts = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self._order = np.argsort(self._tokens, kind="stable").astype(np.int32)
        uses = np.bincount(self._tokens, minlength=len(self._bases))
        self._starts = np.concatenate([[0], np.cumsum(uses)])
        bases_in_order, documents = self._tokens[self._order], self._text_documents[self._texts[self._order]]
        is_first = (np.diff(bases_in_order, prepend=0) != 0) | (np.diff(documents, prepend=-1) != 0)
        self._holders = np.bincount(bases_in_order[is_first & (bases_in_order > 0)], minlength=len(uses))
        self._rarity = np.log1p(len(self._tokens) / (2 * _COMPANY_WINDOW * np.maximum(uses, 1)))
        self._rarity[[not is_letters(base) for base in self._bases]] = 0
        self._by_initial: dict[str, list[str]] = {}
        self._plain_words = [
            word for word in self._word_ids if is_letters(word) and len(word) <= _MAX_WORD_CHARS
        ]
        for word in self._plain_words:
            self._by_initial.setdefault(word[0], []).append(word)
        self._by_letters: dict[str, list[str]] = {}
        for word in self._word_ids:
            if not (word.isascii() and word.isalnum()) and (letters := _letters_of(word)) != word:
                self._by_letters.setdefault(letters, []).append(word)
        self.count = lru_cache(_CACHED_TERMS)(self._count)
        self.company = lru_cache(_CACHED_TERMS // 10)(self._company)

    def has_word(self, word: str) -> bool:
        """Just as it is written, in lower case."""
        return word in self._word_ids

    def written_as(self, word: str) -> list[str]:
        """The words that differ from it only in accents, apostrophes or the width of their letters."""
        letters = _letters_of(word)
        found = [*[letters] * self.has_word(letters), *self._by_letters.get(letters, ())]
        return [other for other in found if other != word]

    def holders(self, bases: Iterable[str]) -> np.ndarray:
        """The documents that hold each of these base forms."""
        return self._holders[[self._base_ids.get(base, 0) for base in bases]]

    def near_words(self, word: str, edits: int) -> list[tuple[str, int]]:
        """The words within so many edits, and how many. Those with its first letter, if there are any."""
        own = self._by_initial.get(word[0], ())
        found = process.extract(word, own, scorer=OSA.distance, score_cutoff=edits, limit=None)
        found = [one for one in found if one[1]] or process.extract(
            word, self._plain_words, scorer=OSA.distance, score_cutoff=1, limit=None
        )
        return [(other, int(distance)) for other, distance, _ in found]

    def together(self, term: str, other: str) -> int:
        """The documents that hold both terms."""
        one, two = sorted((self._documents(self._places(own)) for own in (term, other)), key=len)
        return int((two.take(two.searchsorted(one), mode="clip") == one).sum()) if len(one) else 0

    def likeness(self, term: str, other: str) -> float:
        """The cosine of the two terms' companies, in which neither term counts."""
        own = set(map(self._base_of, words_of(f"{term} {other}")))
        one, two = (
            {word: weight for word, weight in self.company(text).weights.items() if word not in own}
            for text in (term, other)
        )
        dot = sum(one[word] * two[word] for word in one.keys() & two.keys())
        return dot and dot / (math.hypot(*one.values()) * math.hypot(*two.values()))

    def _count(self, term: str, fields: tuple[str, ...] = (), as_written: bool = False) -> int:
        """The documents that hold the term, in these fields or in any."""
        if not len(places := self._places(term)):
            return 0
        if as_written:
            for offset, word in enumerate(words_of(term)):
                places = places[self._words[places + offset] == self._word_ids.get(word, -1)]
        if fields and len(places) and not self._field_ids.keys() <= set(fields):
            is_wanted = np.array([name in fields for name in self._field_ids])
            places = places[is_wanted[self._text_fields[self._texts[places]]]]
        return len(self._documents(places)) if len(places) else 0

    def _places(self, term: str) -> np.ndarray:
        """Where the term starts, in order."""
        ids = [self._base_ids.get(self._base_of(word), 0) for word in words_of(term)]
        if not ids or not all(ids):
            return self._order[:0]
        places = self._order[self._starts[ids[0]] : self._starts[ids[0] + 1]]
        for offset, base in enumerate(ids[1:], 1):
            places = places[self._tokens[places + offset] == base]
        return places

    def _documents(self, places: np.ndarray) -> np.ndarray:
        documents = self._text_documents[self._texts[places]]
        return np.concatenate([documents[:1], documents[1:][documents[1:] != documents[:-1]]])

    def _company(self, term: str) -> Company:
        places = self._places(term)
        read = places[:: len(places) // _COMPANY_USES + 1, None]
        around = (read + np.arange(-_COMPANY_WINDOW, _COMPANY_WINDOW + 1)).clip(0, len(self._tokens) - 1)
        near, counts = np.unique(
            self._tokens[around[self._texts[around] == self._texts[read]]], return_counts=True
        )
        weights = np.sqrt(counts) * self._rarity[near] * counts / (counts + 1)
        best = np.argsort(-weights)[:_COMPANY_WORDS]
        pairs = zip(near[best].tolist(), weights[best].tolist(), strict=True)
        return Company(len(places), {self._bases[base]: weight for base, weight in pairs if weight})


def _letters_of(word: str) -> str:
    return without_accents(clean(word)).replace("'", "")

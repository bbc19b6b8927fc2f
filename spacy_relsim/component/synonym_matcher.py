"""Finds the spans of a Doc that mean the same as one of many patterns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spacy.tokens import Doc

from ..api import Model
from ..scoring.resolver import MAX_SPAN_WORDS
from ..scoring.senses import Mention
from ..scoring.spelling import letters_of
from ..scoring.term import Reading, Term
from .token_context import mention_of

_INNER_TOKENS = {"-", "a", "an", "the", "'s", "’s"}
_CACHED_TEXTS = 100_000


class SynonymMatcher:
    """A span is scored against a pattern only if the pattern or its synonyms have every one of its words."""

    def __init__(self, model: Model, patterns: Sequence[str], threshold: float, use_context: bool) -> None:
        self._model, self._threshold, self._use_context = model, threshold, use_context
        self._terms = [model.resolver.resolve(pattern) for pattern in patterns]
        self._longest = MAX_SPAN_WORDS + 2 * max((len(self._keys(term)) for term in self._terms), default=0)
        # For each word, a bit for each pattern whose matches may have it, start with it, or end with it.
        self._bits: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for number, term in enumerate(self._terms):
            for keys, is_first, is_last in self._wordings(term):
                for key in keys:
                    self._bits[key][0] |= 1 << number
                self._bits[keys[0]][1] |= is_first << number
                self._bits[keys[-1]][2] |= is_last << number
        self._bits_of_token = lru_cache(_CACHED_TEXTS)(self._token_bits)

    def __call__(self, doc: Doc) -> Iterator[tuple[int, int, int, float]]:
        """Yields each match's start and end, the number of its pattern, and its score."""
        texts = [token.text for token in doc]
        bits = list(map(self._bits_of_token, texts))
        for start, (_, possible, _) in enumerate(bits):
            for last in range(start, min(start + self._longest, len(bits))) if possible else ():
                if last > start and texts[last].lower() in _INNER_TOKENS and not possible & bits[last][2]:
                    continue
                if not (possible := possible & bits[last][0]):
                    break
                if ending := possible & bits[last][2]:
                    yield from self._matches(doc, start, last + 1, ending)

    def _matches(self, doc: Doc, start: int, end: int, bits: int) -> Iterator[tuple[int, int, int, float]]:
        model, mention = self._model, None
        term = model.resolver.resolve(doc[start].text if end == start + 1 else doc[start:end].text)
        while bits:
            bits ^= 1 << (number := bits.bit_length() - 1)
            pattern = self._terms[number]
            score = 0.0 if model.decided.is_rejected(pattern, term) else model.decided.score(term, pattern)
            if self._use_context and score >= self._threshold and term.key != pattern.key:
                if doc[start].ent_type_ == "PERSON" and pattern.name.islower():
                    continue  # "Bill" is no invoice
                mention = mention or mention_of(model, doc, start, end)
                score = model.score_mentions(mention, Mention(pattern))
            if score >= self._threshold:
                yield start, end, number, score

    def _wordings(self, term: Term) -> Iterator[tuple[list[str], bool, bool]]:
        """The words of each synonym of the pattern or of a part, and whether it starts or ends a match."""
        keys, resolver, neighbours = self._keys(term), self._model.resolver, self._model.neighbours
        spans = [(at, at + size) for at in range(len(keys)) for size in range(1, MAX_SPAN_WORDS + 1)]
        for start, stop in {(0, len(keys)), *(span for span in spans if span[1] <= len(keys))}:
            edges, key = (start == 0, stop == len(keys)), " ".join(keys[start:stop])
            yield keys[start:stop], *edges
            yield [key.replace(" ", "")], *edges
            part = term if all(edges) else resolver.find(key)
            own = neighbours.scored(part, neighbours.candidates(part)) if part else []
            others = [other for other, score in own if score >= self._threshold]
            for other in [*others, *self._model.decided.accepted_for(part or resolver.resolve(key))]:
                yield self._keys(other), *edges

    def _keys(self, term: Term) -> list[str]:
        # What cannot be read has no words, but a decision may name it.
        words = self._model.resolver.words(term)
        return [letters_of(key) for word in words for key in word.key.split(" ")]

    def _token_bits(self, text: str) -> tuple[int, int, int]:
        term = self._model.resolver.resolve(text)
        own = [self._bits.get(key, (0, 0, 0)) for key in self._keys(term)]
        shared = -1
        for inner, _, _ in own:
            shared &= inner
        is_empty = term.reading is Reading.UNKNOWN and not any(map(str.isalnum, text))
        return (0, 0, 0) if is_empty else (shared, shared & own[0][1], shared & own[-1][2])

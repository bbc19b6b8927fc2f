"""Finds the spans of a Doc that mean the same as one of many patterns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter

from spacy.tokens import Doc, Span, Token

from ..api import Model
from ..lang import Language
from ..scoring.resolver import MAX_SPAN_WORDS
from ..scoring.senses import Mention
from ..scoring.spelling import letters_of
from ..scoring.term import Reading, Term
from .token_context import mention_of

_MAX_SHORT_FORM = 3  # letters
_TIED_CAPITALS = re.compile(r"[A-Z\d]+[-/][A-Z\d]+")
_CACHED_TEXTS = 100_000


class SynonymMatcher:
    """A span is scored against a pattern only if the pattern or its synonyms have every one of its words."""

    def __init__(self, model: Model, patterns: Sequence[str], threshold: float, use_context: bool) -> None:
        self._model, self._threshold, self._use_context = model, threshold, use_context
        self._language = model.vocabulary.language
        self._terms = [model.resolver.resolve(pattern) for pattern in patterns]
        self._own_keys = list(map(self._keys, self._terms))
        self._longest = MAX_SPAN_WORDS + 3 * max(map(len, self._own_keys), default=0)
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
        bits = [self._bits_of_token(token.text) for token in doc]
        for start, (_, possible, _) in enumerate(bits):
            for last in range(start, min(start + self._longest, len(bits))) if possible else ():
                if (
                    last > start
                    and not possible & bits[last][2]
                    and _may_stand_inside(doc[last], self._language)
                ):
                    continue
                if not (possible := possible & bits[last][0]):
                    break
                if ending := possible & bits[last][2]:
                    yield from self._matches(doc, start, last + 1, ending)

    def _matches(self, doc: Doc, start: int, end: int, bits: int) -> Iterator[tuple[int, int, int, float]]:
        model, mention = self._model, None
        texts = [doc[start].text] if end == start + 1 else _readings(doc[start:end], self._language)
        readings = list(map(model.resolver.resolve, texts))
        while bits:
            bits ^= 1 << (number := bits.bit_length() - 1)
            pattern = self._terms[number]
            if any(model.decided.is_rejected(pattern, term) for term in readings):
                continue
            score, term = max(((self._score(term, number), term) for term in readings), key=itemgetter(0))
            if self._use_context and self._threshold <= score < 1:
                if doc[start].ent_type_ == "PERSON" and self._language.is_plain(pattern.name):
                    continue  # "Bill" is no invoice
                is_ambiguous_acronym = (
                    end == start + 1
                    and self._language.acronym_in(doc[start].text)
                    and len(model.resolver.senses(term)) > 1
                )
                if is_ambiguous_acronym and _is_in_longer_name(doc[start]):
                    continue
                if term is readings[0] and not any(token.is_space for token in doc[start:end]):
                    mention = mention or mention_of(model, doc, start, end)
                    score = model.score_mentions(mention, Mention(pattern, is_in_text=True))
                    if is_ambiguous_acronym and model.mentions.has_likelier_sense(mention, pattern):
                        continue  # it gets no benefit of the doubt
            if score >= self._threshold:
                yield start, end, number, score

    def _score(self, term: Term, number: int) -> float:
        """Beside the rest of its phrase, "topped" is a form of "top", though it is a term of its own."""
        own = self._own_keys[number]
        if 1 < len(own) == len(typed := self._keys(term)) and all(
            key in self._bases(form) for form, key in zip(typed, own, strict=True)
        ):
            return 1.0
        return self._model.decided.score(term, self._terms[number])

    def _bases(self, key: str) -> list[str]:
        return [key, self._model.vocabulary.inflections.get(key, key), *self._language.loose_stems(key)]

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
        return [letters_of(key, self._language).casefold() for word in words for key in word.key.split(" ")]

    def _token_bits(self, text: str) -> tuple[int, int, int]:
        term = self._model.resolver.resolve(text)
        own = [self._key_bits(key) for key in self._keys(term)]
        shared = -1
        for inner, _, _ in own:
            shared &= inner
        is_empty = term.reading is Reading.UNKNOWN and not any(map(str.isalnum, text))
        return (0, 0, 0) if is_empty else (shared, shared & own[0][1], shared & own[-1][2])

    def _key_bits(self, key: str) -> tuple[int, int, int]:
        inner = first = last = 0
        for own in filter(None, map(self._bits.get, self._bases(key))):
            inner, first, last = inner | own[0], first | own[1], last | own[2]
        return inner, first, last


def _may_stand_inside(token: Token, language: Language) -> bool:
    """A full stop does only after a short form, as in "st. louis", and an empty line never."""
    if token.is_space:
        return token.text.count("\n") < 2
    if token.text == ".":
        return len(token.nbor(-1)) <= _MAX_SHORT_FORM and not token.nbor(-1).is_stop
    return (
        token.lower_.replace("’", "'") in ("-", language.possessive) or token.lower_ in language.inner_words
    )


def _readings(span: Span, language: Language) -> list[str]:
    """As it stands, and without the words that people put inside a phrase: "close my account"."""
    kept = [span[0], *(token for token in span[1:-1] if token.lower_ not in language.inner_words), span[-1]]
    texts = (span.text, "".join(token.text_with_ws for token in kept))
    return list(dict.fromkeys(" ".join(text.split()) for text in texts))


def _is_in_longer_name(token: Token) -> bool:
    """Whether a sign ties an abbreviation to another, as "MS" in "LC-MS/MS"."""
    doc, at = token.doc, token.i
    runs = (doc[max(at - 2, 0) : at + 1], doc[at : at + 3])
    return any(_TIED_CAPITALS.fullmatch(run.text) for run in runs)

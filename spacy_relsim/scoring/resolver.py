"""Reads any text as a term. Every caller goes through this one resolver."""

import math
import re
from dataclasses import replace
from functools import cached_property
from hashlib import blake2b

import numpy as np

from ..errors import RelsimError
from ..lang.normalise import without_accents
from ..model.format import Parts
from ..model.knowledge import Kind
from ..model.subwords import MIN_TYPO_LETTERS, ngram_hashes
from ..model.vectors import UNIT
from .compounds import Splitter
from .spelling import abbreviates, chunks, is_slip, letters_of, pieces, with_signs_spelt_out
from .term import Reading, Term

MAX_TEXT_CHARS = 1_000_000
MAX_SPAN_WORDS = 4  # of a known phrase inside a longer one
_MAX_TERM_CHARS = 200  # a longer text is neither looked up whole nor cached
_MAX_WORD_CHARS = 80
_CACHED_TERMS = 50_000
_AMPERSAND = re.compile(" & ?")
_CAPITALS = re.compile(r"\b[A-Z]{3,}\b")

# Tuned on BiRD and EHR-Rel B, by Spearman.
_FULL_WEIGHT_SHARE = 3e-6  # of the corpus. A commoner word counts less in a phrase, by its squared IDF
_STOP_WORD_WEIGHT, _MARK_WEIGHT, _SPAN_WEIGHT = 0.3, 0.2, 0.7
# Not tuned. A guessed vector is shorter than a known one, so it is never as near to anything.
_FAMILIARITY_RANGE, _GUESSED_LENGTH = (0.55, 0.9), 0.9
_SELDOM = 0.1  # the usualness of a sense
_COMPOUND_WEIGHT, _MIN_PART_LETTERS = 0.5, 3
_HEAD_WEIGHT = 0.2  # by which the last part of a compound counts more


class Resolver:
    def __init__(self, parts: Parts) -> None:
        self._vocabulary, self._values = parts.vocabulary, parts.vectors.values
        self._knowledge, self._subwords = parts.knowledge, parts.subwords
        self._listed_terms = parts.knowledge.term_count if parts.knowledge else 0
        self._common_terms = parts.metadata.common_terms
        self._language = parts.vocabulary.language
        self._tokens = parts.metadata.counts["tokens"]
        self._zero = np.zeros(self._values.shape[1], np.int8)
        self._cache: dict[str, Term] = {}
        self.splitter = Splitter(parts, self.find, self._known)

    def resolve(self, text: str) -> Term:
        if (term := self._cache.get(text)) is not None:
            return term
        if not isinstance(text, str):
            raise TypeError(f"A term must be a str, not {type(text).__name__}.")
        if len(text) > MAX_TEXT_CHARS:
            raise RelsimError(
                f"A text has {len(text):,} characters. Score at most {MAX_TEXT_CHARS:,} at once."
            )
        term = self._read(text) if self._subwords else self._read_without_subwords(text)
        if term.text != text:
            term = replace(term, text=text)
        if len(text) <= _MAX_TERM_CHARS:
            if len(self._cache) >= _CACHED_TERMS:
                self._cache.clear()
            self._cache[text] = term
        return term

    def resolve_as_meant(self, text: str) -> Term:
        """For a term that a user wrote down, which keeps its name."""
        return replace(self.resolve(text), name=text)

    def find(self, key: str) -> Term | None:
        """The known term with just this key."""
        term = self._vocabulary.id_of_key(key)
        if term is not None:
            return self.of_id(term)
        entry = self._knowledge.find(key, self._vocabulary.key) if self._knowledge else None
        if entry is None or not self._knowledge:
            return None
        if (main := self._knowledge.main_spelling(entry)) is not None:
            return replace(self.of_entry(main), reading=Reading.VARIANT, typed_key=key)
        return self.of_entry(entry, key)

    def of_id(self, term: int) -> Term:
        key, entry = self._vocabulary.keys[term], term
        if term >= self._listed_terms:  # added by adapting
            entry = (self._knowledge and self._knowledge.find(key, self._vocabulary.key)) or -1
            if self._knowledge and entry >= 0:  # a spelling keeps the senses of its word
                entry = self._knowledge.main_spelling(entry) or entry
        return Term(Reading.KNOWN, self._vocabulary.names[term], key, self._values[term], term, entry)

    def of_entry(self, entry: int, key: str | None = None) -> Term:
        if entry < self._listed_terms or not self._knowledge:
            return self.of_id(entry)
        name = self._knowledge.rare_name(entry)
        key = key or self._vocabulary.key(name)
        if (term := self._vocabulary.id_of_key(key)) is not None:
            return self.of_id(term)
        return Term(Reading.KNOWN, name, key, _in_steps(self._knowledge.rare_vector(entry)), entry=entry)

    def senses(self, term: Term) -> dict[int, float]:
        """The term's concepts, and how usual each is."""
        if term.senses is None:
            term.senses = self._knowledge.senses(term.entry) if self._knowledge and term.entry >= 0 else {}
        return term.senses

    def words(self, term: Term) -> tuple[Term, ...]:
        """The words of a phrase, known or not. Those of a word are itself."""
        if term.words is None and " " in term.key and self._subwords:
            term.words = self._words(term.name)
        return term.words or (term,)

    def wordings(self, term: Term) -> tuple[tuple[Term, ...], ...]:
        """Its words. With compounds, their main parts, and then their smallest ones."""
        words = self.words(term)
        if not self.splitter.splits_words:
            return (words,)
        main = words if words[1:] else self._parts(self.splitter.main_parts(term.key), words)
        return main, self._smallest_parts(words)

    def spellings(self, term: Term) -> frozenset[str]:
        """Two plain variants have one in common: "log in" and "login", "two" and "2", "R & D" and "R&D"."""
        if term.spellings is None:
            language, texts = self._language, {term.key, term.typed_key}
            if "," in term.typed_key and len(parts := term.typed_key.split(", ")) == 2:
                head, rest = map(self._vocabulary.key, parts)
                texts |= {f"{rest} {head}", f"{head} {language.genitive} {rest}"}
            if language.linking_endings:
                texts |= language.as_one_word([word.key for word in self.wordings(term)[-1]])
            spelt = map(language.in_digits, texts)
            term.spellings = frozenset(
                [letters_of(text.replace("&", language.ampersand or "&"), language) for text in spelt]
            )
        return term.spellings

    def vector_of_key(self, key: str) -> np.ndarray:
        """A vector for a term that is being added. Its spelling is taken as meant."""
        term = self.resolve(key)
        if term.reading is Reading.TYPO and " " not in key:
            term = self._guessed(key, key)
        return term.vector

    def vector_of_whole(self, word: str) -> np.ndarray:
        """An unknown compound is placed by its letters, which is much quicker than to split it."""
        key = self.splitter.as_generic_noun(word)
        return (self._known(key) or self._guessed(key, key)).vector

    def _read(self, text: str) -> Term:
        if not text.isalpha() or text[-1].isupper():
            text = _CAPITALS.sub(self._apart_from_its_acronym, with_signs_spelt_out(text, self._language))
        key = self._vocabulary.key(text)
        if len(text) <= _MAX_TERM_CHARS:
            if known := self._known(key):
                return self._apart_as_a_noun(text, known) or known
            if (stripped := self._language.bare(text)) != text and (
                known := self._known(self._vocabulary.key(stripped))
            ):
                return known
            if key.isalpha() and (text[1:].islower() or text.isupper() or not text.isascii()):
                return self._word(text, key)
            if "-" in text and self._language.linking_endings and (known := self._known(self._joined(text))):
                return known
            if " &" in text and (known := self._known(self._vocabulary.key(_AMPERSAND.sub("&", text)))):
                return known
        words = self._words(text)
        if len(words) == 1:
            return words[0]
        if all(word.reading is Reading.UNKNOWN for word in words):
            return Term(Reading.UNKNOWN, text, key, self._zero, words=())
        if len(text) <= _MAX_TERM_CHARS and self._language.is_person(text):
            # Its words place it among other names, but are never mended, and equal nothing but themselves.
            marks = tuple(self._mark(word, word.casefold()) for word in chunks(text, self._language))
            joined = " ".join([word.key for word in marks])
            own = Term(Reading.PHRASE, text, joined, self._phrase_vector(words), words=marks, typed_key=key)
            return self.find(joined) or own
        joined = " ".join([word.key for word in words])
        if joined != key and (known := self.find(joined)):
            is_mended = not all(word.is_known or word.reading is Reading.MARK for word in words)
            return replace(known, reading=Reading.TYPO, typed_key=key) if is_mended else known
        name = " ".join([word.name for word in words])
        return Term(Reading.PHRASE, name, joined, self._phrase_vector(words), words=words, typed_key=key)

    def _joined(self, text: str) -> str:
        return self._vocabulary.key("".join(self._language.words(text)).capitalize())

    def _apart_as_a_noun(self, text: str, base: Term) -> Term | None:
        """A plural has only its word's noun senses, so "goods" is not what "good" usually is."""
        form, knowledge = text.lower(), self._knowledge
        if not knowledge or not self._language.is_plural(form) or form == base.key or not base.name.islower():
            return None
        senses = self.senses(base)
        own = {one: share for one, share in senses.items() if knowledge.kinds[one] in (Kind.NOUN, Kind.VERB)}
        if (
            " " in base.key
            or base.key in self._vocabulary.stop_words
            or max(own.values(), default=1) >= _SELDOM
        ):
            return None
        return Term(
            Reading.KNOWN, form, form, _in_steps(base.vector, _GUESSED_LENGTH), entry=base.entry, senses=own
        )

    def _apart_from_its_acronym(self, word: re.Match[str]) -> str:
        """ "HTTPS" is no plural of "HTTP", though "SOFAS" is one of "sofa"."""
        singular = word[0].removesuffix(ending := self._language.plural.upper())
        known = self._known(self._vocabulary.key(word[0])) if singular != word[0] else None
        return f"{singular} {ending}" if known and known.name == singular else word[0]

    def _known(self, key: str) -> Term | None:
        if known := self.find(key):
            return known
        for stem in self._language.stems(key):
            if (known := self.find(stem)) and (
                known.name[-1].islower() or key == stem + self._language.plural
            ):
                return known
        for accented in self._language.accented(key):
            if known := self.find(self.splitter.as_noun(accented)):
                return replace(known, reading=Reading.VARIANT, typed_key=known.key)
        plain = without_accents(key)
        if known := (plain != key and self.find(plain)) or self._accented.get(plain):
            return replace(known, reading=Reading.ACCENTS, typed_key=key)
        return None

    def _words(self, text: str) -> tuple[Term, ...]:
        words = []
        for chunk in chunks(text, self._language):
            is_plain = chunk.isalpha() and (chunk[1:].islower() or chunk.isupper())
            if (
                is_plain
                or self._language.is_mark(chunk.casefold())
                or self._known(self._vocabulary.key(chunk))
            ):
                words.append(self._part(chunk))
            else:
                words += map(self._part, pieces(chunk))
        return tuple(
            part
            for word in words
            for part in (word.words if " " in word.key and not word.is_whole else None) or (word,)
        )

    def _part(self, chunk: str) -> Term:
        """In a phrase, "II" and "C" are marks, though they are terms on their own."""
        key = chunk.casefold()
        if self._language.is_mark(key := self._language.in_digits(key)):
            return self._mark(chunk, key)
        if (word := self._cache.get(chunk)) is None or word.reading is Reading.PHRASE:
            key = self._vocabulary.key(chunk)
            known = self._known(key)
            word = (self._apart_as_a_noun(chunk, known) or known) if known else self._word(chunk, key)
            if word.is_whole and chunk.isalpha() and chunk[1:].islower() and len(self._cache) < _CACHED_TERMS:
                self._cache[chunk] = replace(word, text=chunk)
        return word

    def _word(self, text: str, key: str) -> Term:
        """An unknown word: a typo, or else placed by its n-grams and by the words that it joins."""
        if self._language.is_mark(key):
            return self._mark(text, key)
        if (meant := self._meant(key)) is not None:
            return replace(self.of_id(meant), reading=Reading.TYPO, typed_key=key)
        return (self.splitter.splits_words and self._compound(text, key)) or self._guessed(text, key)

    def _compound(self, text: str, key: str) -> Term | None:
        """It is read as a phrase of its parts, so their order, synonyms and opposites count."""
        language, key = self._language, self.splitter.with_accents(key)
        if split := self.splitter.split(key):
            if known := self.find(key[: split.at] + split.head):  # in a form that is not listed
                return known
            words = self._parts(self.splitter.main_parts(key))
        elif key.startswith(prefix := language.negating_prefixes[0]) and (
            rest := self._known(key[len(prefix) :])
        ):
            words = (self._part(language.pattern_negations[0]), rest)
        else:
            return None
        vector = _in_steps(self._phrase_vector(self._smallest_parts(words)) + _HEAD_WEIGHT * words[-1].vector)
        return Term(Reading.PHRASE, text, " ".join([word.key for word in words]), vector, words=words)

    def _smallest_parts(self, words: tuple[Term, ...]) -> tuple[Term, ...]:
        return self._parts([key for word in words for key in self.splitter.parts_of(word.key)], words)

    def _parts(self, keys: list[str], read: tuple[Term, ...] = ()) -> tuple[Term, ...]:
        by_key = {word.key: word for word in read}
        return tuple(by_key.get(key) or self.find(key) or self._guessed(key, key) for key in keys)

    def _mark(self, text: str, key: str) -> Term:
        return Term(Reading.MARK, text, key, self._random_vector(key))

    def _guessed(self, text: str, key: str) -> Term:
        if self._subwords and 3 < len(key) <= _MAX_WORD_CHARS:
            hashes, judged = ngram_hashes(key)
            low, high = _FAMILIARITY_RANGE
            trust = min(1.0, (self._subwords.familiarity(hashes[:judged]) - low) / (high - low))
            if (halves := self._halves(key)) or trust > 0:
                vector = self._subwords.vector(hashes)
                if halves:
                    trust = 1.0
                    vector = _in_steps(vector) + _COMPOUND_WEIGHT * self._values[halves].sum(axis=0)
                return Term(Reading.SUBWORDS, text, key, _in_steps(vector, _GUESSED_LENGTH * trust))
        return Term(Reading.UNKNOWN, text, key, self._zero)

    def _meant(self, key: str) -> int | None:
        """The commonest word that is one slip away. An inflection of it counts too."""
        if self._subwords and MIN_TYPO_LETTERS <= len(key) <= _MAX_WORD_CHARS:
            keys = self._vocabulary.keys
            stems = [stem for stem in self._language.stems(key) if len(stem) >= MIN_TYPO_LETTERS]
            for typed in (key, *stems):
                if meant := [
                    term
                    for term in self._subwords.near_terms(typed)
                    if is_slip(typed, keys[term], self._language)
                ]:
                    return min(meant)
            for slip, ending in self._language.slipped_endings:
                if key.endswith(slip) and (
                    base := self._vocabulary.inflections.get(key.removesuffix(slip) + ending)
                ):
                    return self._vocabulary.id_of_key(base)
        return None

    def _halves(self, key: str) -> list[int]:
        """The two commonest words that a compound is made of."""
        find, best = self._vocabulary.id_of_key, []
        limit = self._common_terms // 3
        for at in range(_MIN_PART_LETTERS, len(key) - _MIN_PART_LETTERS + 1):
            if (first := find(key[:at])) is not None and first < limit:
                second = find(self._vocabulary.inflections.get(key[at:], key[at:]))
                if second is not None and second < limit:
                    best, limit = [first, second], max(first, second)
        return best

    def _phrase_vector(self, words: tuple[Term, ...]) -> np.ndarray:
        """The weighted sum of its words, and of the known phrases among them."""
        vectors = [
            self._random_vector(word.key) if word.reading is Reading.UNKNOWN else self._spelt_out(word).vector
            for word in words
        ]
        weights = [self._weight(word) for word in words]
        keys, start = [word.key for word in words], 0
        while start < len(words) - 1 and len(words) > 2:
            for size in range(min(MAX_SPAN_WORDS, len(words) - start, len(words) - 1), 1, -1):
                if span := self.find(" ".join(keys[start : start + size])):
                    vectors.append(span.vector)
                    weights.append(_SPAN_WEIGHT * size)
                    start += size - 1
                    break
            start += 1
        return _in_steps(np.array(weights, np.float32) @ np.array(vectors, np.float32))

    def _spelt_out(self, word: Term) -> Term:
        """ "senior" for "Sr", whose own vector tells of the names that it follows. Other words stay."""
        language, key, name = self._language, word.key, word.name
        is_short = language.vowels.isdisjoint(key) and key.isalpha() and name.istitle()
        if not (is_short and language.is_name(name) and self._knowledge and (senses := self.senses(word))):
            return word
        usual = map(self.of_entry, self._knowledge.members_of(max(senses, key=senses.__getitem__)))
        return next((long for long in usual if " " not in long.key and abbreviates(key, long.key)), word)

    def _weight(self, word: Term) -> float:
        if word.reading in (Reading.MARK, Reading.UNKNOWN):
            return _MARK_WEIGHT
        share = self._vocabulary.counts.item(word.id) / self._tokens if word.id >= 0 else 0
        weight = (math.log(min(max(share, _FULL_WEIGHT_SHARE), 0.1)) / math.log(_FULL_WEIGHT_SHARE)) ** 2
        return weight * _STOP_WORD_WEIGHT if word.key in self._vocabulary.stop_words else weight

    def _random_vector(self, key: str) -> np.ndarray:
        """The same for one key, and near to nothing else."""
        size = len(self._zero)
        digest = blake2b(key.encode(errors="replace"), digest_size=-(-size // 8)).digest()
        step = int(UNIT / math.sqrt(size))
        return np.array([-step, step], np.int8).take(
            np.unpackbits(np.frombuffer(digest, np.uint8), count=size)
        )

    @cached_property
    def _accented(self) -> dict[str, Term | None]:
        """By the key without its accents. None where two terms collide."""
        terms: dict[str, Term | None] = {}
        for term, key in enumerate(self._vocabulary.keys):
            if not key.isascii() and (plain := without_accents(key)) != key:
                terms[plain] = None if plain in terms else self.of_id(term)
        return terms

    def _read_without_subwords(self, text: str) -> Term:
        """A model without subwords reads a phrase as the mean of its words, if it has them all."""
        vocabulary = self._vocabulary
        if (term := vocabulary.find_loosely(text)) is not None:
            return self.of_id(term)
        found = [
            vocabulary.find(word)
            for word in self._language.words(self._language.bare(text))
            if len(word.strip("'")) > 1
        ]
        words = tuple(self.of_id(word) for word in found if word is not None)
        if not words or len(words) < len(found):
            return Term(Reading.UNKNOWN, text, vocabulary.key(text), self._zero, words=())
        total = np.array([word.vector for word in words], np.float64).sum(axis=0)
        return Term(Reading.PHRASE, text, vocabulary.key(text), _in_steps(total), words=words)


def _in_steps(vector: np.ndarray, length: float = 1.0) -> np.ndarray:
    vector = vector.astype(np.float64)
    return np.rint(vector * (length * UNIT / (math.sqrt(vector @ vector) or 1))).astype(np.int8)

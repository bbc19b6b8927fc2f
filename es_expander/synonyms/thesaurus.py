"""The concepts in a typed text, and the terms that may be added for each."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from spacy_relsim import Model, RelsimError
from spacy_relsim.model.normalise import EDGE_MARKS, split_words

DEFAULT_THRESHOLD = 0.45  # tuned on the development queries that docs/benchmarks.md names
# Not tuned.
_NEIGHBOURS = 16
_SURE = 0.99  # the score of a pinned term, and of another form of the typed one
_COMPOUND_SCORE = 0.3  # from which two words and their compound mean the same

_RELATIONS = ("synonym", "narrower")
_MAX_CONCEPT_WORDS = 7
MAX_CONCEPT_CHARS = 200
_CACHED_TERMS = 50_000
_CACHED_TEXTS = 1000
_ENDINGS = ("s", "ed", "ing", "er", "est")
_WORD = re.compile(r"\S+")

Terms = Mapping[str, str | Iterable[str]]


class Synonym(NamedTuple):
    """A term that may be added for a typed one."""

    text: str
    score: float
    relation: str  # the model's, or "pinned", "accepted" or "spelling"
    forms: tuple[str, ...]  # `text`, and its inflection that matches the typed word's

    @property
    def is_chosen(self) -> bool:
        """Whether the user chose it, so that no threshold or limit applies."""
        return self.relation in ("pinned", "accepted")


class Concept(NamedTuple):
    """A typed word or phrase, and where it stands in the text."""

    text: str
    start: int
    end: int
    synonyms: tuple[Synonym, ...]  # best first


class Thesaurus:
    """A model's synonyms from `threshold` up, with the user's pins, blocks and review decisions applied."""

    def __init__(
        self,
        model: Model,
        threshold: float = DEFAULT_THRESHOLD,
        pin: Terms | None = None,
        block: Terms | Iterable[str] = (),
        stop_words: Collection[str] = (),
    ) -> None:
        if not 0 <= threshold <= 1:
            raise RelsimError(f"The threshold is {threshold}. Choose a score from 0 to 1.")
        if not isinstance(pin, Mapping | None):
            raise RelsimError('pin is no dict. Write it like pin={"sofa": ["couch"]}.')
        self._model, self._threshold = model, threshold
        self.key = key = lru_cache(_CACHED_TERMS)(model.vocabulary.key)
        self._stop_words = model.vocabulary.stop_words.union(stop_words)
        _listed([*(pin or ()), *(block if isinstance(block, Mapping) else ())])
        pairs = block if isinstance(block, Mapping) else dict.fromkeys(_listed(block), "*")
        self._blocked = {(key(typed), key(term)) for typed, terms in pairs.items() for term in _listed(terms)}
        chosen = [(typed, term, "pinned") for typed, terms in (pin or {}).items() for term in _listed(terms)]
        self._rejected = set()
        for first, second, is_accepted in model.decisions:
            for typed, term in ((first, second), (second, first)):
                if not is_accepted:
                    self._rejected.add((key(typed), key(term)))
                elif term.casefold() not in self._stop_words:  # an analyzer takes "ALL" for "all"
                    chosen.append((typed, term, "accepted"))
        self.chosen_terms = [typed for typed, *_ in chosen]
        self._chosen: dict[str, list[Synonym]] = {}
        for typed, term, relation in chosen:
            score = _SURE if relation == "pinned" else model.score(typed, term)
            self._chosen.setdefault(key(typed), []).append(Synonym(term, score, relation, (term,)))
        self._longest = max([_MAX_CONCEPT_WORDS, *(len(typed.split()) for typed in self._chosen)])
        self._forms: dict[str, list[str]] = {}
        for form, base in model.vocabulary.inflections.items():
            self._forms.setdefault(base, []).append(form)
        self.synonyms_of = lru_cache(_CACHED_TERMS)(self._synonyms_of)
        self.concepts = lru_cache(_CACHED_TEXTS)(self._concepts)

    def _concepts(self, text: str) -> tuple[Concept, ...]:
        """The concepts with synonyms. From left to right, the longest phrase wins over its words."""
        words = [_trimmed(match) for match in _WORD.finditer(text) if any(map(str.isalnum, match[0]))]
        is_shouted = len(words) > 2 and text.isupper()  # then "IT" is just "it"
        concepts, first = [], 0
        while first < len(words):
            last = min(first + self._longest, len(words)) - 1
            while True:
                start, end = words[first][0], words[last][1]
                typed = text[start:end]
                is_short = len(typed) <= MAX_CONCEPT_CHARS
                synonyms = self.synonyms_of(typed.lower() if is_shouted else typed) if is_short else None
                if synonyms is not None or last == first:
                    break
                last -= 1
            if synonyms:
                concepts.append(Concept(typed, start, end, synonyms))
            first = last + 1
        return tuple(concepts)

    def is_barred(self, typed: str, term: str) -> bool:
        """Whether a block or a review's decision forbids adding `term` for `typed`, or it would offend."""
        pair = self.key(typed), self.key(term)
        is_blocked = not self._blocked.isdisjoint([pair, (pair[0], "*"), (pair[1], "*")])
        return is_blocked or pair in self._rejected or self._model.is_offensive(term, typed)

    def _synonyms_of(self, typed: str) -> tuple[Synonym, ...] | None:
        """None where the words of the text may be expanded instead."""
        key = self.key(typed)
        if (key, "*") in self._blocked:
            return ()
        found = list(self._chosen.get(key, ()))
        if key not in self._stop_words and len(key) > 1:
            found += [
                synonym._replace(
                    forms=tuple(f for f in synonym.forms if not self._model.is_offensive(f, typed))
                )
                for synonym in self._from_model(typed, key)
                if self._is_usable(synonym.text, key) and not self._model.is_offensive(synonym.text, typed)
            ]
        if not found:
            term = self._model.vocabulary.find(typed)
            is_name = term is not None and self._model.vocabulary.names[term].istitle()
            return () if is_name else None
        best: dict[str, Synonym] = {}
        for synonym in found:
            other = self.key(synonym.text)
            if other and (key, other) not in self._blocked and (other, "*") not in self._blocked:
                best.setdefault(other, synonym)
        return tuple(best.values())

    def _knows(self, text: str) -> bool:
        """Just as it is written. `in` would take "the sofa" for one concept."""
        return self._model.vocabulary.find(text) is not None

    def _from_model(self, typed: str, key: str) -> Iterator[Synonym]:
        """A code with digits gets only what the user's own text says that it stands for."""
        model, is_code = self._model, any(map(str.isdigit, key))
        if not is_code and (spelling := self._respelled(typed, key)) and self._threshold <= _SURE:
            yield Synonym(spelling, _SURE, "spelling", self._inflected(spelling, typed, key))
        for term, score in model.similar(typed, _NEIGHBOURS) if self._knows(typed) else ():
            if score < self._threshold:
                break
            why = model.explain(typed, term)
            is_same_term = why.basis in ("abbreviation", "spelling")
            if why.relation in _RELATIONS and (is_same_term or not is_code):
                yield Synonym(term, score, why.relation, self._inflected(term, typed, key))

    def _respelled(self, typed: str, key: str) -> str | None:
        """A compound as one word if it was typed as two, and the reverse: "bath tub" and "bathtub"."""
        model, words = self._model, split_words(typed.lower())
        if len(words) == 2 and min(map(len, words)) > 2 and self._stop_words.isdisjoint(words):
            joined = "".join(words)
            is_compound = all(map(self._knows, (joined, *words)))
            return joined if is_compound and model.score(joined, " ".join(words)) >= _COMPOUND_SCORE else None
        parted = (f"{key[:place]} {key[place:]}" for place in range(3, len(key) - 2))
        return next((term for term in parted if self._knows(term)), None) if len(words) == 1 else None

    def _is_usable(self, term: str, typed_key: str) -> bool:
        """An analyzer takes "US" for "us", and "laptop computer" finds nothing that "laptop" does not."""
        key = self.key(term)
        bare = key.strip(".").casefold()
        # Two letters are seldom a word ("MI") unless they are a stop word, so a definition outweighs that.
        is_defined = len(term) == 2 and self._model.explain(typed_key, term).basis == "abbreviation"
        is_word = (key == key.casefold() or is_defined) and bare not in self._stop_words and len(bare) > 1
        return is_word and f" {typed_key} " not in f" {bare} " and (typed_key, key) not in self._rejected

    def _inflected(self, term: str, typed: str, typed_key: str) -> tuple[str, ...]:
        """Without a stemmer, "sofas" needs "couches"."""
        folded = " ".join(split_words(typed.casefold()))
        ending = next((ending for ending in _ENDINGS if folded.endswith(ending)), None)
        if ending is None or folded == typed_key.casefold():
            return (term,)
        head, space, last = term.rpartition(" ")
        forms = [form for form in self._forms.get(last.casefold(), ()) if form.endswith(ending)]
        return (term, *(head + space + form for form in forms[:2]))


def _listed(terms: str | Iterable[str]) -> Iterable[str]:
    listed = list(terms) if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
    if not all(isinstance(term, str) for term in listed):
        raise RelsimError(
            f'pin and block take terms, and got {terms!r}. Write them like ["couch", "settee"].'
        )
    return listed


def _trimmed(word: re.Match[str]) -> tuple[int, int]:
    start = word.end() - len(word[0].lstrip(EDGE_MARKS))
    return start, start + len(word[0].strip(EDGE_MARKS))

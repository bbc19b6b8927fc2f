"""The concepts in a typed text, and the terms that may be added for each."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from spacy_relsim import Model, RelsimError
from spacy_relsim.lang.words import find_words, is_part_of_code
from spacy_relsim.model.pair_table import LEARNED, Origin
from spacy_relsim.model.relations import Relation
from spacy_relsim.scoring.term import Term

from .added_as import AddedAs

DEFAULT_THRESHOLD = 0.45  # tuned on the development queries that docs/benchmarks.md names
# Not tuned.
_NEIGHBOURS = 16
SAME_WORD_SCORE = 0.99  # of a pinned term, and of another spelling of the typed one

_NEAR = (Relation.SYNONYM, Relation.NEAR_SYNONYM, Relation.NARROWER)
_SAME_TERM = (Origin.ABBREVIATION, Origin.SPELLING, Origin.LEXICON)
_MAX_CONCEPT_WORDS = 7
MAX_CONCEPT_CHARS = 200
_CACHED_TERMS = 50_000
_CODE = re.compile(r"[\d+#]")


class Parts(NamedTuple):
    """What a term holds of a typed compound."""

    held: tuple[bool, ...] = ()  # for each part, or nothing if the term stands for the whole
    is_one_enough: bool = False


class Synonym(NamedTuple):
    """A term that may be added for a typed one."""

    text: str
    score: float
    relation: AddedAs
    forms: tuple[str, ...]  # `text`, and its inflection that matches the typed word's
    is_same_term: bool = False  # an abbreviation, a spelling or the user's word, which holds in any sense
    is_public: bool = True  # it did not come from the user's own text
    slop: int | None = 0  # the other words that may stand between its own; None for any number
    chance: float | None = None  # that it means what was typed, if that was judged
    stands_in: bool = False  # the text is read with it in place of what was typed
    parts: Parts = Parts()

    @property
    def weight(self) -> float:
        return self.score if self.chance is None else self.chance


class Concept(NamedTuple):
    """A typed word or phrase, and where it stands in the text."""

    text: str
    start: int
    end: int

    def holds(self, other: "Concept") -> bool:
        return self.start <= other.start and other.end <= self.end


def phrases_in(text: str, max_words: int) -> list[Concept]:
    """Each word of the text, and each run of them."""
    words = find_words(text)
    spans = ((first.start, last.end) for at, first in enumerate(words) for last in words[at : at + max_words])
    return [Concept(text[start:end], start, end) for start, end in spans if end - start <= MAX_CONCEPT_CHARS]


@lru_cache(16)  # it is asked again for each phrase of a text
def _is_shouted(text: str) -> bool:
    return text.isupper() and len(find_words(text)) > 2


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise RelsimError(f"The threshold is {threshold}. Choose a score from 0 to 1.")


class Thesaurus:
    """A model's own synonyms from `threshold` up, without any decision."""

    def __init__(
        self, model: Model, threshold: float = DEFAULT_THRESHOLD, stop_words: Collection[str] = ()
    ) -> None:
        check_threshold(threshold)
        self._model, self._language, self._threshold = model, model.vocabulary.language, threshold
        self.key = lru_cache(_CACHED_TERMS)(model.vocabulary.key)
        self._stop_words = model.vocabulary.stop_words.union(stop_words)
        self._forms: dict[str, list[str]] = {}
        for form, base in model.vocabulary.inflections.items():
            self._forms.setdefault(base, []).append(form)
        self.synonyms_of = lru_cache(_CACHED_TERMS)(self._synonyms_of)

    @staticmethod
    def as_read(term: str, text: str) -> str:
        """Where a whole text is shouted, "IT" is just "it"."""
        return term.lower() if _is_shouted(text) else term

    def concepts(self, text: str) -> tuple[Concept, ...]:
        """The concepts with synonyms. From left to right, a phrase wins over its words."""
        words, concepts, first = find_words(text), [], 0
        while first < len(words):
            for last in reversed(range(first, min(first + _MAX_CONCEPT_WORDS, len(words)))):
                start, end = words[first].start, words[last].end
                typed = text[start:end]
                is_whole = len(typed) <= MAX_CONCEPT_CHARS and not is_part_of_code(text, start, end)
                synonyms = self.synonyms_of(self.as_read(typed, text)) if is_whole else None
                if synonyms is not None:
                    break
            if synonyms:
                concepts.append(Concept(typed, start, end))
            if synonyms and last > first and self._may_be_literal(typed, synonyms):
                own = (Concept(text[start:end], start, end) for _, start, end in words[first : last + 1])
                concepts += [word for word in own if self.synonyms_of(word.text)]
            first = last + 1
        return tuple(concepts)

    def _may_be_literal(self, phrase: str, synonyms: tuple[Synonym, ...]) -> bool:
        """Whether a phrase may be only its words: it is rare, or is like "used car" and "secondhand car"."""
        is_rare = self._model.vocabulary.find(phrase) is None
        head = self.key(phrase).rpartition(" ")[2]
        keeps_head = all(self.key(one.text).endswith(f" {head}") for one in synonyms)
        return (is_rare or keeps_head) and phrase[1:].islower()

    def base_of(self, word: str) -> str:
        """Of a word in lower case."""
        return self._model.vocabulary.inflections.get(word, word)

    def may_respell(self, typed: str, term: str) -> bool:
        """Whether `term` may be added as what was meant by `typed`."""
        return self._threshold <= SAME_WORD_SCORE and not self._model.is_offensive(term, typed)

    def forms_of(self, term: str, typed: str) -> tuple[str, ...]:
        """`term`, and its inflection that matches the typed word's."""
        forms = self._inflected(term, typed, self.key(typed))
        return tuple(form for form in forms if not self._model.is_offensive(form, typed))

    def _synonyms_of(self, typed: str) -> tuple[Synonym, ...] | None:
        """None where the words of the text may be expanded instead."""
        key = self.key(typed)
        found = list(self._from_model(typed, key)) if key not in self._stop_words and len(key) > 1 else []
        if not found:
            term = self._model.vocabulary.find(typed)
            name = "" if term is None else self._model.vocabulary.names[term]
            is_name = name.istitle() and self._language.is_name(name)
            return () if is_name or (term is not None and "-" in typed) else None
        return tuple(found)

    def _from_model(self, typed: str, key: str) -> Iterator[Synonym]:
        """A code with digits or signs gets only what the user's own text says that it stands for."""
        model, is_code = self._model, bool(_CODE.search(key))
        # `resolve` would take "the sofa" for one concept, and `similar` may search all the vectors.
        keys = [key, *self._language.singulars(key)] if " " in key else [key]  # "wine glasses"
        if (own := next(filter(None, map(model.resolver.find, keys)), None)) is None:
            return
        finder = model.neighbours
        scored = finder.scored(own, [*finder.listed(own), *finder.synonyms(own)])
        for other, score in finder.best(
            own, [one for one in scored if one[1] >= self._threshold], _NEIGHBOURS
        ):
            origin, is_full = self._origin(own, other), score >= model.threshold
            is_same = is_full and origin in _SAME_TERM
            is_near = is_same or (
                not is_code and (is_full or model.pair_scorer.relation(own, other) in _NEAR)
            )
            if (
                is_near
                and self._is_usable(other.name, key, origin)
                and other.name in (forms := self.forms_of(other.name, typed))
            ):
                kind = AddedAs.SYNONYM if is_full else AddedAs.RELATED
                yield Synonym(other.name, score, kind, forms, is_same, self._is_public(other, origin))

    def _origin(self, one: Term, other: Term) -> Origin:
        row = self._model.pair_scorer.judge(one, other).row
        return Origin.BASE if row is None else self._model.parts.pairs.origin(row)

    def _is_public(self, term: Term, origin: Origin) -> bool:
        metadata = self._model.metadata
        if (count := metadata.public_terms) is None:  # adapting adds its terms after these
            count = metadata.trained_terms * bool(self._model.parts.knowledge)
        return max(term.id, 0) < count and origin not in LEARNED

    def _is_usable(self, term: str, typed_key: str, origin: Origin) -> bool:
        """An analyzer takes "US" for "us", and "laptop computer" finds nothing that "laptop" does not."""
        key = self.key(term)
        bare = key.strip(".").casefold()
        # Two letters are seldom a word ("MI") unless they are a stop word, so a definition outweighs that.
        is_defined = len(term) == 2 and origin is Origin.ABBREVIATION
        is_word = (key == key.casefold() or is_defined) and bare not in self._stop_words and len(bare) > 1
        return is_word and f" {typed_key} " not in f" {bare} "

    def _inflected(self, term: str, typed: str, typed_key: str) -> tuple[str, ...]:
        """Without a stemmer, "sofas" needs "couches"."""
        folded = " ".join(self._language.words(typed.casefold()))
        ending = next((ending for ending in self._language.form_endings if folded.endswith(ending)), None)
        if ending is None or folded == typed_key.casefold():
            return (term,)
        head, space, last = term.rpartition(" ")
        forms = [form for form in self._forms.get(last.casefold(), ()) if form.endswith(ending)]
        return (term, *(head + space + form for form in forms[:2]))

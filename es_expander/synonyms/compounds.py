"""The index's words that hold a typed word or its parts, in a language that writes compounds as one word."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, pairwise, product
from typing import NamedTuple

import numpy as np

from spacy_relsim import Model
from spacy_relsim.lang.words import is_letters, lowered
from spacy_relsim.model import bm25
from spacy_relsim.model.vectors import UNIT

from ..backend.index_words import IndexWords, Like, together
from ..backend.steps import Steps
from ..dsl.scope import Scope
from .added_as import AddedAs
from .repair import Repair
from .thesaurus import SAME_WORD_SCORE, Concept, Parts, Synonym

# Tuned on the development queries that docs/benchmarks.md names.
_MAX_WORDS = 8  # of a text. A longer one has enough words to find by
_MAX_TERMS, _MAX_OF_A_PART, _MAX_NEAR = 90, 20, 120
_PAGE = 10  # with fewer documents that hold a typed word, one of its parts is enough for a hit
_WHOLE_FROM = 5000  # a commoner term is more than its parts: "Krankenhaus"
_AKIN_FROM = 0.4  # the cosine of two words with one root: "Leiter" and "Leitung", but not "Rind" and "Rinde"
_PARTS_SHARE = 1.25  # of the typed word's IDF. With a synonym's share of that, they never outrank it
_OTHER_HEAD_SHARE = 0.7  # "Arbeitshose" is less of an "Arbeitsjacke" than "Winterjacke" is
_SHARE_BY_COSINE = (-0.3, 0.7), (0.2, 1)  # of a word with the query
_SCORE_OF_KIND, _SCORE_OF_PART = 0.9, 0.5
_LETTERS = range(2, 61)
_CACHED_WORDS = 50_000

Atoms = tuple[str, ...]  # the keys of a word's smallest parts
Found = tuple[Concept, Synonym]


class Typed(NamedTuple):
    concept: Concept
    meant: str
    atoms: Atoms
    parts: Atoms  # the keys that are searched for on their own
    is_loose: bool  # one of them is enough


class CompoundFinder:
    """Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._model, self._language, self._resolver = model, model.vocabulary.language, model.resolver
        self._key = lru_cache(_CACHED_WORDS)(model.resolver.splitter.key_of_any_form)
        self._atoms = lru_cache(_CACHED_WORDS)(self._find_atoms)
        self._vector = lru_cache(_CACHED_WORDS)(lambda word: self._resolver.vector_of_key(self._key(word)))
        self._vector_of_whole = lru_cache(_CACHED_WORDS)(self._resolver.vector_of_whole)
        self._holds = lru_cache(_CACHED_WORDS)(self._holds_part)
        self._root = lru_cache(_CACHED_WORDS)(self._language.root)
        self._vector("x" * 9)  # builds the tables for unknown words now, and not within a query's timeout

    def with_repairs(
        self, text: str, repairs: Sequence[Repair], is_strict: bool, words: IndexWords, scope: Scope
    ) -> Steps[tuple[list[Repair], list[Found]]]:
        """A word is no typo if the index has a form or kind of it. `is_strict` asks for every part."""
        found = yield from self._found(text, {}, is_strict, words, scope)
        held = {
            concept.start
            for concept, one in found
            if not one.parts.held and not words.count(lowered(concept.text))
        }
        repairs = [one for one in repairs if not (one.chance and one.span.start in held)]
        if meant := {one.span.start: one.text for one in repairs if one.chance}:
            found = yield from self._found(text, meant, is_strict, words, scope)
            found = [(own, one) for own, one in found if lowered(one.text) != meant.get(own.start)]
        return repairs, found

    def _found(
        self, text: str, repaired: Mapping[int, str], is_strict: bool, words: IndexWords, scope: Scope
    ) -> Steps[list[Found]]:
        """`repaired` has what was meant, by where it starts."""
        typed = self._typed(text, repaired, is_strict, words)
        if not 0 < len(typed) <= _MAX_WORDS:
            return []
        patterns = {one: self._patterns(one) for one in typed}
        seen = yield from words.words_like(
            {own for each in patterns.values() for own in each}, scope, self._language
        )
        like = {one: [seen[own] for own in each] for one, each in patterns.items()}
        topic = np.array([self._vector(one.meant) for one in typed], np.float32).sum(axis=0)
        topic /= UNIT * (np.linalg.norm(topic) or 1)
        near = {one: self._nearest_first(like[one], topic) for one in typed}
        forms_of = {one: self._forms(one, near[one]) for one in typed if one.is_loose}
        yield from words.ask((form,) for own in forms_of.values() for form in own)
        lists = [list(self._joined(text, *pair, near)) for pair in pairwise(typed)]
        for one in typed:
            is_stocked = any(words.count(form) >= _PAGE for form in forms_of.get(one, ()))
            sought = one._replace(is_loose=False) if is_stocked else one
            lists += [
                list(self._wholes(one, near[one])),
                *self._of_parts(sought, near[one], like[one], words),
            ]
        chosen = [own[at] for at in range(_MAX_TERMS) for own in lists if at < len(own)][:_MAX_TERMS]
        # An analyzer may find a form already.
        forms = {
            (own, one): together(lowered(one.text), lowered(own.text))
            for own, one in chosen
            if one.relation.is_spelling
        }
        yield from words.ask([*((lowered(one.text),) for _, one in chosen), *forms.values()])
        return [
            (concept, one._replace(chance=one.chance and min(1, one.chance / words.idf(one.text))))
            for concept, one in chosen
            if (concept, one) not in forms
            or words.count(lowered(one.text)) > words.count(*forms[concept, one])
        ]

    def _typed(
        self, text: str, repaired: Mapping[int, str], is_strict: bool, words: IndexWords
    ) -> list[Typed]:
        """ "Lehrer/Lehrerin" is one word."""
        found: list[Typed] = []
        for _, start, end in self._language.find_words(text):
            meant = repaired.get(start) or lowered(self._language.without_gender(text[start:end]))
            if is_letters(meant) and len(meant) in _LETTERS and not self._is_glue(meant):
                atoms, parts = self._atoms(meant), self._parts(self._key(meant))
                if found and found[-1].atoms == atoms and text[found[-1].concept.end : start].strip() == "/":
                    start, meant = found[-1].concept.start, found.pop().meant
                is_loose = (
                    not is_strict and words.count(meant) < _PAGE and (len(parts) > 1 or self._is_noun(meant))
                )
                found.append(Typed(Concept(text[start:end], start, end), meant, atoms, parts, is_loose))
        # A plain word on its own is the thing sought, which "Handyhülle" is not for "Handy".
        return (
            found
            if found[1:]
            else [one._replace(is_loose=one.is_loose and len(one.parts) > 1) for one in found]
        )

    def _is_glue(self, word: str) -> bool:
        """The stop words hold some nouns too, such as "Uhr"."""
        vocabulary = self._model.vocabulary
        term = vocabulary.id_of_key(word)
        return word in vocabulary.stop_words and (term is None or not vocabulary.names[term].istitle())

    def _is_noun(self, word: str) -> bool:
        term = self._resolver.find(self._atoms(word)[-1])
        return term is not None and term.name.istitle()

    def _find_atoms(self, word: str) -> Atoms:
        """An adjective that serves as a noun counts as the adjective: "Schwarzer" as "schwarz"."""
        atoms, forms = self._resolver.splitter.parts_of(self._key(word)), self._model.vocabulary.inflections
        is_declined = (
            forms.get(atoms[-1][:-1].capitalize()) == atoms[-1]
            and forms.get(atoms[-1][:-1]) == atoms[-1][:-2]
        )
        return *atoms[:-1], atoms[-1][:-2] if is_declined else atoms[-1]

    def _parts(self, key: str) -> Atoms:
        split, term = self._resolver.splitter.split(key), self._model.vocabulary.id_of_key(key)
        if split is None or (term is not None and term < _WHOLE_FROM):
            return (key,)
        return *self._parts(split.modifier), *self._parts(split.head)

    def _patterns(self, typed: Typed) -> list[str]:
        """One for each part."""
        patterns = list(map(self._language.pattern_of, typed.parts))
        return [f".*{own}.*" for own in patterns] if typed.is_loose else [*patterns[:-1], f".*{patterns[-1]}"]

    def _nearest_first(self, like: Sequence[Like], topic: np.ndarray) -> dict[str, float]:
        """The words of each part that are nearest to the query, with their cosines. Only those get split."""
        nearest: list[tuple[float, str]] = []
        for words in (sorted(own.words) for own in like):
            vectors = np.array(list(map(self._vector_of_whole, words))).reshape(-1, len(topic))
            nearest += sorted(zip((-(vectors @ topic)).tolist(), words, strict=True))[:_MAX_NEAR]
        return {word: -negated for negated, word in sorted(nearest)}

    def _forms(self, typed: Typed, near: Iterable[str]) -> list[str]:
        return [lowered(other) for other in near if self._atoms(other) == typed.atoms]

    def _wholes(self, typed: Typed, near: Mapping[str, float]) -> Iterator[Found]:
        """Its other forms, and its kinds."""
        for other in near:
            if _ends_in(atoms := self._atoms(other), typed.atoms):
                yield typed.concept, _whole(other, atoms == typed.atoms)

    def _of_parts(
        self, typed: Typed, near: Mapping[str, float], like: Sequence[Like], words: IndexWords
    ) -> list[list[Found]]:
        """For each part, the words that hold it. Their `chance` is what they may earn, as an IDF."""
        rarities = np.array([bm25.idf(min(own.documents, words.documents), words.documents) for own in like])
        rarities *= min(1, _PARTS_SHARE * words.idf(typed.meant) / rarities.sum())
        is_a_thing = typed.is_loose and not self._language.names_a_doer(typed.atoms[-1])
        found, is_found = [list[Found]() for _ in typed.parts], np.zeros(len(typed.parts), bool)
        for other, cosine in near.items() if typed.is_loose or typed.parts[1:] else ():
            atoms = self._atoms(other)
            held = tuple(self._holds(atoms, part) for part in typed.parts)
            has_head = _ends_in(atoms, self._atoms(typed.parts[-1]))
            if not (typed.is_loose or has_head):  # a first part then counts only as a word of its own
                held = tuple(atoms == self._atoms(part) for part in typed.parts)
            if any(held) and not _ends_in(atoms, typed.atoms):
                earned = np.interp(cosine, *_SHARE_BY_COSINE) * sum(compress(rarities, held)) / sum(held)
                earned *= _OTHER_HEAD_SHARE if is_a_thing and not has_head else 1
                parts = Parts(held, typed.is_loose)
                term = Synonym(
                    other, _SCORE_OF_PART, AddedAs.COMPOUND, (other,), chance=float(earned), parts=parts
                )
                found[held.index(True)].append((typed.concept, term))
                is_found |= held
        return [own[:_MAX_OF_A_PART] for own in found if typed.is_loose or is_found.all()]

    def _holds_part(self, atoms: Atoms, part: str) -> bool:
        own = self._atoms(part)
        runs = (atoms[at : at + len(own)] for at in range(len(atoms) - len(own) + 1))
        return any(all(map(self._are_akin, run, own)) for run in runs)

    def _are_akin(self, one: str, other: str) -> bool:
        if one == other or self._root(one) != self._root(other):
            return one == other
        return self._model.parts.vectors.dot(self._vector(one), self._vector(other)) >= _AKIN_FROM * UNIT**2

    def _joined(
        self, text: str, first: Typed, second: Typed, near: Mapping[Typed, Mapping[str, float]]
    ) -> Iterator[Found]:
        """ "Arbeitsjacke" for "Jacke für die Arbeit", "Jacke Arbeit" and "Arbeits-Jacke"."""
        start, end = first.concept.start, second.concept.end
        between = lowered(text[first.concept.end : second.concept.start])
        if self._language.linking_words.issuperset(links := between.replace("-", " ").split()):
            for modifier, head in [(first, second)] * (not links) + [(second, first)] * (between != "-"):
                own = modifier.atoms + head.atoms
                for other in near[head]:
                    if _ends_in(atoms := self._atoms(other), own):
                        yield Concept(text[start:end], start, end), _whole(other, atoms == own)
                # An analyzer may keep the words between, which "Arbeits-Jacke" lacks.
                forms = (
                    [word for word in near[one] if self._atoms(word) == one.atoms] for one in (modifier, head)
                )
                for pair in product(*forms) if links else ():
                    yield Concept(text[start:end], start, end), _whole(" ".join(pair), True)


def _ends_in(atoms: Atoms, head: Atoms) -> bool:
    return atoms[-len(head) :] == head


def _whole(term: str, is_same: bool) -> Synonym:
    score, kind = (SAME_WORD_SCORE, AddedAs.SPELLING) if is_same else (_SCORE_OF_KIND, AddedAs.COMPOUND)
    return Synonym(term, score, kind, (term,))

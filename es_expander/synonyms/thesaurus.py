"""The concepts in a typed text, and the terms that may be added for each."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from spacy_relsim import Model, RelsimError
from spacy_relsim.model.normalise import EDGE_MARKS, split_words
from spacy_relsim.model.pair_table import Origin
from spacy_relsim.model.relations import Relation
from spacy_relsim.scoring.term import Term

DEFAULT_THRESHOLD = 0.45  # tuned on the development queries that docs/benchmarks.md names
# Not tuned.
_NEIGHBOURS = 16
SAME_WORD_SCORE = 0.99  # of a pinned term, and of another spelling of the typed one

_NEAR = (Relation.SYNONYM, Relation.NEAR_SYNONYM, Relation.NARROWER)
_SAME_TERM = (Origin.ABBREVIATION, Origin.SPELLING)
_MAX_CONCEPT_WORDS = 7
MAX_CONCEPT_CHARS = 200
_CACHED_TERMS = 50_000
_CACHED_TEXTS = 1000
_CODE = re.compile(r"[\d+#]")
_ENDINGS = ("s", "ed", "ing", "er", "est")
_WORD = re.compile(r"\S+?(?:(?<=[^\W\d]{2})(?=[-,;/][^\W\d]{2})|(?!\S))")  # "sofa-cover" is two

Terms = Mapping[str, str | Iterable[str]]


class Synonym(NamedTuple):
    """A term that may be added for a typed one."""

    text: str
    score: float
    relation: str  # "synonym", "related", "pinned", "accepted", "spelling" or "repair"
    forms: tuple[str, ...]  # `text`, and its inflection that matches the typed word's
    is_abbreviation: bool = False  # or a spelling, so that it is the same term in any sense
    is_common: bool = True  # in the model's corpus
    slop: int | None = 0  # the other words that may stand between its own; None for any number

    @property
    def is_same_term(self) -> bool:
        """Whether it holds whatever the sense."""
        return self.is_abbreviation or self.relation not in ("synonym", "related")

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
        for decision in model.decisions:
            first, second, is_accepted = decision
            for typed, term in ((first, second), (second, first)):
                if not is_accepted or (decision.is_one_way and typed == second):
                    self._rejected.add((key(typed), key(term)))
                elif term.casefold() not in self._stop_words:  # an analyzer takes "ALL" for "all"
                    chosen.append((typed, term, "accepted"))
        self._ruled = {typed for typed, _ in self._blocked | self._rejected}
        self.chosen_terms = [typed for typed, *_ in chosen]
        self._chosen: dict[str, list[Synonym]] = {}
        for typed, term, relation in chosen:
            score = SAME_WORD_SCORE if relation == "pinned" else model.score(typed, term)
            self._chosen.setdefault(key(typed), []).append(Synonym(term, score, relation, (term,)))
        self._longest = max([_MAX_CONCEPT_WORDS, *(len(typed.split()) for typed in self._chosen)])
        self._forms: dict[str, list[str]] = {}
        for form, base in model.vocabulary.inflections.items():
            self._forms.setdefault(base, []).append(form)
        self.synonyms_of = lru_cache(_CACHED_TERMS)(self._synonyms_of)
        self.concepts = lru_cache(_CACHED_TEXTS)(self._concepts)

    def _concepts(self, text: str) -> tuple[Concept, ...]:
        """The concepts with synonyms. From left to right, a phrase wins over its words."""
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
            if synonyms and last > first and self._may_be_literal(typed, synonyms):
                own = ((text[slice(*word)], *word) for word in words[first : last + 1])
                concepts += [Concept(*word, found) for word in own if (found := self.synonyms_of(word[0]))]
            first = last + 1
        return tuple(concepts)

    def _may_be_literal(self, phrase: str, synonyms: tuple[Synonym, ...]) -> bool:
        """Whether a phrase may be only its words: it is rare, or is like "used car" and "secondhand car"."""
        is_rare = self._model.vocabulary.find(phrase) is None
        head = self.key(phrase).rpartition(" ")[2]
        keeps_head = all(self.key(one.text).endswith(f" {head}") for one in synonyms)
        return (is_rare or keeps_head) and phrase[1:].islower() and not any(one.is_chosen for one in synonyms)

    def base_of(self, word: str) -> str:
        """Of a word in lower case."""
        return self._model.vocabulary.inflections.get(word, word)

    def is_barred(self, typed: str, term: str) -> bool:
        """Whether a block or a review's decision forbids adding `term` for `typed`, or it would offend."""
        pair = self.key(typed), self.key(term)
        is_blocked = not self._blocked.isdisjoint([pair, (pair[0], "*"), (pair[1], "*")])
        return is_blocked or pair in self._rejected or self._model.is_offensive(term, typed)

    def has_rule_on(self, typed: str) -> bool:
        """Whether a block or a rejection names the text."""
        return self.key(typed) in self._ruled

    def may_respell(self, typed: str, term: str) -> bool:
        """Whether `term` may be added as what was meant by `typed`."""
        is_blocked = any((self.key(word), "*") in self._blocked for word in split_words(typed))
        return self._threshold <= SAME_WORD_SCORE and not (is_blocked or self.is_barred(typed, term))

    def is_public(self, word: str) -> bool:
        """Whether the model lists the word, so that offering it tells nothing about a document."""
        return self._model.resolver.find(self.key(word)) is not None

    def forms_of(self, term: str, typed: str) -> tuple[str, ...]:
        """`term`, and its inflection that matches the typed word's."""
        forms = self._inflected(term, typed, self.key(typed))
        return tuple(form for form in forms if not self._model.is_offensive(form, typed))

    def _synonyms_of(self, typed: str) -> tuple[Synonym, ...] | None:
        """None where the words of the text may be expanded instead."""
        key = self.key(typed)
        if (key, "*") in self._blocked:
            return ()
        found = list(self._chosen.get(key, ()))
        if key not in self._stop_words and len(key) > 1:
            found += [
                synonym
                for synonym in self._from_model(typed, key)
                if self._is_usable(synonym.text, key) and synonym.text in synonym.forms
            ]
        if not found:
            term = self._model.vocabulary.find(typed)
            is_name = term is not None and self._model.vocabulary.names[term].istitle()
            return () if is_name or (term is not None and "-" in typed) else None
        best: dict[str, Synonym] = {}
        for synonym in found:
            other = self.key(synonym.text)
            if other and (key, other) not in self._blocked and (other, "*") not in self._blocked:
                best.setdefault(other, synonym)
        return tuple(best.values())

    def _from_model(self, typed: str, key: str) -> Iterator[Synonym]:
        """A code with digits or signs gets only what the user's own text says that it stands for."""
        model, is_code = self._model, bool(_CODE.search(key))
        # `resolve` would take "the sofa" for one concept, and `similar` may search all the vectors.
        if (own := model.resolver.find(key)) is None:
            return
        finder = model.neighbours
        scored = finder.scored(own, [*finder.listed(own), *finder.synonyms(own)])
        for other, score in finder.best(
            own, [one for one in scored if one[1] >= self._threshold], _NEIGHBOURS
        ):
            is_full = score >= model.threshold
            is_same = is_full and self._is_same_term(own, other)
            if is_same or (not is_code and (is_full or model.pair_scorer.relation(own, other) in _NEAR)):
                forms = self.forms_of(other.name, typed)
                yield Synonym(
                    other.name, score, "synonym" if is_full else "related", forms, is_same, other.id >= 0
                )

    def _is_same_term(self, one: Term, other: Term) -> bool:
        """Whether the user's own text shows one to be an abbreviation or a spelling of the other."""
        row = self._model.pair_scorer.judge(one, other).row
        return row is not None and self._model.parts.pairs.origin(row) in _SAME_TERM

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
    marks = EDGE_MARKS + "-/" * bool(word.string[word.start() - 1 : word.start()].strip())
    start = word.end() - len(word[0].lstrip(marks))
    return start, start + len(word.string[start : word.end()].rstrip(EDGE_MARKS))

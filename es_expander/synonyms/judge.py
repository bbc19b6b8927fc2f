"""Whether a synonym is one in the sense that is meant, so that it may add hits."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import starmap
from math import log1p
from sys import intern
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from spacy_relsim import Model
from spacy_relsim.lang import Language
from spacy_relsim.lang.words import Word, lowered, words_of
from spacy_relsim.model.knowledge import Kind
from spacy_relsim.model.relations import Relation
from spacy_relsim.model.vectors import UNIT
from spacy_relsim.scoring.sense_reader import Context
from spacy_relsim.scoring.senses import Mention
from spacy_relsim.scoring.term import Term

from ..backend.index_words import IndexWords, Terms, together
from ..backend.steps import Steps
from .company import Company
from .networks import network
from .standing import standing
from .thesaurus import Concept, Synonym

JUDGED_FROM = 0.6  # the model's score
ADMITTED_FROM = 0.8  # the chance. docs/benchmarks.md has what it admits
_HOPEFUL_FROM = 0.3  # the chance without the index, under which the index hardly ever admits a term
_PAIRS_FILE, _PAIR_LABELS = "search-pairs.tsv", ("always", "in shops", "mostly", "sometimes", "near")
_FEWEST_DOCUMENTS = 2000  # that it was fitted on
_CONTEXT_WORDS = 8  # on each side
_CACHED_PAIRS = 20_000


class Case(NamedTuple):
    """A synonym for a concept of a text."""

    typed: Sequence[Word]
    concept: Concept
    meant: str  # the concept as the index spells it
    synonym: Synonym


class Judge:
    """Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._model, self._stop_words = model, model.vocabulary.stop_words
        self._of_pair = lru_cache(_CACHED_PAIRS)(self._pair_features)
        self._topic = lru_cache(_CACHED_PAIRS // 10)(self._find_topic)
        self._in_query = lru_cache(256)(lambda term, *sides: model.mentions.in_context(term, Context(*sides)))

    def company(self, case: Case, words: IndexWords) -> Company:
        return Company.around(case.concept.start, case.concept.end, case.typed, words, self._stop_words)

    @staticmethod
    def wanted(case: Case, company: Company) -> list[Terms]:
        """What `index_features` needs to be counted."""
        meant, term = lowered(case.meant), lowered(case.synonym.text)
        return [*company.wanted(meant), *company.wanted(term), together(meant, term)]

    def chances(
        self, cases: Sequence[Case], words: IndexWords | None, also: list[Terms]
    ) -> Steps[list[float]]:
        """That each means what was typed. The index is asked about the hopeful ones, and for `also`."""
        rows = list(map(self.features, cases))
        chances = network("synonyms-without-index").chances(rows)
        if words:
            hopeful = {
                at: self.company(case, words) for at, case in enumerate(cases) if chances[at] >= _HOPEFUL_FROM
            }
            wanted = (terms for at, company in hopeful.items() for terms in self.wanted(cases[at], company))
            yield from words.ask([*also, *wanted])
            rows = [
                rows[at] | self.index_features(cases[at], company, words) for at, company in hopeful.items()
            ]
            for at, chance in zip(hopeful, network("synonyms").chances(rows), strict=True):
                chances[at] = chance
        return chances

    def features(self, case: Case) -> dict[str, float]:
        typed, concept, meant, synonym = case
        before = tuple(word.text for word in typed if word.end <= concept.start)[-_CONTEXT_WORDS:]
        after = tuple(word.text for word in typed if word.start >= concept.end)[:_CONTEXT_WORDS]
        mentions, other = self._model.mentions, self._model.resolver.resolve(synonym.text)
        mention, of_pair = (
            self._in_query(meant, before, after),
            self._of_pair(meant, synonym.text, self._is_unread(synonym)),
        )
        senses, topic = mention.senses and mentions.senses, self._topic(" ".join((*before, meant, *after)))
        pairs = [(word, meant) for word in before[-1:]] + [(meant, word) for word in after[:1]]
        unlike = [
            1 - self._model.parts.vectors.dot(phrase.vector, other.vector) / UNIT**2
            for phrase in filter(None, starmap(self._set_phrase, pairs))
        ]
        return of_pair | {
            "score": synonym.score,
            "gain in the query": mentions.score(mention, Mention(other, is_in_text=True)) - synonym.score,
            "chance of the sense": senses.own_chance(mention, other) if senses else of_pair["shares a sense"],
            "topic of the query": float(topic.dot(self._topic(synonym.text))),
            "is in a set phrase": bool(unlike),
            "unlike the set phrase": max(unlike, default=0),
            "words before": min(len(before), 2),
            "words after": min(len(after), 2),
        }

    @staticmethod
    def index_features(case: Case, company: Company, words: IndexWords) -> dict[str, float]:
        meant, term = lowered(case.meant), lowered(case.synonym.text)
        both = words.count(*together(meant, term))
        return {
            **company.features(meant, words, "typed "),
            **company.features(term, words),
            "others": len(company.others),
            "documents": log1p(max(words.documents, _FEWEST_DOCUMENTS)),
            "both": log1p(both),
            "lift of both": words.lift(meant, term),
            "share with typed": both / (words.count(term) + 1),
            "share of typed": both / (words.count(meant) + 1),
        }

    def _is_unread(self, synonym: Synonym) -> bool:
        """Whether it is a full synonym that no label could have covered, so that its lack says nothing."""
        is_covered = synonym.is_public and _labels(self._model.vocabulary.language)
        return synonym.score >= self._model.threshold and not is_covered

    def _set_phrase(self, first: str, second: str) -> Term | None:
        """The term that two words make, apart or joined."""
        vocabulary = self._model.vocabulary
        keys = [vocabulary.key(f"{first} {second}"), vocabulary.key(first + second)]
        keys += [stem for key in keys for stem in vocabulary.language.singulars(key)]
        return next(filter(None, map(self._model.resolver.find, keys)), None)

    def _find_topic(self, text: str) -> np.ndarray:
        senses = self._model.mentions.senses
        topic = senses.reader.topic_of(Context(after=words_of(text))) if senses else np.zeros(1)
        return topic / (np.linalg.norm(topic) or 1)

    def _pair_features(self, typed: str, term: str, is_unread: bool) -> dict[str, float]:
        model, resolver, knowledge = self._model, self._model.resolver, self._model.parts.knowledge
        one, other = resolver.resolve(typed), resolver.resolve(term)
        own, its = resolver.senses(one), resolver.senses(other)
        concept, _ = model.pair_scorer.shared_concept(one, other)
        kind = knowledge.kinds[concept] if knowledge and concept is not None else None
        label = _labels(model.vocabulary.language).get(
            "\t".join(sorted(map(model.vocabulary.key, (typed, term)))), "always" if is_unread else None
        )
        own_words, its_words = one.key.split(), other.key.split()
        return (
            standing(model, typed, "typed ")
            | standing(model, term)
            | {f"labelled {own}": own == label for own in _PAIR_LABELS}
            | {
                "cosine": model.parts.vectors.dot(one.vector, other.vector) / UNIT**2,
                "topic": float(self._topic(typed).dot(self._topic(term))),
                "is narrower": model.pair_scorer.relation(one, other) == Relation.NARROWER,
                "shares a sense": concept is not None,
                "typed share of senses": sum(own[at] for at in own.keys() & its) / (sum(own.values()) or 1),
                "share of senses": sum(its[at] for at in own.keys() & its) / (sum(its.values()) or 1),
                "is a noun": kind in (Kind.NOUN, Kind.NAME),
                "is a verb": kind == Kind.VERB,
                "typed is inflected": lowered(typed) != one.key.lower(),
                "typed is a phrase": len(own_words) > 1,
                "is a phrase": len(its_words) > 1,
                "is a part": set(its_words) < set(own_words),
                "shares a word": not set(its_words).isdisjoint(own_words),
                "has a stop word": not self._stop_words.isdisjoint({*own_words} ^ {*its_words}),
                "likeness of letters": OSA.normalized_similarity(one.key, other.key),
            }
        )


@cache
def _labels(language: Language) -> dict[str, str]:
    """How safe a pair is in any search, by its keys in order."""
    lines = path.read_text("utf-8").splitlines() if (path := language.file(_PAIRS_FILE)) else []
    return {pair: intern(label) for pair, _, label in (line.rpartition("\t") for line in lines)}

"""Whether a synonym is one in the sense that is meant, so that it may add hits."""

from collections.abc import Sequence
from functools import cache, lru_cache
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

from ..backend.index_words import IndexWords, Terms, together
from .company import Company
from .network import Features, network
from .standing import standing
from .thesaurus import Concept, Synonym

JUDGED_FROM = 0.6  # the model's score
ADMITTED_FROM = 0.8  # the chance. docs/benchmarks.md has what it admits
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

    def wanted(self, case: Case, words: IndexWords) -> list[Terms]:
        company, meant, term = self._company(case, words), lowered(case.meant), lowered(case.synonym.text)
        return [*company.wanted(meant), *company.wanted(term), together(meant, term)]

    def chances(self, cases: Sequence[Case], words: IndexWords | None) -> list[float]:
        """That each means what was typed, in the query and in the index's documents."""
        rows = [self.features(case, words) for case in cases]
        return network("synonyms" if words else "synonyms-without-index").chances(rows)

    def features(self, case: Case, words: IndexWords | None) -> Features:
        typed, concept, meant, synonym = case
        before = tuple(word.text for word in typed if word.end <= concept.start)[-_CONTEXT_WORDS:]
        after = tuple(word.text for word in typed if word.start >= concept.end)[:_CONTEXT_WORDS]
        mentions, other = self._model.mentions, self._model.resolver.resolve(synonym.text)
        mention, of_pair = self._in_query(meant, before, after), self._of_pair(meant, synonym.text)
        senses = mention.senses and mentions.senses
        features = of_pair | {
            "score": synonym.score,
            "gain in the query": mentions.score(mention, Mention(other, is_in_text=True)) - synonym.score,
            "chance of the sense": senses.own_chance(mention, other) if senses else of_pair["shares a sense"],
            "topic of the query": float(
                self._topic(" ".join((*before, meant, *after))).dot(self._topic(synonym.text))
            ),
            "words before": min(len(before), 2),
            "words after": min(len(after), 2),
        }
        if words is None:
            return features
        company, meant, term = self._company(case, words), lowered(meant), lowered(synonym.text)
        both, typed_count, count = words.count(*together(meant, term)), words.count(meant), words.count(term)
        features |= company.features(meant, words, "typed ") | company.features(term, words)
        return features | {
            "others": len(company.others),
            "documents": log1p(max(words.documents, _FEWEST_DOCUMENTS)),
            "both": log1p(both),
            "lift of both": words.lift(meant, term),
            "share with typed": both / (count + 1),
            "share of typed": both / (typed_count + 1),
        }

    def _find_topic(self, text: str) -> np.ndarray:
        senses = self._model.mentions.senses
        topic = senses.reader.topic_of(Context(after=words_of(text))) if senses else np.zeros(1)
        return topic / (np.linalg.norm(topic) or 1)

    def _company(self, case: Case, words: IndexWords) -> Company:
        return Company.around(case.concept.start, case.concept.end, case.typed, words, self._stop_words)

    def _pair_features(self, typed: str, term: str) -> dict[str, float]:
        model, resolver, knowledge = self._model, self._model.resolver, self._model.parts.knowledge
        one, other = resolver.resolve(typed), resolver.resolve(term)
        own, its = resolver.senses(one), resolver.senses(other)
        concept, _ = model.pair_scorer.shared_concept(one, other)
        kind = knowledge.kinds[concept] if knowledge and concept is not None else None
        label = _labels(model.vocabulary.language).get(
            "\t".join(sorted(map(model.vocabulary.key, (typed, term))))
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

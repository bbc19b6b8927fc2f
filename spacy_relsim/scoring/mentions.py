"""Scores and neighbours of terms in their sentences. A model without senses gives the terms' own."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from ..model.format import Parts
from ..model.knowledge import Kind
from .neighbours import NeighbourFinder, Scored
from .pair_scores import PairScorer
from .sense_reader import Context, SenseReader
from .senses import Mention, SenseScorer
from .sentences import context_in, kind_of, topic_only
from .substitutes import SubstituteRanker
from .term import Term

_SENSES_WITH_CANDIDATES = 6
_NAMES_OF_A_SENSE, _NARROWER_CONCEPTS = 8, 16
_UNLIKELY, _LIKELY = 0.15, 0.3  # against the likeliest sense, and outright
_MIN_KIND_SHARE = 0.1


class MentionScorer:
    def __init__(self, parts: Parts, scorer: PairScorer, neighbours: NeighbourFinder) -> None:
        self._parts, self._scorer, self._neighbours = parts, scorer, neighbours
        self._resolver = scorer.resolver
        knowledge, tables = parts.knowledge, parts.context
        self.senses: SenseScorer | None = None
        if knowledge and tables:
            self.senses = SenseScorer(parts, SenseReader(parts, knowledge, tables), scorer)
            self.ranker = SubstituteRanker(parts, self.senses, scorer)

    def score(self, first: Mention, second: Mention) -> float:
        """A term that is in no text is a substitute for the other."""
        if first.senses is None:
            first, second = second, first
        one, other = first.term, second.term
        score = self._scorer.score(one, other)
        if not (self.senses and first.senses and score):
            return score
        if one.key == other.key:
            return score * self.senses.agreement(first, second) if second.senses else score
        if self.senses.are_opposites(one, other):  # no context lifts one
            return score
        if first.sentence and not second.is_in_text and " " not in one.key:  # it learned from single words
            return self.ranker.score(first, other, score)
        return self.senses.score(first, second, score)

    def in_list(self, terms: Sequence[Term]) -> Callable[[int], Mention]:
        """Reads the term at a place in the sense that the rest of the list suggests."""
        if (senses := self.senses) is None:
            return lambda place: Mention(terms[place], is_in_text=True)
        topics = senses.reader.topics_in_list([term.key.casefold().split(" ") for term in terms])
        slot = senses.reader.slot_of(Context())

        def mention(place: int) -> Mention:
            own = senses.reader.senses_of(terms[place].id) if topics[place].any() else None
            return (
                senses.mention(terms[place], own, topics[place], slot, None)
                if own
                else Mention(terms[place], True)
            )

        return cache(mention)

    def in_sentence(self, text: str, sentence: str | None, pos: str | None) -> Mention:
        """The first occurrence of `text` in the sentence. If there is none, the sentence tells the topic."""
        if sentence is None:
            return self.in_context(text, Context(kind=kind_of(pos)))
        context = context_in(sentence, text, pos, self._parts.vocabulary)
        return self.in_context(text, context or topic_only(sentence, pos, self._parts.vocabulary))

    def in_context(self, text: str, context: Context, lemma: str = "") -> Mention:
        """`lemma` is a tagger's. It settles a form that is also a word of its own, such as "saw"."""
        term = self._resolver.resolve(text)
        if self.senses is None:
            return Mention(term)
        term, reader = self._base(term, context, lemma), self.senses.reader
        if (senses := reader.senses_of(term.id)) is None:
            return Mention(term, is_in_text=True)
        topic, slot = reader.topic_of(context), reader.slot_of(context)
        if not (has_words := np.count_nonzero(topic) or np.count_nonzero(slot)) and context.kind is None:
            return Mention(term, is_in_text=True)
        mention = self.senses.mention(term, senses, topic, slot, context.kind)
        mention.sentence = (topic, slot) if has_words else None
        return mention

    def is_ambiguous(self, term: Term) -> bool:
        """Whether a context could change how the term scores."""
        if self.senses is None or self._parts.context is None or term.entry < 0:
            return False
        return term.key in self._parts.context.verb_of_form or bool(self.senses.reader.senses_of(term.id))

    def has_likelier_sense(self, mention: Mention, other: Term) -> bool:
        """Than those that it shares with `other`, if there are any."""
        if not (self.senses and mention.senses):
            return False
        return 0 < self.senses.own_chance(mention, other) < mention.posterior.max().item()

    def likely_kinds(self, mention: Mention) -> list[int]:
        """The kind of each sense, the likeliest first."""
        if mention.senses:
            return mention.senses.kinds[np.argsort(-mention.posterior)].tolist()
        knowledge = self._parts.knowledge
        return knowledge.kinds[list(self._resolver.senses(mention.term))].tolist() if knowledge else []

    def similar(self, mention: Mention, n: int) -> list[Scored]:
        scored = [(other, self.score(mention, Mention(other))) for other in self.candidates(mention, n)]
        return self._neighbours.best(mention.term, scored, n)

    def candidates(self, mention: Mention, n: int = 0) -> list[Term]:
        """The term's own neighbours and the names of its likely senses, if they have its part of speech."""
        knowledge, language, term = self._parts.knowledge, self._parts.vocabulary.language, mention.term
        assert mention.senses and knowledge
        candidates = {other.id: other for other in self._neighbours.listed(term)}
        if n > len(candidates):
            candidates |= {other.id: other for other, _ in self._neighbours.similar(term, n)}
        for concept in self._concepts_near(mention):
            for entry in knowledge.members_of(concept)[:_NAMES_OF_A_SENSE]:
                if entry < self._parts.metadata.common_terms and entry not in candidates:
                    other = self._resolver.of_id(entry)
                    # "savings bank" only names a sense of "bank", and "Nipper" reads as a name.
                    is_name = language.is_name(other.name) and other.name.istitle()
                    if term.key not in other.key.split(" ") and not (
                        is_name and language.is_plain(term.name)
                    ):
                        candidates[entry] = other
        return [one for one in candidates.values() if self.ranker.kind_share(mention, one) >= _MIN_KIND_SHARE]

    def _concepts_near(self, mention: Mention) -> Iterator[int]:
        """The likely senses, and what is broader and narrower than each."""
        knowledge, senses, posterior = self._parts.knowledge, mention.senses, mention.posterior
        assert knowledge and senses
        for at in np.argsort(-posterior)[:_SENSES_WITH_CANDIDATES].tolist():
            if posterior[at] >= _UNLIKELY * posterior.max():
                yield from (own[at] for own in (senses.concepts, senses.broader) if own[at] >= 0)
            if posterior[at] >= _LIKELY:
                yield from knowledge.narrower_than(senses.concepts[at])[:_NARROWER_CONCEPTS]

    def _base(self, term: Term, context: Context, lemma: str) -> Term:
        """The verb that a form like "left" or "saw" belongs to, where it is used as one."""
        tables, kind = self._parts.context, context.kind
        if self.senses is None or tables is None or (verb := tables.verb_of_form.get(term.key)) is None:
            return term
        if kind is None and not lemma:
            slot = self.senses.reader.slot_of(context)
            is_verb = bool(slot.any()) and self.senses.reader.odds_of_kinds(slot).argmax() == Kind.VERB
        else:
            is_verb = kind == Kind.VERB and lemma.casefold() != term.key
        return self._resolver.of_id(verb) if is_verb else term

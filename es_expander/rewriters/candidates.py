"""The synonyms on offer for a query, best first."""

from collections.abc import Sequence
from typing import NamedTuple

from ..dsl.clauses import Clause
from ..ranking.slots import Slot
from ..synonyms.thesaurus import Concept, Synonym, Thesaurus

_MAX_OFFERS = 100  # which bounds what is asked of the index
_OFFERS_PER_PLACE = 2  # since the index will lack some


class Offer(NamedTuple):
    clause: int
    concept: Concept
    synonym: Synonym

    def covers(self, slot: Slot) -> bool:
        return slot.start < self.concept.end and self.concept.start < slot.end


def find_offers(clauses: Sequence[Clause], thesaurus: Thesaurus, max_synonyms: int) -> list[Offer]:
    offers = [
        Offer(number, concept, synonym)
        for number, clause in enumerate(clauses)
        for concept in thesaurus.concepts(clause.text)
        for rank, synonym in enumerate(concept.synonyms)
        if rank < _OFFERS_PER_PLACE * max_synonyms or synonym.is_chosen
    ]
    key = thesaurus.key
    owners = {(n, key(word)): key(word) for n, clause in enumerate(clauses) for word in clause.text.split()}

    def is_unclaimed(offer: Offer) -> bool:
        """One word of a document must not count for two typed ones: "couch" for "sofa" and for "bed"."""
        typed = key(offer.concept.text)
        return f" {owners.setdefault((offer.clause, key(offer.synonym.text)), typed)} " in f" {typed} "

    return list(filter(is_unclaimed, sorted(offers, key=lambda offer: -offer.synonym.score)[:_MAX_OFFERS]))

"""Keeps the best few suggestions. It comes before the decisions, so that none lets another term in or out."""

from collections import Counter

from spacy_relsim.lang.words import words_of

from ..dsl.loose_words import may_match_loosely
from ..synonyms.added_as import AddedAs
from ..synonyms.negation import negated_words
from ..synonyms.thesaurus import MAX_CONCEPT_CHARS
from .query import MAX_CANDIDATES, Candidate, TypedQuery
from .setup import Setup

_MAX_DOUBTFUL = 3  # for a concept: more cost time, and hardly change the order


def limit(query: TypedQuery, setup: Setup) -> TypedQuery:
    texts = []
    for text in with_one_owner(query, setup).texts:
        kept, taken, doubtful = [], Counter[int](), Counter[object]()
        for one in text.candidates:
            concept, kind = one.concept, one.synonym.relation
            is_full = (
                taken[concept.start] >= setup.max_synonyms or doubtful[concept, one.meant] >= _MAX_DOUBTFUL
            )
            is_own_word = kind.is_spelling or kind is AddedAs.COMPOUND
            if is_own_word or not is_full:
                kept.append(one)
                taken[concept.start] += not is_own_word
                doubtful[concept, one.meant] += not kind.adds_hits
        texts.append(text._replace(candidates=kept))
    return query._replace(texts=texts)


def with_one_owner(query: TypedQuery, setup: Setup) -> TypedQuery:
    """One word of a document must not count for two typed ones, in any clause, nor for a negated one."""
    numbered = [(number, one) for number, text in enumerate(query.texts) for one in text.candidates]
    if not numbered:
        return query
    key, leaves = setup.thesaurus.key, {leaf.place.path: leaf.query for leaf in query.tree.leaves}.values()
    language = setup.model.vocabulary.language
    words = [word for leaf in leaves for word in words_of(leaf.text)]
    negated = [{word.start for word in negated_words(text.clause.text, language)} for text in query.texts]
    owners = {key(word): key(word) for word in words if len(word) <= MAX_CONCEPT_CHARS}
    kept: list[dict[object, Candidate]] = [{} for _ in query.texts]
    for number, one in sorted(numbered, key=lambda pair: _rank(pair[1]))[:MAX_CANDIDATES]:
        typed, term = key(one.concept.text), key(one.synonym.text)
        is_spelling = one.synonym.relation.is_spelling
        is_met = not is_spelling and any(may_match_loosely(leaf, one.synonym.text) for leaf in leaves)
        if is_met or one.concept.start in negated[number]:
            continue
        # A compound may hold a part of each of two typed words.
        owner = (
            owners.get(term, typed)
            if one.synonym.relation is AddedAs.COMPOUND
            else owners.setdefault(term, typed)
        )
        if f" {owner} " in f" {typed} ":
            kept[number].setdefault((one.concept.start, one.synonym.text.lower()), one)
    texts = zip(query.texts, kept, strict=True)
    return query._replace(texts=[text._replace(candidates=list(own.values())) for text, own in texts])


def _rank(candidate: Candidate) -> tuple[bool, bool, float, float]:
    kind = candidate.synonym.relation
    return (
        not kind.adds_hits,
        not (kind.is_spelling or kind.is_decided),
        -(candidate.synonym.weight if kind.adds_hits else candidate.synonym.chance or 0),
        -candidate.synonym.score,
    )

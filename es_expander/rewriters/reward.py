"""Rewards a hit for each typed word that it holds, and for neighbouring ones as a phrase. It adds no hit."""

from collections.abc import Iterator
from itertools import pairwise

from spacy_relsim.lang.words import find_words
from spacy_relsim.model import bm25
from spacy_relsim.model.vocabulary import Vocabulary

from ..backend.index_words import IndexWords
from ..dsl.clauses import Query
from ..ranking.query_builders import added_query, any_of, constant, in_fields
from .query import SearchText, TypedQuery
from .setup import Setup

# Tuned on the development queries that docs/benchmarks.md names.
_PRESENCE_BOOST = 0.35  # of a typed word's IDF
_PHRASE_BOOST = 0.25
_FULL_WORDS, _MAX_WORDS = 4, 8  # between which the rewards fade out


def reward_typed_words(query: TypedQuery, setup: Setup) -> TypedQuery:
    for number, text in enumerate(query.texts):
        if text.words:
            rewards = _rewards(query, text, text.words, setup.model.vocabulary)
            query = query.with_rewards(number, list(rewards))
    return query


def _rewards(
    query: TypedQuery, text: SearchText, words: IndexWords, vocabulary: Vocabulary
) -> Iterator[Query]:
    typed = [word.text for word in find_words(text.sought(vocabulary.language))]
    content = [word for word in dict.fromkeys(typed) if word not in vocabulary.stop_words]
    if not 1 < len(content) < _MAX_WORDS:
        return
    strength = min(1, (_MAX_WORDS - len(content)) / (_MAX_WORDS - _FULL_WORDS))
    # Where a part of a compound can stand for it, the word itself is no better sign.
    if not text.clause.needs_all and not any(one.synonym.parts.is_one_enough for one in text.candidates):
        boosts, stand_ins = query.boosts_of(text), _stand_ins(text)
        for word in content:
            added = stand_ins.get(word, {})
            held = [in_fields(text.clause, boosts, word, operator="and"), *added.values()]
            idf = bm25.idf(max(words.count_in(None, one) for one in (word, *added)), words.documents)
            yield constant(any_of(held), round(strength * _PRESENCE_BOOST * idf * max(boosts.values()), 5))
    if boosts := query.boosts_of(text, for_phrase=True):
        for pair in dict.fromkeys(pairwise(typed)):
            if pair[0] in content and pair[1] in content and words.counted.get((" ".join(pair),)) != 0:
                boost = round(strength * _PHRASE_BOOST, 5)
                yield in_fields(text.clause, boosts, " ".join(pair), type="phrase", boost=boost)


def _stand_ins(text: SearchText) -> dict[str, dict[str, Query]]:
    """For each typed or repaired word, the added terms that count as holding it, with their queries."""
    repaired = {one.concept.start: one.synonym.text for one in text.candidates if one.synonym.stands_in}
    found: dict[str, dict[str, list[Query]]] = {}
    for group in text.groups:
        for slot in group.slots:
            meant = find_words(repaired.get(slot.start, slot.text)) if slot.alternatives else []
            for one in slot.alternatives if len(meant) == 1 else ():
                if one.text != meant[0].text and not one.parts:
                    found.setdefault(meant[0].text, {}).setdefault(one.text, []).append(
                        added_query(group, one, 1)
                    )
    return {word: {term: any_of(queries) for term, queries in own.items()} for word, own in found.items()}

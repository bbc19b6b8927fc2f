"""Rewards a hit for the words that go with the query in the best hits of a first search. It adds no hit."""

import logging
from collections.abc import Iterable, Mapping
from itertools import islice

from spacy_relsim.lang.words import words_of
from spacy_relsim.model.related_tables import content_keys, prose_words
from spacy_relsim.scoring.related import Reading

from ..backend.best_hits import best_texts, search_for_best
from ..backend.index_words import IndexWords
from ..backend.lookups import key_of
from ..backend.steps import Steps
from ..dsl.clauses import Query
from ..ranking.query_builders import in_fields
from ..synonyms.thesaurus import phrases_in
from .query import Addition, SearchText, TypedQuery
from .setup import Setup

logger = logging.getLogger("es_expander")

HITS = 50
_MAX_TYPED_WORDS = 100
_LEAST_REWARD = 0.0001


def reward_related_words(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """The first search has all the query's filters, so no word comes from a document that they hide."""
    assert setup.lookups
    lengths = [len(_keys_in(text.corrected, setup)) for text in query.texts]
    if max(lengths) > _MAX_TYPED_WORDS:
        return query.with_notes("The query is too long for related words.")
    if not any(lengths):
        return query
    fetched = query.schema.holders_of(name for text in query.texts for name in text.fields)
    search = search_for_best(query.render_search(), fetched, HITS)
    if (found := setup.lookups.recall(key := ("related", key_of(search)))) is None:
        hits, found = (yield from setup.lookups.hits(search)), []
        for text in query.texts:
            # A hit's fields hold all its nested children, also those that the query hides.
            best = (
                []
                if text.place.shares_nested
                else best_texts(hits, HITS, query.schema.holders_of(text.fields))
            )
            try:
                reading = setup.related.read(
                    text.sought(setup.model.vocabulary.language), [own for own, _ in best]
                )
            except Exception as error:  # the caller's encoder may raise anything, and must break no search
                logger.warning("The query got no related words. %r", error)
                return query.with_notes(f"No related words were found: {error!r}.")
            found.append((yield from _found(reading, [key for _, key in best], text.words, setup)))
        setup.lookups.keep(key, found, size=sum(len(words) + len(ids) for words, ids in found))
    for number, (text, (rewards, top_ups)) in enumerate(zip(query.texts, found, strict=True)):
        query = _rewarded(
            query, number, {word: rewards[word] for word in unbarred(rewards, text, setup)}, top_ups, setup
        )
    return query


def unbarred(words: Iterable[str], text: SearchText, setup: Setup) -> list[str]:
    """Those that no decision bars for a word or phrase of the text."""
    decisions = setup.decisions
    if not decisions:
        return list(words)
    phrases = [
        one.text for own in {text.clause.text, text.corrected} for one in phrases_in(own, decisions.longest)
    ]
    named = [phrase for phrase in phrases if decisions.naming(phrase)] or [""]
    return [word for word in words if not any(decisions.bars(phrase, word) for phrase in named)]


def _found(
    reading: Reading | None, ids: list[str], words: IndexWords | None, setup: Setup
) -> Steps[tuple[dict[str, float], dict[str, float]]]:
    """The reward for each word, and for each short hit."""
    if not (reading and words):
        return {}, {}
    key = setup.thesaurus.base_of
    typed = {key(word): word for word in words_of(reading.text) if (word,) in words.counted}
    counts = {reading.forms[own]: words.count(word) for own, word in typed.items() if own in reading.forms}
    doubtful = setup.related.doubtful(reading, counts, words.documents)
    yield from words.ask((word,) for word in doubtful)
    rewards, top_ups = setup.related.find(
        reading, {word: words.count(word) for word in doubtful} | counts, words.documents
    )
    return rewards, {own: top_up for own, top_up in zip(ids, top_ups, strict=True) if top_up}


def _keys_in(text: str, setup: Setup) -> list[str]:
    return content_keys(prose_words(text, setup.model.vocabulary), setup.model.vocabulary)


def _rewarded(
    query: TypedQuery, number: int, rewards: Mapping[str, float], top_ups: Mapping[str, float], setup: Setup
) -> TypedQuery:
    """The query with the first of these words, as many as fit, for the text of that number."""
    text = query.texts[number]
    room = query.room - query.spent * query.has_min_score  # it is rendered twice
    if not (rewards := dict(islice(rewards.items(), max(0, room // 2 // len(text.fields))))):
        return query
    boost, fields = max(query.boosts_of(text).values()), dict.fromkeys(text.fields, 1.0)
    functions: list[Query] = [{"weight": _LEAST_REWARD}]  # or a hit with none of the words would get 1
    functions += [
        {
            "filter": in_fields(text.clause, fields, word, operator="and"),
            "weight": max(round(boost * reward, 4), _LEAST_REWARD),
        }
        for word, reward in rewards.items()
    ]
    functions += [
        {"filter": {"ids": {"values": [key]}}, "weight": max(round(boost * own, 4), _LEAST_REWARD)}
        for key, own in top_ups.items()
    ]
    # Unlike a clause, the filter of a function is never highlighted.
    scored = {"function_score": {"functions": functions, "score_mode": "sum"}}
    if (rewarded := query.with_rewards(number, [scored])) is query:
        return query
    listed = {
        *_keys_in(text.corrected, setup),
        *(one.term for one in query.added if one.fields == tuple(fields)),
    }
    total = sum(rewards.values())
    added = [
        Addition(text.clause.text, word, round(reward / total, 3), setup.related_as, tuple(fields))
        for word, reward in rewards.items()
        if word not in listed and setup.thesaurus.base_of(word) not in listed
    ]
    in_functions = query.in_functions + len(rewards) * len(fields) + len(top_ups)
    return rewarded._replace(added=(*query.added, *added), in_functions=in_functions)

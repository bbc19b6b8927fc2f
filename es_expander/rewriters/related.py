"""Rewards a hit for the words that go with the query in the best hits of a first search. It adds no hit."""

import logging
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from spacy_relsim.model.related_tables import READ_CHARS, content_keys, prose_words

from ..backend.lookups import key_of
from ..backend.steps import Steps
from ..dsl.clause_count import clause_count
from ..dsl.clauses import Query
from ..dsl.hits import strings_in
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
    search = query.render_search() | {
        "size": HITS,
        "_source": False,
        "fields": fetched,
        "track_total_hits": False,
    }
    samples = [text.words and text.words.sample.serial for text in query.texts]
    if (found := setup.lookups.recall(key := (key_of(search), *samples))) is None:
        hits = yield from setup.lookups.hits(search)
        try:
            found = [_related_words(query, text, hits, setup) for text in query.texts]
        except Exception as error:  # the caller's encoder may raise anything, and must break no search
            logger.warning("The query got no related words. %r", error)
            return query.with_notes(f"No related words were found: {error!r}.")
        setup.lookups.keep(key, found, size=sum(map(len, found)))
    for number, (text, rewards) in enumerate(zip(query.texts, found, strict=True)):
        query = _rewarded(
            query, number, {word: rewards[word] for word in unbarred(rewards, text, setup)}, setup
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


def _related_words(
    query: TypedQuery, text: SearchText, hits: list[dict[str, Any]], setup: Setup
) -> dict[str, float]:
    # A hit's fields hold all its nested children, also those that the query hides.
    if not text.words or text.place.shares_nested:
        return {}
    fields = query.schema.holders_of(text.fields)
    values = (
        dict.fromkeys(own for name, own in strings_in(hit.get("fields")) if name in fields) for hit in hits
    )
    documents = ["\n".join(value[:READ_CHARS] for value in own)[:READ_CHARS] for own in values]
    return setup.related.find(
        text.sought(setup.model.vocabulary.language), documents, text.words.holders, text.words.documents
    )


def _keys_in(text: str, setup: Setup) -> list[str]:
    return content_keys(prose_words(text, setup.model.vocabulary), setup.model.vocabulary)


def _rewarded(query: TypedQuery, number: int, rewards: Mapping[str, float], setup: Setup) -> TypedQuery:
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
    in_functions = query.in_functions + clause_count(scored, query.schema)
    return rewarded._replace(added=(*query.added, *added), in_functions=in_functions)

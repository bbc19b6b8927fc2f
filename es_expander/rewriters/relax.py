"""Fills a page that would be nearly empty: lets the least telling words go, and then admits related words."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from spacy_relsim import Model
from spacy_relsim.lang.words import find_words, words_of
from spacy_relsim.model.knowledge import Kind

from ..backend.steps import Steps
from ..dsl.clause_count import clause_count
from ..dsl.clauses import Query, in_nested
from ..ranking.query_builders import any_of, best_of, in_fields
from ..synonyms.negation import negated_words
from .query import SearchText, TypedQuery
from .related import unbarred
from .setup import Setup

_USUAL_PAGE, _MAX_PAGE = 10, 100
_ADMITTED_WORDS = 15
_ADMITTED_FROM = 0.5  # the chance of a doubtful synonym
_SYNONYM_BOOST = 0.5
_HEAD_BOOST = 2  # tuned on the development queries that docs/benchmarks.md names
_VECTOR_SEARCH = re.compile(r"'(?:knn|neural|semantic|sparse_vector|neural_sparse)': [{\[]")
_NO_CONTENT = {"_source": False, "track_total_hits": False}


def relax(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """It costs a search, and more if that finds too little."""
    assert setup.lookups
    if query.has_min_score:
        return query.with_notes("A query with a min_score is not relaxed.")
    if len({text.clause.text for text in query.texts}) > 1 or any(t.place.part for t in query.texts):
        return query.with_notes("A query with several texts, or with syntax of its own, is not relaxed.")
    if any(root.is_wrapped for root in query.tree.roots) or _VECTOR_SEARCH.search(repr(query.tree.body)):
        return query.with_notes("A query whose scores are mixed with others is not relaxed.")
    if negated_words(query.texts[0].clause.text, setup.model.vocabulary.language):
        return query.with_notes("A query that says what it does not want is not relaxed.")
    page = _enough_hits(query.tree.body)
    unscored = query._replace(texts=[text._replace(rewards=()) for text in query.texts]).render_search()
    found = len((yield from setup.lookups.hits(unscored | _NO_CONTENT | {"size": page, "sort": ["_doc"]})))
    if found < page and any(text.clause.needs_all or text.clause.counts_tokens for text in query.texts):
        query, found = yield from _with_fewer_words(query, found, page, setup)
    return query if found >= page or setup.approved_only else (yield from _with_related_words(query, setup))


def _with_fewer_words(
    query: TypedQuery, found: int, page: int, setup: Setup
) -> Steps[tuple[TypedQuery, int]]:
    """The words that may go are those that the best hits for the thing sought do without."""
    assert setup.lookups
    typed = dict.fromkeys(word.text for word in find_words(query.texts[0].clause.text))
    words = [word for word in typed if word not in query.tree.stop_words]
    if len(words) < 2:
        return query, found

    head = _head_of(query.texts[0], setup.model)

    def holding(needed: Sequence[str], least: int) -> Callable[[SearchText], Query]:
        def filler(text: SearchText) -> Query:
            held = {
                word: _word_query(query, text, word, _HEAD_BOOST if word == head else 1) for word in words
            }
            must, should = [held.pop(word) for word in needed], list(held.values())
            return {"bool": {"must": must, "should": should, "minimum_should_match": least - len(must)}}

        return filler

    labels = [
        in_nested(text.clause.nested_path, _word_query(query, text, word))
        for text in query.texts
        for word in words
    ]
    if (
        loosest := _filled(
            query, holding([head] if head else [], 1), spare=clause_count(labels, query.schema)
        )
    ) is None:
        return query.with_notes("The query is too long to relax within max_clauses."), found
    search = loosest.render_search()
    names = [f"relsim word {number}" for number in range(len(labels))]
    named = [
        {"constant_score": {"filter": label, "boost": 0, "_name": name}}
        for label, name in zip(labels, names, strict=True)
    ]
    search |= {"query": {"bool": {"must": search["query"], "should": named}}, "size": page}
    hits = yield from setup.lookups.hits(search | _NO_CONTENT)
    word_of = dict(zip(names, words * len(query.texts), strict=True))
    held = [{word_of[name] for name in hit.get("matched_queries", ()) if name in word_of} for hit in hits]
    if len(hits) <= found or not (held := [own for own in held if own]):
        return query, found
    needed, least = [word for word in words if all(word in own for own in held)], min(map(len, held))
    optional = [word for word in words if word not in needed]
    what = f"{len(words) - least} of " * (len(words) - least < len(optional)) + _listed(optional)
    note = f"Few hits hold all the words, so later ones may lack {what or 'the stop words'}."
    return (_filled(query, holding(needed, least)) or query).with_notes(note), len(hits)


def _head_of(text: SearchText, model: Model) -> str | None:
    """The word that names the thing sought: "sofa" in "velvet sofa grey for kids"."""
    knowledge, resolver, language = model.parts.knowledge, model.resolver, model.vocabulary.language
    meant = {one.concept.text.lower(): one.synonym.text for one in text.candidates if one.synonym.stands_in}
    typed = takewhile(lambda word: word not in language.prepositions, words_of(text.clause.text))
    for word in reversed(list(typed)):
        term = resolver.resolve(meant.get(word, word))
        if (
            knowledge
            and term.is_known
            and word.isalpha()
            and len(word) > 2
            and word not in language.unit_names
        ):
            senses = resolver.senses(term)
            kinds = knowledge.kinds[sorted(senses, key=senses.__getitem__, reverse=True)].tolist()
            if (
                Kind.NOUN in kinds
                and kinds[0] in (Kind.NOUN, Kind.VERB)
                and word not in model.vocabulary.may_be_dropped
            ):
                return word
    return None


def _enough_hits(body: dict[str, Any]) -> int:
    """Half a long page. `from` does not count, so that every page is of the same search."""
    size = body.get("size")
    return min(max(_USUAL_PAGE, size // 2 if isinstance(size, int) else 0), _MAX_PAGE)


def _word_query(query: TypedQuery, text: SearchText, word: str, boost: float = 1) -> Query:
    """Finds a typed word, or a term that was added for it and may add hits."""
    boosts = query.boosts_of(text)
    queries = {word: in_fields(text.clause, boosts, word, operator="and", boost=boost)}
    for one in query.added:
        if one.relation.adds_hits and any(own.text == word for own in find_words(one.typed)):
            share = 1 if one.relation.is_spelling else _SYNONYM_BOOST * one.score
            queries.setdefault(
                one.term,
                in_fields(text.clause, boosts, one.term, operator="and", boost=round(boost * share, 5)),
            )
    return best_of(list(queries.values()))


def _with_related_words(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """A few hits lend few words, so the model's own join them, as far as the query may see those."""
    first = query.texts[0]
    assert first.words
    topic = unbarred(setup.related.topic_words(first.sought(setup.model.vocabulary.language)), first, setup)
    seen = yield from first.words.visible(dict.fromkeys(topic, False), query.scope_of(first))
    unlikely = {one.synonym.text for one in first.candidates if (one.synonym.chance or 1) < _ADMITTED_FROM}
    ordering = [one.term for one in query.added if not one.relation.adds_hits and one.term not in unlikely]
    terms = list(dict.fromkeys([*ordering, *(word for word in topic if word in seen)]))
    if not (terms := terms[:_ADMITTED_WORDS]):
        return query

    def filler(text: SearchText) -> Query:
        held = [in_fields(text.clause, query.boosts_of(text), term, operator="and") for term in terms]
        # What stands under must_not is never highlighted. The rewards order these hits.
        related = {"bool": {"must_not": {"bool": {"must_not": held}}}}
        return any_of([text.filler, related]) if text.filler else related

    if (filled := _filled(query, filler)) is None:
        return query.with_notes("The query is too long to relax within max_clauses.")
    return filled.with_notes(f"Few hits hold the words, so later ones may hold only {_listed(terms, 'or')}.")


def _filled(query: TypedQuery, filler_of: Callable[[SearchText], Query], spare: int = 0) -> TypedQuery | None:
    """The query with a new filler for each text, if that leaves `spare` clauses."""
    texts = [text._replace(filler=filler_of(text)) for text in query.texts]
    room = query.room - clause_count([text.filler for text in texts], query.schema)
    if not any(text.filler for text in query.texts):  # the strict query then stands beside the loose one
        room -= query.spent - query.in_functions
    return query._replace(texts=texts, room=room) if room >= spare else None


def _listed(words: Sequence[str], conjunction: str = "and") -> str:
    quoted = list(map(repr, words))
    return f" {conjunction} ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))

"""Pseudo-relevance feedback: rewards a hit for holding the typed words all and in order, searches once,
and rewards the words that the top hits share. It orders the hits, and adds none."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..backend.lookups import Lookups
from ..backend.probes import Counts, Probe
from ..backend.steps import Steps
from ..dsl.clause_count import tokens_in
from ..dsl.clauses import Query, boosted_name
from ..dsl.hits import strings_in
from ..dsl.schema import Schema
from ..ranking import bm25
from ..ranking.query_builders import constant
from .feedback_terms import TermChooser, words_in
from .query import Addition, SearchText, TypedQuery

# Tuned on the development queries that docs/benchmarks.md names.
_HITS = 10
_WORDS = 30
_PHRASE_BOOST = 0.2
_PRESENCE_BOOST = 0.25  # of a typed word's IDF
_FEEDBACK_BOOST = 2.0  # of all added words together, for a query of one word

_MAX_CHARS_OF_A_HIT = 10_000
_MAX_TYPED_WORDS = 40


@dataclass(frozen=True)
class FeedbackRewriter:
    """A `Rewriter` that costs a first search, and a count of the words that it finds."""

    lookups: Lookups
    max_clauses: int
    chooser: TermChooser

    def propose(self, query: TypedQuery) -> TypedQuery:
        words = [self.chooser.content_words(text.clause.text) for text in query.texts]
        if any(len(own) > _MAX_TYPED_WORDS for own in words):
            return query.with_notes("The query is too long for feedback.")
        return query._replace(
            texts=[text._replace(content_words=own) for text, own in zip(query.texts, words, strict=True)]
        )

    def probes(self, query: TypedQuery) -> Iterator[Probe]:
        return (probe for text in query.texts for probe in _idf_probes(text, text.content_words))

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        schema, texts = query.schema, [text for text in query.texts if text.content_words]
        width = sum(len(text.fields) for text in texts)
        room = query.room - sum(3 * len(tokens_in(text.clause.text)) * len(text.fields) for text in texts)
        room -= self.max_clauses - query.room if query.has_min_score else 0  # which renders the query twice
        if counts is None or not texts:
            return query
        if room < width:
            return query.with_notes("The query is too long for feedback.")

        typed_idfs = [_idfs(text, text.content_words, counts) for text in query.texts]
        texts = [
            text._replace(rewards=[*text.rewards, *_typed_rewards(text, schema, idfs)])
            for text, idfs in zip(query.texts, typed_idfs, strict=True)
        ]
        query = query._replace(texts=texts)
        fetched = schema.holders_of(name for text in texts for name in text.fields)
        options = {"size": _HITS, "_source": False, "fields": fetched, "track_total_hits": False}
        hits = yield from self.lookups.hits(query.render_search() | options)
        # A hit's fields hold all its nested children, also those that the query hides.
        weights = [
            self.chooser.weights(idfs, _scored_texts(hits, schema.holders_of(text.fields)))
            if idfs and not text.place.shares_nested
            else {}
            for text, idfs in zip(texts, typed_idfs, strict=True)
        ]
        counts = yield from self.lookups.counts(
            {probe for text, own in zip(texts, weights, strict=True) for probe in _idf_probes(text, own)}
        )

        rewarded, added, left = [], list(query.added), room
        for text, own in zip(texts, weights, strict=True):
            shares = _shares(own, _idfs(text, own, counts), min(_WORDS, room // width))
            strength = _FEEDBACK_BOOST * len(text.content_words) ** 0.5
            rewards = [
                _match(text, schema, word, boost=round(strength * share, 5)) for word, share in shares.items()
            ]
            rewarded.append(text._replace(rewards=[*text.rewards, *rewards]))
            left -= len(rewards) * len(text.fields)
            key = self.chooser.thesaurus.key
            typed = set(map(key, text.content_words))
            added += [
                Addition(text.clause.text, word, round(share, 3), "feedback", tuple(text.fields))
                for word, share in shares.items()
                if key(word) not in typed
            ]
        return query._replace(texts=rewarded, room=left, added=tuple(added))


def _match(text: SearchText, schema: Schema, words: str, **options: Any) -> Query:
    boosts = schema.resolve(text.clause.fields)
    names = [name for name in text.fields if schema.field(name).has_positions or "type" not in options]
    analyzer = {"analyzer": text.clause.analyzer} if text.clause.analyzer else {}
    fields = [boosted_name(name, boosts[name]) for name in names]
    return {"multi_match": {"query": words, "fields": fields, **analyzer, **options}}


def _typed_rewards(text: SearchText, schema: Schema, idfs: Mapping[str, float]) -> Iterator[Query]:
    """For each typed word that a hit holds, and for neighbouring ones as a phrase."""
    top_boost = max(schema.text_fields(text.clause.fields).values())
    for word, idf in idfs.items():
        yield constant(
            _match(text, schema, word, operator="and"), round(_PRESENCE_BOOST * idf * top_boost, 5)
        )
    typed = text.clause.text
    for left, right in pairwise(words_in(typed)):
        if (
            left[0] in idfs
            and right[0] in idfs
            and any(schema.field(name).has_positions for name in text.fields)
        ):
            yield _match(text, schema, typed[left.start() : right.end()], type="phrase", boost=_PHRASE_BOOST)


def _probes(text: SearchText, kind: str, word: str = "") -> list[Probe]:
    return [Probe(kind, field, word, text.clause.nested_path) for field in text.fields]


def _idf_probes(text: SearchText, words: Iterable[str]) -> list[Probe]:
    return _probes(text, "exists") + [probe for word in words for probe in _probes(text, "all", word)]


def _idfs(text: SearchText, words: Iterable[str], counts: Counts) -> dict[str, float]:
    """The IDF of those words that the index has."""
    documents = max(counts[probe] for probe in _probes(text, "exists"))
    matches = {word: max(counts[probe] for probe in _probes(text, "all", word)) for word in words}
    return {word: bm25.idf(count, documents) for word, count in matches.items() if count}


def _scored_texts(hits: list[dict[str, Any]], fields: Collection[str]) -> list[tuple[float, str]]:
    """Each hit's score, and its text in those fields."""
    found = []
    for hit in hits:
        texts = dict.fromkeys(
            text[:_MAX_CHARS_OF_A_HIT] for name, text in strings_in(hit.get("fields")) if name in fields
        )
        found.append((hit["_score"], "\n".join(texts)[:_MAX_CHARS_OF_A_HIT]))
    return found


def _shares(weights: Mapping[str, float], idfs: Mapping[str, float], room: int) -> dict[str, float]:
    """The words with the highest weight times IDF, as many as fit, with weights that add up to 1."""
    chosen = []
    for word in sorted(idfs, key=lambda word: -weights[word] * idfs[word]):
        if (cost := len(tokens_in(word))) <= room:
            chosen.append(word)
            room -= cost
    total = sum(weights[word] for word in chosen)
    return {word: weights[word] / total for word in sorted(chosen, key=lambda word: -weights[word])}

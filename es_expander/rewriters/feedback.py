"""Pseudo-relevance feedback: searches once, and rewards the words that the top hits share. It adds no hit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from spacy_relsim.model import bm25
from spacy_relsim.model.related_tables import content_keys, words_of
from spacy_relsim.model.vocabulary import Vocabulary

from ..backend.index_words import IndexWords
from ..backend.lookups import Lookups
from ..backend.probes import Counts
from ..backend.steps import Steps
from ..dsl.hits import strings_in
from ..ranking.bm25 import idf
from .query import Rewriter, TypedQuery
from .related import MAX_TYPED_WORDS, WordRewards

# Tuned on the development queries that docs/benchmarks.md names.
_HITS = 10
_WORDS = 30
_FOCUS = 4  # the power of a hit's score by which it counts
_LONE_SHARE = 0.2  # what the hit that stands most for a word counts, since one hit may be a stray
_BOOST = 1.0  # of all the words together, for a query of one word
_FULL_LENGTH = 150  # words; shorter hits say less of their topic, and count in proportion

_MAX_CHARS_OF_A_HIT = 10_000


@dataclass(frozen=True)
class FeedbackRewriter(Rewriter):
    """It costs a first search."""

    lookups: Lookups
    vocabulary: Vocabulary
    rewards: WordRewards

    def rewrite(self, query: TypedQuery, counts: Counts | None) -> Steps[TypedQuery]:
        lengths = [len(self.rewards.keys_in(text.corrected)) for text in query.texts]
        if not any(lengths):
            return query
        if max(lengths) > MAX_TYPED_WORDS:
            return query.with_notes("The query is too long for feedback.")
        fetched = query.schema.holders_of(name for text in query.texts for name in text.fields)
        options = {"size": _HITS, "_source": False, "fields": fetched, "track_total_hits": False}
        hits = yield from self.lookups.hits(query.render_search() | options)
        for number, (text, length) in enumerate(zip(query.texts, lengths, strict=True)):
            # A hit's fields hold all its nested children, also those that the query hides.
            if hits and length and text.words and not text.place.shares_nested:
                fields = query.schema.holders_of(text.fields)
                documents = [words_of(_text_of(hit, fields)) for hit in hits]
                weights = self._shared_words(documents, [hit["_score"] for hit in hits])
                boost = _BOOST * length**0.5 * min(1, fmean(map(len, documents)) / _FULL_LENGTH)
                rewards = _rewards(weights, text.words, boost)
                allowed = self.rewards.allowed(text.corrected, rewards)
                query = self.rewards.added_to(query, number, allowed, "feedback")
        return query

    def _shared_words(self, documents: Sequence[list[str]], scores: Sequence[float]) -> dict[str, float]:
        """Each word's BM25 without IDF, summed over the hits. Its commonest form speaks for the others."""
        forms = Counter(word for words in documents for word in words if len(word) > 1)
        usual = {
            key: form
            for form, _ in reversed(forms.most_common())
            for key in content_keys([form], self.vocabulary)
        }
        votes: dict[str, list[float]] = defaultdict(list)
        for score, words in zip(scores, documents, strict=True):
            share = (score / scores[0]) ** _FOCUS if scores[0] else 1
            length = len(words) * len(documents) / max(forms.total(), 1)
            for key, count in Counter(content_keys(words, self.vocabulary)).items():
                if key in usual and share:
                    votes[usual[key]].append(share * bm25.saturated(count, length))
        return {word: sum(own) - (1 - _LONE_SHARE) * max(own) for word, own in votes.items()}


def _text_of(hit: dict[str, Any], fields: Collection[str]) -> str:
    texts = (text[:_MAX_CHARS_OF_A_HIT] for name, text in strings_in(hit.get("fields")) if name in fields)
    return "\n".join(dict.fromkeys(texts))[:_MAX_CHARS_OF_A_HIT]


def _rewards(weights: dict[str, float], words: IndexWords, boost: float) -> dict[str, float]:
    """For the words with the highest weight times IDF, the highest first."""
    values = {
        word: weights[word] * idf(max(1, words.count(word)), words.documents)
        for word in sorted(weights, key=lambda word: -weights[word])[: 4 * _WORDS]
    }
    best = sorted(values, key=lambda word: -values[word])[:_WORDS]
    total = sum(weights[word] for word in best)
    return {word: boost * values[word] / total for word in best}

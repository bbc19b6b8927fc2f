"""How well a term would stand in for another in its sentence.

A small network ranks the candidates. People give only some of those that would do, so whether one reaches
the threshold is left to a regression, which is fitted to substitutes that were accepted or rejected.
"""

import json
import math
from bisect import bisect
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..model.context_tables import PARTS_OF_SPEECH
from ..model.format import Parts
from ..model.knowledge import Kind
from ..model.storage import MANIFEST
from ..model.vectors import UNIT
from ..util.packaged import packaged
from .pair_scores import PairScorer
from .senses import Mention, SenseScorer
from .term import Term

_CACHED_ROWS = 8192
_OF_TERM = 4  # the last so many places of a row
_HIGHEST = 0.97


class SubstituteRanker:
    def __init__(self, parts: Parts, senses: SenseScorer, scorer: PairScorer) -> None:
        assert parts.context and parts.knowledge
        self._parts, self._tables, self._kinds = parts, parts.context, parts.knowledge.kinds
        self._senses, self._reader, self._resolver = senses, senses.reader, scorer.resolver
        self._row_of_id = lru_cache(_CACHED_ROWS)(lambda term: self._row_of(self._resolver.of_id(term)))

    def score(self, mention: Mention, other: Term, own: float) -> float:
        """`own` is the two terms' score without a context."""
        weights, features = self._weights, self.features(mention, other, own)
        rank = float(np.maximum(features.dot(weights["first"]) + weights["biases"], 0).dot(weights["second"]))
        share = _interpolated(rank, weights["ranks"], weights["scores"])
        threshold = self._parts.metadata.threshold
        if own >= weights["least"] and features.dot(weights["accepting"]) + rank >= weights["cut"]:
            return threshold + (_HIGHEST - threshold) * share
        return (threshold - 0.01) * share

    def features(self, mention: Mention, other: Term, own: float) -> np.ndarray:
        if mention.queries is None:
            mention.queries = self._queries(mention)
        (queries, of_mention), senses = mention.queries, self._senses
        now, usually = senses.shared_chances(mention, other)
        own = min(max(own, 0.01), 0.99)
        of_pair = (math.log(own / (1 - own)), own >= self._parts.metadata.threshold, math.log(now))
        row = self._row(other)
        return np.array(
            [
                *(*of_pair, math.log(usually), senses.own_chance(mention, other)),
                *queries.dot(row).tolist(),
                *(mention.term.key[:4] == other.key[:4], *of_mention),
            ],
            np.float32,
        )

    def kind_share(self, mention: Mention, other: Term) -> float:
        """How far `other` is used as the part of speech that the term has here."""
        assert mention.senses
        row = self._row(other)
        return float(
            mention.posterior @ row[self._reader.filler.stop :][mention.senses.kinds % PARTS_OF_SPEECH]
        )

    def _queries(self, mention: Mention) -> tuple[np.ndarray, list[float]]:
        """Rows whose products with a candidate's row are its features. Also the mention's own features."""
        assert mention.senses and mention.sentence
        reader, (topic, slot), own = self._reader, mention.sentence, self._row(mention.term)
        likely, meaning = mention.posterior.dot(mention.senses.rows), reader.meaning
        shares = np.bincount(mention.senses.kinds % PARTS_OF_SPEECH, mention.posterior, PARTS_OF_SPEECH)
        used = slice(reader.topic.start, reader.filler.stop)
        values = shares, mention.shift, likely[meaning], own[meaning], topic, slot, own[used], likely[used]
        blank, cells = self._layout
        queries = blank.copy()
        queries.ravel()[cells] = np.concatenate(values, dtype=np.float32)
        fits = own[reader.topic].dot(topic), own[reader.filler].dot(slot)
        return queries, [*fits, own[-_OF_TERM], max(mention.posterior.tolist()), *shares.tolist()[:3]]

    @cached_property
    def _layout(self) -> tuple[np.ndarray, np.ndarray]:
        """What all queries share, and the cells that a mention fills."""
        reader, width = self._reader, self._reader.filler.stop + PARTS_OF_SPEECH + _OF_TERM
        parts = [
            slice(reader.filler.stop, -_OF_TERM),
            *[reader.meaning] * 3,
            *[reader.topic, reader.filler] * 3,
        ]
        blank = np.zeros((len(parts) + _OF_TERM, width), np.float32)
        blank[-_OF_TERM:, -_OF_TERM:] = np.eye(_OF_TERM)
        return blank, np.concatenate([row * width + np.arange(width)[part] for row, part in enumerate(parts)])

    def _row(self, term: Term) -> np.ndarray:
        return self._row_of_id(term.id) if term.id >= 0 else self._row_of(term)

    def _row_of(self, term: Term) -> np.ndarray:
        """A term's vector, topic and filler, its use as each part of speech, and `_OF_TERM` more facts."""
        reader, senses = self._reader, self._resolver.senses(term)
        is_common = 0 <= term.id < reader.term_count
        row = np.zeros(reader.filler.stop + PARTS_OF_SPEECH + _OF_TERM, np.float32)
        row[reader.meaning] = term.vector
        if is_common:
            row[reader.topic], row[reader.filler] = (
                self._tables.topics[term.id],
                self._tables.fillers[term.id],
            )
        row /= UNIT
        kinds = row[reader.filler.stop : -_OF_TERM]
        for concept, usualness in senses.items():
            if (kind := self._kinds.item(concept)) <= Kind.NAME:
                kinds[kind % PARTS_OF_SPEECH] += usualness
        kinds[:] = kinds / kinds.max() if kinds.any() else 1
        count = self._parts.vocabulary.counts[term.id if is_common else reader.term_count - 1]
        share = count / self._parts.metadata.counts["tokens"]
        row[-_OF_TERM:] = math.log(share + 1e-9), " " in term.key, not is_common, math.log1p(len(senses))
        return row

    @cached_property
    def _weights(self) -> dict[str, Any]:
        """The features mean the same in any model, so one without weights borrows the packaged one's."""
        saved = self._parts.metadata.substitutes
        saved = saved or json.loads((packaged("en") / MANIFEST).read_bytes())["meta"]["substitutes"]
        return saved | {
            name: np.array(saved[name], np.float32) for name in ("first", "biases", "second", "accepting")
        }


def _interpolated(value: float, knots: list[float], heights: list[float]) -> float:
    """As `np.interp`, which is slow on one number."""
    at = min(max(bisect(knots, value), 1), len(knots) - 1)
    share = min(max((value - knots[at - 1]) / (knots[at] - knots[at - 1]), 0), 1)
    return heights[at - 1] + share * (heights[at] - heights[at - 1])

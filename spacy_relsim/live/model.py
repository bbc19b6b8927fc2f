"""A model with a source attached."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from ..measures.catalogue import DEFAULT, Choice, find_measure
from ..model.explanation import Explanation, PatternCount, swapped
from ..scoring.model import StoredModel, warn_unknown
from ..sources.protocol import Snippet, Source, snippets_of
from .classify_snippets import SnippetClassifier

_QUOTES = 5
_TURNED = {"broader": "narrower", "narrower": "broader"}


class SourcedModel:
    """Asks the source about pairs that the model has no evidence for, or scores all by a measure."""

    def __init__(self, model: StoredModel, source: Source, measure: Choice | None = None) -> None:
        if not hasattr(source, "pair_snippets"):
            raise TypeError(
                "A source is an object, like LocalSource(folder). See docs/sources.md for the kinds."
            )
        self.model, self.source = model, source
        self.measure = (
            None if measure is None or str(measure).lower() == DEFAULT else find_measure(measure, model)
        )
        self.id = f"{model.id}+{uuid.uuid4().hex[:8]}"
        self.similar = model.similar
        self._snippets = lru_cache(1024)(self._fetch)

    def score(self, first: str, second: str) -> float:
        return float(self.score_many([(first, second)])[0])

    def score_many(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        if self.measure:
            return self.measure.scores(self.source, list(pairs))
        explanations = [self._explain(*pair) for pair in pairs]
        if unknown := [term for one in explanations if one.basis == "unknown" for term in one.unknown]:
            warn_unknown(unknown)
        return np.array([explanation.score for explanation in explanations])

    def explain(self, first: str, second: str) -> Explanation:
        """Always by the default scorer, with the source's snippets that best fit the leading patterns."""
        explanation = self._explain(first, second)
        if explanation.basis == "same term":
            return explanation
        leading = {word for pattern, _ in explanation.patterns for word in pattern.split(" ")}
        found = self._snippets(*self._rarer_first(first, second))
        best = sorted(
            found, key=lambda snippet: len(snippet.between) - 3 * len(leading.intersection(snippet.between))
        )
        return replace(explanation, quotes=tuple(dict.fromkeys(snippet.text for snippet in best))[:_QUOTES])

    def _explain(self, first: str, second: str) -> Explanation:
        known = self.model.explain(first, second)
        if (
            known.snippets
            or known.basis not in ("vectors", "words", "subwords", "unknown")
            or known.score >= self.model.threshold
        ):
            return known
        pair = self._rarer_first(first, second)
        if not (found := self._snippets(*pair)):
            return known
        revised = self._classifier.classify(self.model.explain(*pair), found)
        if pair == (first, second):
            return revised
        patterns = tuple(PatternCount(swapped(text), count) for text, count in revised.patterns)
        relation = _TURNED.get(revised.relation, revised.relation)
        return replace(revised, first=first, second=second, relation=relation, patterns=patterns)

    def _rarer_first(self, first: str, second: str) -> tuple[str, str]:
        rarer, commoner = sorted(
            (first, second), key=lambda text: (self._classifier.count(text), text.casefold())
        )
        return rarer, commoner

    def _fetch(self, first: str, second: str) -> list[Snippet]:
        settings, bare = self._classifier.settings, self.model.vocabulary.language.bare
        return snippets_of(self.source, [(bare(first), bare(second))], settings)[0]

    @cached_property
    def _classifier(self) -> SnippetClassifier:
        return SnippetClassifier(self.model)

"""Classifies one pair from the snippets that a source has of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..classifier.features import DenseFeatureExtractor, LinearWeights, SparseFeatureExtractor, term_features
from ..classifier.predict import RelationClassifier, confidence_of
from ..classifier.spelling_features import Spellings
from ..classifier.top_patterns import describe_snippets, pattern_support
from ..model.explanation import Explanation, PatternCount, swapped
from ..model.pair_keys import Pairs
from ..model.relations import Relation
from ..model.vectors import UNIT
from ..patterns.relational import PatternModel
from ..scoring.model import StoredModel
from ..sources.pattern_counts import PatternReader
from ..sources.protocol import Snippet

_ONE_PAIR = Pairs(np.array([0], np.int32), np.array([1], np.int32))
# For a term that the model lacks. Not tuned.
_UNKNOWN_COSINE = 0.4  # typical of two terms that a text connects
_UNKNOWN_COUNT = 20


class SnippetClassifier:
    def __init__(self, model: StoredModel) -> None:
        self._model, self.settings = model, model.metadata.settings
        self._reader = PatternReader(model.parts.patterns.texts, self.settings)
        self._pattern_model = PatternModel.from_model(model, self._reader.patterns)
        self._votes = LinearWeights.from_model(model)
        self._support = pattern_support(self._pattern_model, self._votes)
        self._classifier = RelationClassifier.from_model(model)
        self._hubness = model.parts.classifier.hubness.astype(np.float32)

    def count(self, text: str) -> int:
        """Returns how often the model's corpus has the term."""
        term = self._model.vocabulary.find_loosely(text)
        return _UNKNOWN_COUNT if term is None else int(self._model.vocabulary.counts[term])

    def classify(self, prior: Explanation, found: Sequence[Snippet]) -> Explanation:
        """Returns `prior`, the model's own explanation with the rarer term first, as `found` revises it."""
        model, vocabulary, texts = self._model, self._model.vocabulary, (prior.first, prior.second)
        terms = [vocabulary.find_loosely(text) for text in texts]
        names = [
            text if term is None else vocabulary.names[term] for text, term in zip(texts, terms, strict=True)
        ]
        keys = list(map(vocabulary.key, names))
        index, snippets = self._reader.corpus([found])
        index = replace(index, counts=np.array(list(map(self.count, texts))))
        reader = SparseFeatureExtractor(index, self._pattern_model, Spellings(keys, names), self.settings)
        evidence = reader.evidence(_ONE_PAIR, self._votes, snippets)

        cosine = np.array([_UNKNOWN_COSINE], np.float32)
        if len(known := [term for term in terms if term is not None]) == 2:
            cosine[0] = (model.parts.vectors.values[known] / UNIT).prod(axis=0).sum()
        hubness = np.array(
            [np.median(self._hubness) if term is None else self._hubness[term] for term in terms]
        )
        facts = term_features(index.counts, names, keys, hubness)
        plane = np.array([[1, 0], [cosine[0], 0]], np.float32)  # two rows whose product is the cosine
        classifier = self._classifier
        features = DenseFeatureExtractor(facts, {"joint": plane}).features(_ONE_PAIR, evidence)
        probabilities = classifier.predict(features)

        linked = classifier.tuning.attract_repel.cosine_once_linked(cosine, probabilities)
        weight = classifier.weight_of_text(snippets.counts, confidence_of(probabilities))
        scores = prior.score + weight * (classifier.scores(probabilities, linked) - prior.score)
        relations = classifier.relations(probabilities, scores, cosine)
        _, relational, codes, counts = describe_snippets(
            index, snippets, _ONE_PAIR, relations, self._pattern_model, self._support
        )
        patterns = [
            (model.parts.patterns.shown[code // 2], code % 2, count)
            for code, count in zip(codes[0], counts[0], strict=True)
        ]
        return replace(
            prior,
            score=float(scores[0]),
            relation=Relation(relations[0]).label,
            basis="source",
            patterns=tuple(
                PatternCount(swapped(text) if turned else text, int(n)) for text, turned, n in patterns if n
            ),
            snippets=len(found),
            relational_score=float(relational[0]),
        )

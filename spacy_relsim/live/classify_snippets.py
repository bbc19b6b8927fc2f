"""Has a model's clusters and networks judge the snippets that a source has of one pair."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..classifier.calibration import Calibration, predict_relations, raw_scores
from ..classifier.features import DenseFeatureExtractor, SparseFeatureExtractor
from ..classifier.networks import Networks
from ..classifier.predict import knowledge_of, weight_of_text, without_doubtful_synonyms
from ..classifier.spelling_features import Spellings
from ..classifier.top_patterns import describe_snippets, pattern_support
from ..embeddings.attract_repel import cosine_once_linked
from ..model.base import StoredModel, swapped
from ..model.explanation import Explanation, PatternCount
from ..model.pair_keys import Pairs
from ..model.relations import Relation
from ..model.vectors import UNIT
from ..sources.pattern_counts import PatternReader
from ..sources.protocol import Snippet

_ONE_PAIR = Pairs(np.array([0], np.int32), np.array([1], np.int32))
_COSINE_OF_STRANGERS = 0.4  # stands in for a term with no vector; typical of two terms that a text connects
_COUNT_OF_STRANGERS = 20


class SnippetClassifier:
    def __init__(self, model: StoredModel) -> None:
        self._model, self.settings = model, model.metadata.settings
        self._reader = PatternReader(model.parts.patterns.texts, self.settings)
        self._mined, self._votes = knowledge_of(model, self._reader.patterns)
        self._support = pattern_support(self._mined, self._votes)
        self._networks = Networks.of(model.parts.classifier.networks)
        self._crowding = model.parts.classifier.hubness.astype(np.float32)

    def count(self, text: str) -> int:
        term = self._model.vocabulary.find_loosely(text)
        return _COUNT_OF_STRANGERS if term is None else int(self._model.vocabulary.counts[term])

    def judge(self, prior: Explanation, found: Sequence[Snippet]) -> Explanation:
        """`prior` is what the model says without them, and has the rarer term first."""
        model, vocabulary, texts = self._model, self._model.vocabulary, (prior.first, prior.second)
        terms = [vocabulary.find_loosely(text) for text in texts]
        names = [
            text if term is None else vocabulary.names[term] for text, term in zip(texts, terms, strict=True)
        ]
        keys = list(map(vocabulary.key, names))
        index, snippets = self._reader.corpus([found])
        reader = SparseFeatureExtractor(index, self._mined, Spellings(keys, names), self.settings)
        evidence = reader.evidence(_ONE_PAIR, self._votes, snippets)

        cosine = np.array([_COSINE_OF_STRANGERS], np.float32)
        if len(known := [term for term in terms if term is not None]) == 2:
            cosine[0] = (model.parts.vectors.values[known] / UNIT).prod(axis=0).sum()
        hubness = np.array(
            [np.median(self._crowding) if term is None else self._crowding[term] for term in terms]
        )
        describer = DenseFeatureExtractor.of_terms(
            np.array(list(map(self.count, texts))), names, keys, [], hubness
        )
        rows = np.hstack(
            [describer.describe(_ONE_PAIR, evidence), np.tile(cosine, (1, len(model.metadata.spaces) + 1))]
        )
        probabilities = without_doubtful_synonyms(self._networks.probabilities(rows), evidence)

        raw = raw_scores(probabilities, cosine_once_linked(cosine, probabilities))
        said = Calibration(**model.metadata.calibration).scores(raw)
        weight = weight_of_text(snippets.counts, probabilities[:, Relation.SIBLING :].sum(axis=1))
        scores = prior.score + weight * (said - prior.score)
        relations = predict_relations(probabilities, scores, cosine)
        _, relational, codes, counts = describe_snippets(
            index, snippets, relations, self._mined, self._support
        )
        patterns = [
            (self._reader.texts[code // 2], code % 2, count)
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

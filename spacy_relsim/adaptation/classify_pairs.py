"""Classifies the pairs of a new corpus with the base model's clusters and networks."""

import re
from collections.abc import Mapping

import numpy as np

from ..classifier.features import DenseFeatureExtractor, LinearWeights, SparseFeatureExtractor, term_features
from ..classifier.predict import RelationClassifier, confidence_of
from ..classifier.spelling_features import Spellings
from ..classifier.top_patterns import describe_pairs
from ..corpus import snippets
from ..corpus.index import Index
from ..corpus.snippets import cooccurring_pairs, pair_blocks
from ..embeddings.space import cosines, joint_space, unit
from ..model.pair_keys import Pairs
from ..model.pair_table import PairRows
from ..model.vocabulary import Vocabulary
from ..patterns.extraction import PatternSet
from ..patterns.relational import PatternModel
from ..scoring.model import StoredModel
from ..settings import Settings
from ..work import Work, blocks
from ..work.merging import concatenated

# Not tuned.
_MIN_SNIPPETS = 2
_MIN_LIFT = 4  # how many times more often than by chance two terms must meet
_FRAGMENT = re.compile(r"[()\[\]=<>`]")  # the tokenizer leaves "p=0.03" and "m(2" whole
_MIN_CONFIDENCE = 0.4  # the probability of some relation closer than "related"


def read_pairs(
    base: StoredModel,
    index: Index,
    vocabulary: Vocabulary,
    own: Mapping[str, np.ndarray],
    placed: np.ndarray,
    hubness: np.ndarray,
    settings: Settings,
    work: Work,
) -> tuple[Pairs, PairRows, np.ndarray] | None:
    """Returns the pairs of which the text says something, their rows, and how confident the classifier is."""
    patterns = PatternSet.from_texts(base.parts.patterns.texts, index.words, settings)
    pattern_model, votes = PatternModel.from_model(base, patterns), LinearWeights.from_model(base)
    reader = SparseFeatureExtractor(
        index, pattern_model, Spellings(vocabulary.keys, vocabulary.names), settings
    )
    # All of a domain's terms lie on one side of the base's space, which says nothing of any two of them.
    general = unit(placed - placed.mean(axis=0))
    space = unit(np.hstack([general, joint_space(own)]))
    terms = term_features(vocabulary.counts, vocabulary.names, vocabulary.keys, hubness)
    dense = DenseFeatureExtractor(terms, {**own, "joint": space})
    classifier = RelationClassifier.from_model(base)
    candidates = _candidates(index, settings, work)
    is_whole = np.array([not _FRAGMENT.search(name) for name in vocabulary.names])

    def classify(run: slice) -> tuple[np.ndarray, np.ndarray]:
        pairs = candidates.take(run)
        features = dense.features(pairs, reader.evidence(pairs, votes))
        probabilities = classifier.predict(features)
        is_kept = (features.snippet_counts >= _MIN_SNIPPETS) & (
            confidence_of(probabilities) >= _MIN_CONFIDENCE
        )
        is_kept &= is_whole[pairs.rarer] & is_whole[pairs.commoner]
        return pairs.keys[is_kept], probabilities[is_kept]

    parts = work.map("Scoring pairs", classify, pair_blocks(index, candidates))
    if not sum(len(keys) for keys, _ in parts):
        return None
    keys, probabilities = concatenated(parts)
    pairs, mover = Pairs.from_keys(keys), classifier.tuning.attract_repel
    specialised = mover.specialise(space, *mover.links(keys, probabilities))
    scores = classifier.scores(probabilities, cosines(specialised, pairs))
    relations = classifier.relations(probabilities, scores, cosines(space, pairs))
    rows = describe_pairs(pairs, scores, relations, index, pattern_model, votes, settings, work)
    return pairs, rows, confidence_of(probabilities)


def _candidates(index: Index, settings: Settings, work: Work) -> Pairs:
    counts, costs = index.counts, index.costs
    chance = 2 * (settings.window + 1) / len(index.tokens)

    def recurring(terms: range) -> np.ndarray:
        pairs, together = cooccurring_pairs(index, terms, settings.window)
        expected = np.minimum(chance * counts[pairs.commoner] * _MIN_LIFT, 0.3) * costs[pairs.rarer]
        return pairs.keys[together >= np.maximum(_MIN_SNIPPETS, expected)]

    parts = work.map("Finding pairs", recurring, blocks(index.costs, snippets.OCCURRENCES_PER_TASK))
    return Pairs.from_keys(concatenated((keys,) for keys in parts)[0])

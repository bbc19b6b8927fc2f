"""Has the base model's clusters and networks judge the pairs of a new corpus."""

import re
from collections.abc import Mapping

import numpy as np

from ..classifier.calibration import Calibration, predict_relations, raw_scores
from ..classifier.features import DenseFeatureExtractor, SparseFeatureExtractor
from ..classifier.networks import Networks
from ..classifier.predict import knowledge_of, without_doubtful_synonyms
from ..classifier.spelling_features import Spellings
from ..classifier.top_patterns import describe_pairs
from ..corpus import snippets
from ..corpus.index import Index
from ..corpus.snippets import cooccurring_pairs, pair_blocks
from ..embeddings.attract_repel import links_of, specialise
from ..embeddings.space import cosines, joint_space, unit
from ..model.base import StoredModel
from ..model.pair_keys import Pairs
from ..model.pair_table import PairRows
from ..model.relations import Relation
from ..model.vocabulary import Vocabulary
from ..patterns.extraction import PatternSet
from ..settings import Settings
from ..work import Work, blocks
from ..work.merging import concatenated

_MIN_SNIPPETS = 2
_MIN_LIFT = 4  # how many times more often than by chance two terms must meet
_FRAGMENT = re.compile(r"[()\[\]=<>]")  # the tokenizer leaves "p=0.03" and "m(2" whole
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
    """The pairs of which the text says something, their rows, and how confident the classifier is."""
    texts = base.parts.patterns.texts
    pattern_model, votes = knowledge_of(base, PatternSet.from_texts(texts, index.words, settings))
    reader = SparseFeatureExtractor(
        index, pattern_model, Spellings(vocabulary.keys, vocabulary.names), settings
    )
    # All of a domain's terms lie on one side of the base's space, which says nothing of any two of them.
    general = unit(placed - placed.mean(axis=0))
    space = unit(np.hstack([general, joint_space(own)]))
    spaces = [own.get(kind, space) for kind in base.metadata.spaces]
    describer = DenseFeatureExtractor.of(vocabulary, [*spaces, space], hubness)
    networks = Networks.of(base.parts.classifier.networks)
    candidates = _candidates(index, settings, work)
    is_whole = np.array([not _FRAGMENT.search(name) for name in vocabulary.names])

    def judge(run: slice) -> tuple[np.ndarray, np.ndarray]:
        pairs = candidates.take(run)
        evidence = reader.evidence(pairs, votes)
        probabilities = networks.probabilities(describer.describe(pairs, evidence))
        is_told = (
            (np.expm1(evidence[:, 0]).round() >= _MIN_SNIPPETS)
            & is_whole[pairs.rarer]
            & is_whole[pairs.commoner]
        )
        probabilities = without_doubtful_synonyms(probabilities, evidence)
        is_told &= probabilities[:, Relation.SIBLING :].sum(axis=1) >= _MIN_CONFIDENCE
        return pairs.keys[is_told], probabilities[is_told]

    parts = work.map("Scoring pairs", judge, pair_blocks(index, candidates))
    if not sum(len(keys) for keys, _ in parts):
        return None
    keys, probabilities = concatenated(parts)
    pairs = Pairs.from_keys(keys)
    raw = raw_scores(probabilities, cosines(specialise(space, *links_of(keys, probabilities)), pairs))
    scores = Calibration(**base.metadata.calibration).scores(raw)
    relations = predict_relations(probabilities, scores, cosines(space, pairs))
    rows = describe_pairs(pairs, scores, relations, index, pattern_model, votes, settings, work)
    return pairs, rows, probabilities[:, Relation.SIBLING :].sum(axis=1)


def _candidates(index: Index, settings: Settings, work: Work) -> Pairs:
    counts, costs = index.counts, index.costs
    chance = 2 * (settings.window + 1) / len(index.tokens)

    def recurring(terms: range) -> np.ndarray:
        pairs, together = cooccurring_pairs(index, terms, settings.window)
        expected = np.minimum(chance * counts[pairs.commoner] * _MIN_LIFT, 0.3) * costs[pairs.rarer]
        return pairs.keys[together >= np.maximum(_MIN_SNIPPETS, expected)]

    parts = work.map("Finding pairs", recurring, blocks(index.costs, snippets.OCCURRENCES_PER_TASK))
    return Pairs.from_keys(concatenated((keys,) for keys in parts)[0])

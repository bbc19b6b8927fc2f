"""Fits the relation classifier, and predicts the relation of every candidate pair."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..classifier.features import (
    DenseFeatureExtractor,
    Features,
    LinearWeights,
    SparseFeatureExtractor,
    term_features,
)
from ..classifier.predict import RelationClassifier
from ..classifier.spelling_features import Spellings
from ..classifier.tuning import Tuning
from ..corpus.index import Index
from ..embeddings.attract_repel import AttractRepel
from ..embeddings.metric_learning import reshaped
from ..embeddings.polarity import Polarity, has_enough_opposites, learn_polarity
from ..embeddings.space import (
    DIMENSIONS,
    WIDE_DIMENSIONS,
    joint_space,
    nearest_terms,
    unit,
)
from ..errors import RelsimError
from ..labels.labelled import Labelled
from ..labels.splits import Split
from ..model.pair_keys import Pairs, rows_of
from ..model.relations import Relation
from ..model.vocabulary import Vocabulary
from ..patterns.relational import PatternModel
from ..settings import Settings
from ..work import Results, Work
from .candidates import Candidates, find_candidates
from .examples import choose_examples
from .find_cues import find_cues
from .fit_linear import learn_votes
from .fit_networks import fit_network, for_one_space, importance_of
from .hard_negatives import Sample, fit_second_network, sample_of
from .mine_patterns import mine_patterns

MIN_POSITIVE_EXAMPLES = 5
# Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
_NEAREST = 30
_LINEAR_BALANCE, _NETWORK_BALANCE = 0.5, 0.85


class Predictions(NamedTuple):
    """Of a block of the candidates."""

    keys: np.ndarray
    probabilities: np.ndarray  # of each relation
    has_snippets: np.ndarray


@dataclass(frozen=True)
class FittedClassifier:
    candidates: Candidates
    predictions: Results[Predictions]
    split: Split
    example_count: int
    space: np.ndarray
    reshaped_space: np.ndarray
    space_kinds: list[str]  # whose cosines the networks see, before that of `space`
    hubness: np.ndarray
    pattern_model: PatternModel
    votes: LinearWeights
    classifier: RelationClassifier  # for new text: it needs no cosine but the joint one


def fit_classifier(
    index: Index,
    vocabulary: Vocabulary,
    vectors: Mapping[str, np.ndarray],
    split: Split,
    settings: Settings,
    work: Work,
) -> FittedClassifier:
    """Takes the corpus, its terms' `vectors` in each space by name, and the labelled pairs."""
    _require_positives(split.listed)
    space, reshaped_space, polarity = _learn_spaces(
        vectors, split.training_pairs(index.counts), settings, work
    )
    nearest, nearness = nearest_terms(space, _NEAREST, work)
    hubness = nearness[:, :10].mean(axis=1)
    candidates = find_candidates(index, space, nearest, settings.window, work)
    examples = work.checkpoint(
        "Choosing examples", lambda _: choose_examples(split, candidates, index.counts)
    )
    _require_positives(examples)
    pattern_model = work.checkpoint(
        "Mining patterns", lambda work: mine_patterns(index, examples, vectors["topic"], settings, work)
    )
    cues = work.checkpoint(
        "Finding cues", lambda work: find_cues(index, examples, pattern_model.patterns, settings, work)
    )
    pattern_model = replace(pattern_model, cues=cues)

    reader = SparseFeatureExtractor(
        index, pattern_model, Spellings(vocabulary.keys, vocabulary.names), settings
    )
    votes, evidence = work.checkpoint(
        "Learning votes",
        lambda work: learn_votes(reader, examples, importance_of(examples, _LINEAR_BALANCE), work),
    )
    terms = term_features(vocabulary.counts, vocabulary.names, vocabulary.keys, hubness)
    dense = DenseFeatureExtractor(terms, {**vectors, "joint": space}, polarity)
    rows = work.quiet().checkpoint("example rows", lambda _: dense.features(examples.pairs, evidence).rows)
    first = work.checkpoint(
        "Learning the scorer",
        lambda _: fit_network(
            rows, examples.relations, importance_of(examples, _NETWORK_BALANCE), settings.seed
        ),
    )
    candidate_count = len(candidates)

    def describe(block: int) -> tuple[np.ndarray, Sample]:
        """The rows of all the block's pairs, and a sample for the second network."""
        pairs = Pairs.from_keys(keys := candidates.blocks[block])
        described = dense.features(pairs, reader.evidence(pairs, votes)).rows
        stored = described.astype(np.float16)
        places = rows_of(examples.keys, keys)
        described[places >= 0] = rows[places[places >= 0]]  # by votes that never saw the example
        return stored, sample_of(keys, described, first, split, candidate_count)

    described = work.map("Reading pairs", describe, candidates.blocks.numbers)
    second = work.checkpoint(
        "Learning from mistakes",
        lambda _: fit_second_network(lambda: (sample for _, sample in described), split, index.counts),
    )
    tuning = Tuning(attract_repel=AttractRepel(repulsion=settings.repulsion))
    classifier = RelationClassifier({"first": first, "second": second}, dense.names, tuning)

    def predict_block(block: int) -> Predictions:
        features = Features(classifier.features, described[block][0].astype(np.float32))
        probabilities = classifier.predict(features, is_new_text=False).astype(np.float16)
        return Predictions(candidates.blocks[block], probabilities, features.snippet_counts > 0)

    return FittedClassifier(
        candidates,
        work.map("Scoring pairs", predict_block, described.numbers),
        split,
        len(examples.keys),
        space,
        reshaped_space,
        [*(["polarity"] if polarity else []), *vectors],
        hubness,
        pattern_model,
        votes,
        for_one_space(classifier, Features(dense.names, rows)),
    )


def _learn_spaces(
    vectors: Mapping[str, np.ndarray], train_pairs: Labelled, settings: Settings, work: Work
) -> tuple[np.ndarray, np.ndarray, Polarity | None]:
    """The joint space, and the narrower one to store, which is reshaped if there are enough opposites."""
    wide = work.checkpoint("Joining vectors", lambda _: joint_space(vectors, WIDE_DIMENSIONS))
    space = work.quiet().checkpoint("space", lambda _: unit(wide[:, :DIMENSIONS]))
    if not has_enough_opposites(train_pairs):
        return space, unit(wide[:, : settings.dimensions]), None
    polarity = learn_polarity(wide, train_pairs, settings.seed, work)
    return (
        space,
        work.checkpoint("Reshaping vectors", lambda _: reshaped(wide, train_pairs, settings.dimensions)),
        polarity,
    )


def _require_positives(pairs: Labelled) -> None:
    if (count := int((pairs.relations >= Relation.NEAR_SYNONYM).sum())) < MIN_POSITIVE_EXAMPLES:
        raise RelsimError(
            f"The corpus is too small for these training pairs: {count} of their synonym pairs are usable "
            f"in it, and {MIN_POSITIVE_EXAMPLES} is the least. Add text, give --pairs that the text uses, "
            "or adapt a model with --base en."
        )

"""Learns the scorer, and has it judge every candidate pair."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..classifier.features import DenseFeatureExtractor, LinearWeights, SparseFeatureExtractor
from ..classifier.networks import Networks
from ..classifier.spelling_features import Spellings
from ..corpus.index import Index
from ..embeddings.metric_learning import reshaped
from ..embeddings.polarity import Polarity, has_enough_opposites, learn_polarity
from ..embeddings.space import DIMENSIONS, WIDE_DIMENSIONS, joint_space, nearest_terms, unit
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
from .fit_linear import learn_votes
from .fit_networks import fit_network, importance_of
from .hard_negatives import Sample, fit_second_network, sample_of
from .mine_patterns import mine_patterns

MIN_POSITIVE_EXAMPLES = 5
_NEAREST = 30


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
    networks: Networks


def fit_classifier(
    index: Index,
    vocabulary: Vocabulary,
    vectors: Mapping[str, np.ndarray],
    split: Split,
    settings: Settings,
    work: Work,
) -> FittedClassifier:
    _require_positives(split.listed)
    space, reshaped_space, polarity = _learn_spaces(
        vectors, split.training_pairs(index.counts), settings.seed, work
    )
    nearest, nearness = nearest_terms(space, _NEAREST, work)
    hubness = nearness[:, :10].mean(axis=1)
    candidates = find_candidates(index, space, nearest, settings.window, work)
    examples = work.checkpoint(
        "Choosing examples", lambda _: choose_examples(split, candidates, index.counts)
    )
    _require_positives(examples)
    pattern_model = work.checkpoint(
        "Mining patterns", lambda work: mine_patterns(index, examples, settings, work)
    )

    reader = SparseFeatureExtractor(
        index, pattern_model, Spellings(vocabulary.keys, vocabulary.names), settings
    )
    votes, evidence = work.checkpoint(
        "Learning votes",
        lambda work: learn_votes(reader, examples, importance_of(examples, balance=0.5), work),
    )
    describer = DenseFeatureExtractor.of(vocabulary, [*vectors.values(), space], hubness, polarity)
    rows = work.quiet().checkpoint("example rows", lambda _: describer.describe(examples.pairs, evidence))
    first = work.checkpoint(
        "Learning the scorer",
        lambda _: fit_network(rows, examples.relations, importance_of(examples, balance=0.85), settings.seed),
    )
    candidate_count = len(candidates)

    def describe(block: int) -> tuple[np.ndarray, Sample]:
        """The rows of all the block's pairs, and a sample for the second network."""
        pairs = Pairs.from_keys(keys := candidates.blocks[block])
        described = describer.describe(pairs, reader.evidence(pairs, votes))
        stored = described.astype(np.float16)
        places = rows_of(examples.keys, keys)
        described[places >= 0] = rows[places[places >= 0]]  # by votes that never saw the example
        return stored, sample_of(keys, described, first, split, candidate_count)

    described = work.map("Reading pairs", describe, candidates.blocks.numbers)
    second = work.checkpoint(
        "Learning from mistakes",
        lambda _: fit_second_network(lambda: (sample for _, sample in described), split, index.counts),
    )
    networks = Networks(first, second)

    def predict_block(block: int) -> Predictions:
        own = described[block][0].astype(np.float32)
        return Predictions(
            candidates.blocks[block], networks.probabilities(own).astype(np.float16), own[:, 0] > 0
        )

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
        networks,
    )


def _learn_spaces(
    vectors: Mapping[str, np.ndarray], train_pairs: Labelled, seed: int, work: Work
) -> tuple[np.ndarray, np.ndarray, Polarity | None]:
    """The joint space as it is and reshaped. With few opposites to learn from, those are the same."""
    wide = work.checkpoint("Joining vectors", lambda _: joint_space(vectors, WIDE_DIMENSIONS))
    space = work.quiet().checkpoint("space", lambda _: unit(wide[:, :DIMENSIONS]))
    if not has_enough_opposites(train_pairs):
        return space, space, None
    polarity = learn_polarity(wide, train_pairs, seed, work)
    return space, work.checkpoint("Reshaping vectors", lambda _: reshaped(wide, train_pairs)), polarity


def _require_positives(pairs: Labelled) -> None:
    if (count := int((pairs.relations >= Relation.NEAR_SYNONYM).sum())) < MIN_POSITIVE_EXAMPLES:
        raise RelsimError(
            f"The corpus is too small for these training pairs: {count} of their synonym pairs are usable "
            f"in it, and {MIN_POSITIVE_EXAMPLES} is the least. Add text, give --pairs that the text uses, "
            "or adapt a model with --base en."
        )

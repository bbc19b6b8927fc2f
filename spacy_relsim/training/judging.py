"""Learns the scorer, and has it judge every candidate pair."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import Pairs
from ..errors import RelsimError
from ..relations import Relation
from ..settings import Settings
from ..vocabulary import Vocabulary
from ..work import Work
from .candidates import find_candidates, pair_blocks
from .evidence import Reader, Votes, learn_votes
from .examples import Labelled, choose_examples
from .mining import Mined, mine
from .scorer import Describer, Network, fit_network, importance_of
from .space import joint_space, nearest_terms
from .spelling import Spellings

MIN_POSITIVE_EXAMPLES = 5
_NEAREST = 30


@dataclass(frozen=True)
class Judgement:
    keys: np.ndarray  # of the candidates, sorted
    probabilities: np.ndarray  # of each relation
    has_snippets: np.ndarray
    reserved: Labelled
    example_count: int
    space: np.ndarray
    crowding: np.ndarray
    mined: Mined
    votes: Votes
    network: Network


def judge(
    index: Index,
    vocabulary: Vocabulary,
    vectors: Mapping[str, np.ndarray],
    listed: Labelled,
    held_out: np.ndarray,
    settings: Settings,
    work: Work,
) -> Judgement:
    _require_positives(listed)
    space = joint_space(vectors)
    nearest, nearness = nearest_terms(space, _NEAREST, work)
    candidates = find_candidates(index, space, nearest, settings.window, work)
    examples, reserved = choose_examples(listed, candidates, held_out, index.counts, settings.seed)
    _require_positives(examples)
    mined = mine(index, examples, settings, work)

    reader = Reader(index, mined, Spellings(vocabulary.keys), settings)
    votes, evidence = learn_votes(reader, examples, importance_of(examples, balance=0.5), work)
    crowding = nearness[:, :10].mean(axis=1)
    describer = Describer.of(vocabulary, [*vectors.values(), space], crowding)
    with work.step("Learning the scorer"):
        rows = describer.describe(examples.pairs, evidence)
        network = fit_network(rows, examples.relations, importance_of(examples, balance=0.85), settings.seed)

    pairs = Pairs.from_keys(candidates.keys)

    def judge_run(run: slice) -> tuple[np.ndarray, np.ndarray]:
        evidence = reader.evidence(pairs.take(run), votes)
        return network.probabilities(describer.describe(pairs.take(run), evidence)).astype(
            np.float16
        ), evidence[:, 0] > 0

    parts = work.map("Scoring pairs", judge_run, pair_blocks(index, pairs))
    probabilities, has_snippets = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Judgement(
        candidates.keys,
        probabilities,
        has_snippets,
        reserved,
        len(examples.keys),
        space,
        crowding,
        mined,
        votes,
        network,
    )


def _require_positives(pairs: Labelled) -> None:
    if (count := int((pairs.relations >= Relation.NEAR_SYNONYM).sum())) < MIN_POSITIVE_EXAMPLES:
        raise RelsimError(
            f"The corpus is too small for these training pairs: {count} of their synonym pairs are usable "
            f"in it, and {MIN_POSITIVE_EXAMPLES} is the least. Add text, or give --pairs that the text uses."
        )

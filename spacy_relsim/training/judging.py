"""Learns the scorer, and has it judge every candidate pair."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import Pairs
from ..errors import RelsimError
from ..relations import Relation
from ..settings import Settings
from ..vocabulary import Vocabulary
from ..work import Work
from .candidates import find_candidates, pair_blocks, rows_of
from .evidence import Reader, Votes, learn_votes
from .examples import Labelled, choose_examples, may_teach
from .mining import Mined, mine
from .review import Networks, fit_second_network, is_sampled, sampling_rates
from .scorer import Describer, fit_network, importance_of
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
    space_kinds: list[str]  # whose cosines the networks see, before that of `space`
    crowding: np.ndarray
    mined: Mined
    votes: Votes
    networks: Networks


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

    reader = Reader(index, mined, Spellings(vocabulary.keys, vocabulary.names), settings)
    votes, evidence = learn_votes(reader, examples, importance_of(examples, balance=0.5), work)
    crowding = nearness[:, :10].mean(axis=1)
    describer = Describer.of(vocabulary, [*vectors.values(), space], crowding)
    with work.step("Learning the scorer"):
        rows = describer.describe(examples.pairs, evidence)
        first = fit_network(rows, examples.relations, importance_of(examples, balance=0.85), settings.seed)

    pairs = Pairs.from_keys(candidates.keys)

    runs = pair_blocks(index, pairs)

    def file_of(run: slice) -> Path:
        return work.folder / f"described-{run.start}.npy"

    def describe_run(run: slice) -> tuple[np.ndarray, ...]:
        """Saves the rows of all the run's pairs, and returns a sample for the second network."""
        keys = candidates.keys[run]
        described = describer.describe(pairs.take(run), reader.evidence(pairs.take(run), votes))
        np.save(file_of(run), described.astype(np.float16))
        places = rows_of(examples.keys, keys)
        described[places >= 0] = rows[places[places >= 0]]  # by votes that never saw the example
        rates = sampling_rates(keys, first.probabilities(described), listed, len(candidates.keys))
        chosen = is_sampled(keys, rates, settings.seed) & may_teach(keys, listed, held_out, settings.seed)
        return keys[chosen], described[chosen], rates[chosen]

    sampled, sampled_rows, rates = [
        np.concatenate(column) for column in zip(*work.map("Reading pairs", describe_run, runs), strict=True)
    ]
    with work.step("Learning from mistakes"):
        networks = Networks(
            first, fit_second_network(sampled, sampled_rows, rates, listed, index.counts, settings.seed)
        )

    def judge_run(run: slice) -> tuple[np.ndarray, np.ndarray]:
        described = np.load(file_of(run)).astype(np.float32)
        return networks.probabilities(described).astype(np.float16), described[:, 0] > 0

    parts = work.map("Scoring pairs", judge_run, runs)
    probabilities, has_snippets = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Judgement(
        candidates.keys,
        probabilities,
        has_snippets,
        reserved,
        len(examples.keys),
        space,
        list(vectors),
        crowding,
        mined,
        votes,
        networks,
    )


def _require_positives(pairs: Labelled) -> None:
    if (count := int((pairs.relations >= Relation.NEAR_SYNONYM).sum())) < MIN_POSITIVE_EXAMPLES:
        raise RelsimError(
            f"The corpus is too small for these training pairs: {count} of their synonym pairs are usable "
            f"in it, and {MIN_POSITIVE_EXAMPLES} is the least. Add text, give --pairs that the text uses, "
            "or adapt a model with --base en."
        )

"""Final scores and relations: the scorer's judgement, overruled by the lexicon and calibrated."""

from dataclasses import dataclass

import numpy as np

from ..corpus.snippets import Pairs
from ..relations import Relation
from ..storage import Section
from ..table import SCORE_STEPS
from ..vectors import UNIT, Vectors, curve_cosines
from .candidates import distinct, rows_of
from .examples import Labelled
from .grading import THRESHOLD, Calibration, predict_relations, raw_scores, raw_scores_without_evidence
from .judging import Judgement
from .space import cosines
from .specialise import specialise

_LIKELY_OPPOSITE = 0.25
_NAMED_AS_REASON = 0.5  # the weight from which the lexicon outweighs the text


@dataclass(frozen=True)
class Verdicts:
    pairs: Pairs
    scores: np.ndarray  # in whole steps, as the table stores them
    fallback_scores: np.ndarray  # what the vectors alone would give
    relations: np.ndarray
    may_be_opposite: np.ndarray
    has_snippets: np.ndarray
    in_lexicon: np.ndarray
    vectors: Section
    calibration: Calibration


def decide(judgement: Judgement, lexicon: Labelled) -> Verdicts:
    calibration = _calibrate(judgement)
    keys = distinct(np.concatenate([judgement.keys, lexicon.keys]))
    pairs, judged, listed = Pairs.from_keys(keys), rows_of(keys, judgement.keys), rows_of(keys, lexicon.keys)
    probabilities = np.zeros((len(keys), len(Relation)), np.float16)
    probabilities[:, Relation.RELATED] = 1
    probabilities[judged] = judgement.probabilities
    # Dictionaries file many synonyms one under the other, so "broader" yields where the text says "same".
    is_ranked = np.isin(lexicon.relations, [Relation.BROADER, Relation.NARROWER]) & (lexicon.weights < 1)
    weights = lexicon.weights * (1 - is_ranked * probabilities[listed, Relation.SYNONYM])
    probabilities[listed] *= (1 - weights)[:, None]
    probabilities[listed, lexicon.relations] += weights

    space = specialise(judgement.space, pairs, probabilities)
    scores = calibration.scores(raw_scores(probabilities, cosines(space, pairs)))
    certain = lexicon.take(lexicon.weights == 1)
    _hold_to(certain.relations, scores, rows_of(keys, certain.keys))
    scores = np.floor(scores * SCORE_STEPS) / SCORE_STEPS
    curve = calibration.scores(raw_scores_without_evidence(curve_cosines().clip(max=1)))
    vectors = {"values": np.rint(space * UNIT).astype(np.int8), "curve": curve}

    has_snippets, in_lexicon = np.zeros((2, len(keys)), bool)
    has_snippets[judged] = judgement.has_snippets
    in_lexicon[listed] = lexicon.weights >= _NAMED_AS_REASON
    return Verdicts(
        pairs,
        scores,
        Vectors(vectors).scores(*pairs).astype(np.float32),
        predict_relations(probabilities, scores, cosines(judgement.space, pairs)),
        probabilities[:, Relation.ANTONYM] > _LIKELY_OPPOSITE,
        has_snippets,
        in_lexicon,
        vectors,
        calibration,
    )


def _calibrate(judgement: Judgement) -> Calibration:
    """Without the lexicon, which may list the very pairs that were reserved."""
    reserved = judgement.reserved
    space = specialise(judgement.space, Pairs.from_keys(judgement.keys), judgement.probabilities)
    probabilities = judgement.probabilities[rows_of(judgement.keys, reserved.keys)]
    return Calibration.fit(raw_scores(probabilities, cosines(space, reserved.pairs)), reserved)


def _hold_to(relations: np.ndarray, scores: np.ndarray, rows: np.ndarray) -> None:
    """What the lexicon is certain of holds whatever the vectors say."""
    floors = np.where(relations == Relation.SYNONYM, THRESHOLD + 0.05, 0)
    ceilings = np.select(
        [relations == Relation.UNRELATED, relations < Relation.SYNONYM], [0.1, THRESHOLD - 0.01], 1
    )
    scores[rows] = scores[rows].clip(floors, ceilings)

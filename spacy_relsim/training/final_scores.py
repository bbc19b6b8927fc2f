"""Final scores and relations: the classifier's predictions, overruled by the lexicon and calibrated."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..classifier.calibration import THRESHOLD, Calibration
from ..classifier.predict import RelationClassifier
from ..embeddings.space import cosines
from ..labels.labelled import Labelled
from ..model.pair_keys import Pairs, distinct, rows_of, rows_within
from ..model.pair_table import SCORE_STEPS
from ..model.relations import Relation
from ..model.vectors import UNIT, Vectors, curve_cosines
from ..work import Results, Work
from ..work.merging import concatenated
from .fit_classifier import FittedClassifier, Predictions

logger = logging.getLogger("spacy_relsim")

# Not tuned.
_LIKELY_OPPOSITE = 0.25
_NAMED_AS_REASON = 0.5  # the weight from which the lexicon outweighs the text


@dataclass(frozen=True)
class FinalScores:
    """On a block of pairs."""

    pairs: Pairs
    scores: np.ndarray  # in whole steps, as the table stores them
    fallback_scores: np.ndarray  # what the vectors alone would give
    relations: np.ndarray
    may_be_opposite: np.ndarray
    has_snippets: np.ndarray
    in_lexicon: np.ndarray


def final_scores(
    fitted: FittedClassifier, lexicon: Labelled, fixed_cut: bool, work: Work
) -> tuple[Results[FinalScores], Vectors, RelationClassifier]:
    """Returns the scores of each block of pairs, the model's vectors, and the calibrated classifier."""
    mover = fitted.classifier.tuning.attract_repel
    predictions, terms, plain_space = fitted.predictions, fitted.candidates.terms, fitted.space

    def listed_in(block: int) -> Labelled:
        return lexicon.take(rows_within(lexicon.keys, terms[block]))

    def overruled(block: int) -> Predictions:
        return _overruled(predictions[block], listed_in(block))

    def specialised(read: Callable[[int], Predictions], work: Work) -> np.ndarray:
        links = work.quiet().map("links", lambda block: mover.links(*read(block)[:2]), predictions.numbers)
        return mover.specialise(fitted.reshaped_space, *concatenated(links))

    space = work.checkpoint("Specialising vectors", partial(specialised, overruled))
    # Without the lexicon, which may list the very pairs that were reserved.
    calibration = work.checkpoint(
        "Calibrating",
        lambda work: _calibrate(
            fitted, specialised(predictions.__getitem__, work) if len(lexicon.keys) else space, fixed_cut
        ),
    )
    if not (calibration.positives or fixed_cut):
        logger.warning(
            "The corpus has too few of the training pairs to calibrate the model, so it ranks terms but "
            "finds no synonyms of its own. Add text or pairs, or adapt a model with `train --base en`."
        )
    classifier = replace(fitted.classifier, calibration=calibration)
    curve = classifier.scores(None, curve_cosines().clip(max=1))
    vectors = np.rint(space * UNIT).astype(np.int8), curve

    def settle(block: int) -> FinalScores:
        (keys, probabilities, has_snippets), listed = overruled(block), listed_in(block)
        pairs, certain = Pairs.from_keys(keys), listed.take(listed.weights == 1)
        scores = classifier.scores(probabilities, cosines(space, pairs))
        _hold_to(certain.relations, scores, rows_of(keys, certain.keys))
        scores = np.floor(scores * SCORE_STEPS) / SCORE_STEPS
        in_lexicon = np.zeros(len(keys), bool)
        in_lexicon[rows_of(keys, listed.keys)] = listed.weights >= _NAMED_AS_REASON
        return FinalScores(
            pairs,
            scores,
            Vectors(*vectors).scores(*pairs).astype(np.float32),
            classifier.relations(probabilities, scores, cosines(plain_space, pairs)),
            probabilities[:, Relation.ANTONYM] > _LIKELY_OPPOSITE,
            has_snippets,
            in_lexicon,
        )

    return work.map("Settling scores", settle, predictions.numbers), Vectors(*vectors), classifier


def _overruled(predictions: Predictions, lexicon: Labelled) -> Predictions:
    keys = distinct(np.concatenate([predictions.keys, lexicon.keys]))
    predicted, listed = rows_of(keys, predictions.keys), rows_of(keys, lexicon.keys)
    probabilities, has_snippets = np.zeros((len(keys), len(Relation)), np.float32), np.zeros(len(keys), bool)
    probabilities[:, Relation.RELATED] = 1
    probabilities[predicted], has_snippets[predicted] = predictions.probabilities, predictions.has_snippets
    # Dictionaries file many synonyms one under the other, so "broader" yields where the text says "same".
    is_ranked = np.isin(lexicon.relations, [Relation.BROADER, Relation.NARROWER]) & (lexicon.weights < 1)
    weights = lexicon.weights * (1 - is_ranked * probabilities[listed, Relation.SYNONYM])
    probabilities[listed] *= (1 - weights)[:, None]
    probabilities[listed, lexicon.relations] += weights
    return Predictions(keys, probabilities, has_snippets)


def _calibrate(fitted: FittedClassifier, space: np.ndarray, fixed_cut: bool) -> Calibration:
    split = fitted.split
    # That a pair is not listed says most where the list has both its terms.
    is_listed = np.bincount(np.concatenate(split.listed.pairs), minlength=len(space)) > 0

    def reserved(keys: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pairs = Pairs.from_keys(keys)
        rows = split.is_reserved(keys) & is_listed[pairs.rarer] & is_listed[pairs.commoner]
        places = rows_of(split.listed.keys, keys[rows])
        is_synonym = (places >= 0) & (split.listed.relations[places] >= Relation.NEAR_SYNONYM)
        return fitted.classifier.raw_scores(probabilities[rows], cosines(space, pairs.take(rows))), is_synonym

    raw, is_synonym = concatenated(reserved(*block[:2]) for block in fitted.predictions)
    return Calibration.fit(raw, is_synonym, fixed_cut)


def _hold_to(relations: np.ndarray, scores: np.ndarray, rows: np.ndarray) -> None:
    """What the lexicon is certain of holds whatever the vectors say."""
    floors = np.where(relations == Relation.SYNONYM, THRESHOLD + 0.05, 0)
    ceilings = np.select(
        [relations == Relation.UNRELATED, relations < Relation.SYNONYM], [0.1, THRESHOLD - 0.01], 1
    )
    scores[rows] = scores[rows].clip(floors, ceilings)

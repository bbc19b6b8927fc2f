"""From the probabilities of a pair's relations, and its cosine, to one calibrated score."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..model.relations import RELATED_FROM, Relation

THRESHOLD = 0.7
# What each relation is worth, and how much of the cosine counts with it. An opposite's nearness means little.
_WORTH = {
    Relation.UNRELATED: (0.0, 1.0),
    Relation.RELATED: (0.0, 1.0),
    Relation.SIBLING: (-0.17, 1.05),
    Relation.ANTONYM: (-0.15, 0.45),
    Relation.BROADER: (0.42, 0.55),
    Relation.NARROWER: (0.42, 0.55),
    Relation.NEAR_SYNONYM: (0.54, 0.85),
    Relation.SYNONYM: (0.66, 0.75),
}
_GRADES, _COSINE_SHARES = np.array([_WORTH[relation] for relation in Relation], np.float32).T
_SHARPENING = 1.4
_LOWEST, _HIGHEST = -0.4, 1.25
_SCORE_AT_ZERO = 0.06
# Lists of synonyms are far from complete: where a third of the pairs are listed, most are good.
_LISTED_SHARE_AT_THRESHOLD = 1 / 3
_UNCALIBRATED_CUT = 0.9
_CUT_RANGE = (0.85, 1.15)  # above anything that vectors alone reach, and below a certain synonym
_MIN_POSITIVES = 30
_SIBLING_ODDS, _SIBLING_COSINE = 0.1, 0.4


def raw_scores(probabilities: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    shares = probabilities.astype(np.float32) ** _SHARPENING
    return (shares @ _GRADES + np.tanh(cosines) * (shares @ _COSINE_SHARES)) / shares.sum(axis=1)


def raw_scores_without_evidence(cosines: np.ndarray) -> np.ndarray:
    return np.tanh(cosines)


@dataclass(frozen=True)
class Calibration:
    cut: float  # the raw score that becomes THRESHOLD
    positives: int  # reserved synonyms that it was fitted on; 0 if there were too few

    @classmethod
    def fit(cls, raw: np.ndarray, can_stand_in: np.ndarray) -> "Calibration":
        """On the reserved pairs, each listed as a synonym or not."""
        is_high = raw > 0.6
        can_stand_in = can_stand_in[is_high]
        if min(can_stand_in.sum(), (~can_stand_in).sum()) < _MIN_POSITIVES:
            return cls(_UNCALIBRATED_CUT, 0)
        curve = LogisticRegression(C=100).fit(raw[is_high, None].astype(np.float64), can_stand_in)
        log_odds = np.log(_LISTED_SHARE_AT_THRESHOLD / (1 - _LISTED_SHARE_AT_THRESHOLD))
        cut = (log_odds - curve.intercept_[0]) / max(curve.coef_[0, 0], 1e-6)
        return cls(round(float(np.clip(cut, *_CUT_RANGE)), 4), int(can_stand_in.sum()))

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return np.interp(raw, [_LOWEST, 0, self.cut, _HIGHEST], [0, _SCORE_AT_ZERO, THRESHOLD, 0.99]).astype(
            np.float32
        )


def predict_relations(probabilities: np.ndarray, scores: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """The likeliest relation that fits the score: "synonym" means that it reaches the threshold."""
    pooled = probabilities.astype(np.float32)
    pooled[:, Relation.NEAR_SYNONYM] += pooled[:, Relation.SYNONYM]
    pooled[:, Relation.RELATED] += pooled[:, Relation.UNRELATED]
    pooled[:, [Relation.SYNONYM, Relation.UNRELATED]] = 0
    relations = pooled.argmax(axis=1).astype(np.uint8)
    # Lists name few of the siblings that there are, so the scorer takes most of them for merely related.
    is_sibling = pooled[:, Relation.SIBLING] > _SIBLING_ODDS * pooled[:, Relation.RELATED]
    relations[(relations == Relation.RELATED) & is_sibling & (cosines > _SIBLING_COSINE)] = Relation.SIBLING
    relations[(relations == Relation.RELATED) & (scores < RELATED_FROM)] = Relation.UNRELATED
    relations[scores >= THRESHOLD] = Relation.SYNONYM
    return relations

"""Finds the raw score that becomes the threshold, by logistic regression (Platt scaling)."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

THRESHOLD = 0.7

# Not tuned.
_LISTED_SHARE_AT_THRESHOLD = 1 / 3  # lists are far from complete: where a third are listed, most are good
_FIXED_CUT = 0.9
_OUT_OF_REACH = 1.24  # a certain synonym with an equal vector has a raw score of 1.23
_CUT_RANGE = (0.85, 1.15)  # above anything that vectors alone reach, and below a certain synonym
_MIN_RAW_SCORE = 0.6
_MIN_POSITIVES = 30


@dataclass(frozen=True)
class Calibration:
    cut: float = _OUT_OF_REACH  # the raw score that becomes the threshold
    positives: int = 0  # reserved synonyms that it was fitted on; 0 if there were too few

    @classmethod
    def fit(cls, raw: np.ndarray, is_synonym: np.ndarray, fixed_cut: bool = False) -> "Calibration":
        """Takes the reserved pairs' raw scores, and whether each is listed as a synonym."""
        is_high = raw > _MIN_RAW_SCORE
        is_synonym = is_synonym[is_high]
        if min(is_synonym.sum(), (~is_synonym).sum()) < _MIN_POSITIVES:
            return cls(_FIXED_CUT) if fixed_cut else cls()
        curve = LogisticRegression(C=100).fit(raw[is_high, None].astype(np.float64), is_synonym)
        log_odds = np.log(_LISTED_SHARE_AT_THRESHOLD / (1 - _LISTED_SHARE_AT_THRESHOLD))
        cut = (log_odds - curve.intercept_[0]) / max(curve.coef_[0, 0], 1e-6)
        return cls(round(float(np.clip(cut, *_CUT_RANGE)), 4), int(is_synonym.sum()))

"""The support vector machines of Bollegala et al. 2007 and of Menaha and Anupriya."""

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from ..model.storage import Section

BEST_PATTERNS = 200  # as published; not tuned
FOLDS = 5


def best_patterns(frequencies: sparse.csr_array, is_synonym: np.ndarray) -> np.ndarray:
    """Returns the columns of the 200 patterns whose χ² between synonyms and other pairs is highest."""
    return np.sort(
        np.argsort(-np.nan_to_num(chi2(frequencies, is_synonym)[0]), kind="stable")[:BEST_PATTERNS]
    )


def fit_svm(features: sparse.csr_array, measures: np.ndarray, is_synonym: np.ndarray) -> Section:
    """A linear SVM, and Platt's slope from its margin to a probability."""
    low, high = measures.min(axis=0), measures.max(axis=0)
    scaling = {"low": low, "range": np.where(high > low, high - low, 1)}
    rows, machine = _rows(features, measures, scaling), SVC(kernel="linear")
    margins = cross_val_predict(machine, rows, is_synonym, cv=FOLDS, method="decision_function")
    # With no intercept, a probability of one half is just where the machine's verdict turns.
    slope = max(LogisticRegression(fit_intercept=False).fit(margins[:, None], is_synonym).coef_[0, 0], 0.1)
    machine.fit(rows, is_synonym)
    return {**scaling, "weights": slope * machine.coef_.toarray()[0], "bias": slope * machine.intercept_}


def svm_probabilities(features: sparse.csr_array, measures: np.ndarray, fitted: Section) -> np.ndarray:
    """P(synonyms) = 1 / (1 + exp(-(w · x + b)))"""
    return expit(_rows(features, measures, fitted) @ fitted["weights"] + fitted["bias"])


def _rows(features: sparse.csr_array, measures: np.ndarray, scaling: Section) -> sparse.csr_array:
    scaled = ((measures - scaling["low"]) / scaling["range"]).clip(0, 1)
    return sparse.hstack([normalize(features), sparse.csr_array(scaled)], format="csr")

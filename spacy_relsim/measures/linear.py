"""The linear model of Bollegala et al. 2009, Eq. 2: sim(a, b) = Σ w_i f(r_i, a, b)."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

_PENALTY = 100.0  # there are far more patterns than pairs, which is the paper's objection to this model


def linear_weights(frequencies: sparse.csr_array, is_synonym: np.ndarray) -> np.ndarray:
    return Ridge(_PENALTY, fit_intercept=False).fit(frequencies, is_synonym.astype(np.float32)).coef_


def linear_similarity(frequencies: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    return frequencies @ weights

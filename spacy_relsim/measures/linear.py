"""The linear model of Bollegala et al. 2009, Eq. 2: sim(a, b) = Σ w_i f(r_i, a, b)."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

# There are far more patterns than pairs, which is the paper's objection to this model.
_PENALTY = 100.0  # not tuned


def linear_weights(frequencies: sparse.csr_array, is_synonym: np.ndarray) -> np.ndarray:
    """Returns a weight for each pattern, by ridge regression of `is_synonym` on the pairs' frequencies."""
    return Ridge(_PENALTY, fit_intercept=False).fit(frequencies, is_synonym.astype(np.float32)).coef_


def linear_similarity(frequencies: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Returns Eq. 2 for each pair: the weighted sum over its patterns."""
    return frequencies @ weights

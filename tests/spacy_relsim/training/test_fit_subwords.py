import numpy as np
from scipy import sparse

from spacy_relsim.training.fit_subwords import ridge_regression


def test_conjugate_gradients_reach_the_closed_form():
    features = sparse.random_array((60, 20), density=0.2, rng=0, dtype=np.float32).tocsr()
    targets, dense = np.random.default_rng(0).standard_normal((60, 3), np.float32), features.toarray()
    exact = np.linalg.solve(dense.T @ dense + np.eye(20), dense.T @ targets)
    assert np.allclose(ridge_regression(features, targets, 1.0), exact, atol=5e-3)

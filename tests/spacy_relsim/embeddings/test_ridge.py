import numpy as np
import pytest
from scipy import sparse

from spacy_relsim.embeddings.ridge import ridge, sparse_ridge


@pytest.mark.parametrize("seed", range(3))
def test_both_agree_with_least_squares_on_padded_rows(seed):
    rng = np.random.default_rng(seed)
    rows, targets = rng.random((30, 8)) * (rng.random((30, 8)) < 0.3), rng.normal(size=(30, 3))
    exact = np.linalg.lstsq(np.vstack([rows, 0.5 * np.eye(8)]), np.pad(targets, ((0, 8), (0, 0))))[0]
    assert ridge(rows, targets, 0.25) == pytest.approx(exact, abs=1e-5)
    assert sparse_ridge(sparse.csr_array(rows), targets, 0.25, 12) == pytest.approx(exact, abs=1e-5)

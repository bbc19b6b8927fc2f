import numpy as np
import pytest
from scipy import sparse

from spacy_relsim.patterns.relational import relational_similarity, relational_weights


def test_equation_3_on_a_case_worked_by_hand():
    centroids = sparse.csr_array([[3.0, 1.0], [4.0, 0.0]])  # the cosine of the two clusters is 0.6
    synonyms = sparse.csr_array([[2.0, 0.0], [0.0, 4.0]])  # σ = (1, 2), so Λσ = (2.2, 2.6)
    weights = relational_weights(centroids, synonyms)
    assert relational_similarity(sparse.csr_array([[1.0, 0.0], [2.0, 1.0]]), weights) == pytest.approx(
        [2.2, 7.0]
    )


def test_it_equals_the_product_with_the_whole_matrix():
    random = np.random.default_rng(0)
    centroids, features = random.random((9, 5)), random.random((6, 5))
    unit = centroids / np.linalg.norm(centroids, axis=0)
    weights = relational_weights(sparse.csr_array(centroids), sparse.csr_array(features[:3]))
    expected = features @ (unit.T @ unit) @ features[:3].mean(axis=0)
    assert relational_similarity(sparse.csr_array(features), weights) == pytest.approx(expected)

import numpy as np
import pytest
from scipy import sparse

from spacy_relsim.patterns.clusters import cluster_patterns, cluster_vectors


def algorithm_1(patterns, theta):
    centroids, assigned = [], {}
    for pattern in sorted(range(len(patterns)), key=lambda pattern: -patterns[pattern].sum()):
        p = patterns[pattern]
        cosines = [p @ c / np.sqrt(float(p @ p) * (c @ c)) for c in centroids]
        if cosines and max(cosines) >= theta:
            assigned[pattern] = int(np.argmax(cosines))
            centroids[assigned[pattern]] = centroids[assigned[pattern]] + p
        else:
            assigned[pattern] = len(centroids)
            centroids.append(p)
    return [assigned[pattern] for pattern in range(len(patterns))]


@pytest.mark.parametrize("theta", [0, 0.2, 0.5, 0.7, 1])
@pytest.mark.parametrize("seed", range(8))
def test_the_inverted_index_gives_exactly_algorithm_1(seed, theta):
    random = np.random.default_rng(seed)
    frequencies = random.integers(1, 4, (12, 80)) * (random.random((12, 80)) < 0.2)
    frequencies = frequencies[:, frequencies.any(axis=0)]
    clusters = cluster_patterns(sparse.csr_array(frequencies.astype(np.float32)), theta)
    assert clusters.of_pattern.tolist() == algorithm_1(frequencies.T, theta)


@pytest.mark.parametrize("seed", range(4))
def test_dense_vectors_cluster_by_algorithm_1_up_to_a_limit(seed):
    vectors = np.random.default_rng(seed).random((60, 6), np.float32) ** 3
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    mu, expected = vectors.sum(axis=1), algorithm_1(vectors, 0.85)
    assert cluster_vectors(vectors, mu, 0.85, 60).of_pattern.tolist() == expected
    assert len(cluster_vectors(vectors, mu, 0.85, 4)) == 4 < max(expected)


def test_equations_5_to_7_on_a_case_worked_by_hand():
    frequencies = sparse.csr_array(np.array([[4, 1, 0], [2, 1, 0], [0, 0, 3]], np.float32))
    clusters = cluster_patterns(frequencies, 0.5)
    assert clusters.of_pattern.tolist() == [0, 0, 1]
    assert clusters.mu.tolist() == [6, 2, 3]
    assert clusters.pattern_weights.tolist() == [0.75, 0.25, 1]
    assert clusters.features(frequencies).toarray().tolist() == [[3.25, 0], [1.75, 0], [0, 3]]

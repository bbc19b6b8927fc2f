"""Each on a case worked by hand."""

import math

import numpy as np
import pytest
from scipy import sparse

from spacy_relsim.measures import page_counts, svm
from spacy_relsim.measures.codc import codc
from spacy_relsim.measures.linear import linear_similarity, linear_weights
from spacy_relsim.measures.sahami_heilman import sahami_heilman
from spacy_relsim.measures.swd import swd
from spacy_relsim.measures.theta import best_theta, try_thetas
from spacy_relsim.measures.trained import train_measure
from spacy_relsim.sources.text_index import TextSource


@pytest.mark.parametrize(
    ("name", "value", "when_apart"),
    [("jaccard", 10 / 110, 0), ("dice", 20 / 120, 0), ("overlap", 10 / 20, 0), ("pmi", 3, 0)],
)
def test_page_counts(name, value, when_apart):
    formula = getattr(page_counts, name)
    assert formula(100, 20, 10, 1600) == pytest.approx(value)
    assert formula(100, 20, 5, 1600) == when_apart


def test_ngd():
    assert page_counts.ngd(1000, 100, 10, 1_000_000) == pytest.approx((3 - 1) / (6 - 2))
    assert (page_counts.ngd(5, 5, 5, 5), page_counts.ngd(5, 5, 0, 100)) == (0, math.inf)


def test_swd():
    # Wr(x, y) = (4/2 + 1/3 + 0) / 3 and Wr(y, x) = (2/4 + 3/1 + 0) / 3
    assert swd([(3, 1), (0, 2), (0, 0)]) == pytest.approx(abs((7 / 9 + 7 / 6) / 2 - 1))
    assert (swd([(2, 2)]), swd([(0, 0)]), swd([])) == (0, -1, -1)


def test_codc():
    assert codc(10, 5, 20, 4) == pytest.approx(0.1**0.15)
    assert codc(10, 5, 20, 0) == 0


def test_sahami_heilman():
    # The centroids are ((0.6, 0.8) + (1, 0)) / 2 and (0, 1).
    assert sahami_heilman([["a", "b", "b"], ["a"]], [["b"]], {"a": 3, "b": 2}.get) == pytest.approx(0.4)


def test_the_linear_model():
    frequencies = sparse.csr_array(np.array([[10.0, 0], [0, 10]]))
    weights = linear_weights(frequencies, np.array([True, False]))  # 10 / (10² + 100), and 0
    assert linear_similarity(sparse.csr_array([[4, 7]]), weights) == pytest.approx([0.2], abs=1e-3)


def test_eq_8():
    # The two patterns have a cosine of 0.707. As one cluster: x = (1, 2/3), σ = 5/6 and Λ = 1.
    trials = try_thetas(sparse.csr_array(np.array([[1, 1], [1, 0]], np.float32)))
    assert trials[7] == pytest.approx((0.7, 25 / 36, 0))
    assert trials[8] == pytest.approx((0.8, 1 + 0.25 + 0.5**0.5, 1))
    assert best_theta(trials) == 0.8


def test_the_svm_s_probability_and_choice_of_patterns(monkeypatch):
    fitted = {
        "low": np.array([2]),
        "range": np.array([4]),
        "weights": np.array([1, 0, 2]),
        "bias": np.array([-1.6]),
    }
    assert svm.svm_probabilities(sparse.csr_array([[3.0, 4]]), np.array([[4]]), fitted) == pytest.approx(
        [0.5]
    )
    monkeypatch.setattr(svm, "BEST_PATTERNS", 1)
    assert svm.best_patterns(sparse.csr_array([[5, 4], [5, 0]]), np.array([True, False])).tolist() == [1]


def test_with_rates_two_common_terms_do_not_outscore_two_rare_ones_that_meet_as_often():
    pages = [
        f"The sofa or couch is {word}. The gem or jewel is {word}." for word in ("red", "old", "big", "new")
    ]
    source = TextSource.of(pages + [f"A sofa {n}. A couch {n}." for n in range(2000)], "en")
    pairs = [("sofa", "couch"), ("gem", "jewel"), ("sofa", "jewel")]
    by_rates, by_counts = (
        train_measure("relational", source, pairs[:2] * 3, literal=literal).scores(source, pairs)
        for literal in (False, True)
    )
    assert 1 > by_rates[1] > 2 * by_rates[0] > by_rates[2] == 0
    assert by_counts[0] == pytest.approx(by_counts[1])

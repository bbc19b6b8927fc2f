import numpy as np
import pytest
from scipy import stats

from spacy_relsim.evaluation.correlation import evaluate, pearson, spearman
from spacy_relsim.readers.pairs import RatedPair, read_rated_pairs


def test_correlations_agree_with_scipy():
    scores, noise = np.random.default_rng(0).integers(0, 9, (2, 40))
    expected = stats.pearsonr(scores, scores + noise)
    found = pearson(scores, scores + noise)
    assert (found.value, found.low, found.high) == pytest.approx(
        (expected.statistic, *expected.confidence_interval())
    )
    assert spearman(scores, scores + noise).value == pytest.approx(
        stats.spearmanr(scores, scores + noise).statistic
    )


def test_unknown_pairs_count(english):
    known = [RatedPair("car", "automobile", 9), RatedPair("car", "truck", 5), RatedPair("car", "justice", 1)]
    result = evaluate(english, [*known, RatedPair("car", "qzxwv", 10)])
    assert (result.pairs, result.coverage) == (4, 0.75)
    assert result.spearman.value == pytest.approx(-0.2)


def test_the_packaged_model_agrees_with_miller_and_charles(english):
    result = evaluate(english, read_rated_pairs(english.vocabulary.language.file("miller-charles.tsv")))
    assert (result.pairs, result.coverage) == (28, 1)
    assert result.pearson.value >= 0.84 and result.spearman.value >= 0.8

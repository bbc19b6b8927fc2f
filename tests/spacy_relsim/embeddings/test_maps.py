"""The maps that are learned over the vectors, and the vectors that come from outside."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score

from spacy_relsim import RelsimError
from spacy_relsim.embeddings import polarity
from spacy_relsim.embeddings.metric_learning import reshaped
from spacy_relsim.embeddings.pretrained import encode_terms
from spacy_relsim.embeddings.space import cosines, unit
from spacy_relsim.labels.labelled import Labelled
from spacy_relsim.model.pair_keys import Pairs, pair_keys
from spacy_relsim.model.relations import Relation
from spacy_relsim.work import Work

COUNT = 1600


def world(shuffled=False):
    """Terms 2n and 2n + 1 share a topic. They are opposites if they differ in the sign of one faint axis."""
    draw = np.random.default_rng(0)
    vectors = np.repeat(draw.normal(size=(COUNT, 40)), 2, axis=0) + 0.5 * draw.normal(size=(2 * COUNT, 40))
    vectors[:, 0] = 0.5 * (signs := draw.choice([-1, 1], 2 * COUNT))
    is_synonym = signs[0::2] == signs[1::2]
    is_synonym = draw.permutation(is_synonym) if shuffled else is_synonym
    relations = np.where(is_synonym, Relation.SYNONYM, Relation.ANTONYM).astype(np.uint8)
    keys = pair_keys(np.arange(0, 2 * COUNT, 2), np.arange(1, 2 * COUNT, 2))
    return unit(vectors), Labelled(keys, relations, np.ones(COUNT, np.float32)), is_synonym


def test_both_maps_part_opposites_that_they_were_not_taught(tmp_path):
    space, labelled, is_synonym = world()
    train_pairs, new = labelled.take(slice(1200)), Pairs.from_keys(labelled.keys[1200:])
    plain = roc_auc_score(is_synonym[1200:], cosines(space, new))
    assert roc_auc_score(is_synonym[1200:], cosines(reshaped(space, train_pairs, 192), new)) > plain + 0.1
    learned = polarity.learn_polarity(space, train_pairs, 0, Work(tmp_path))
    assert roc_auc_score(is_synonym[1200:], learned.cosines(new)) > 0.95 > plain + 0.2


def test_no_pair_is_judged_by_a_map_that_saw_it(tmp_path):
    space, labelled, is_synonym = world(shuffled=True)
    learned = polarity.learn_polarity(space, labelled, 0, Work(tmp_path))
    assert roc_auc_score(is_synonym, cosines(learned.spaces[0], labelled.pairs)) > 0.6
    assert roc_auc_score(is_synonym, learned.cosines(labelled.pairs)) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_is_that_of_the_loss(seed):
    draw = np.random.default_rng(seed)
    weights, (first, second), is_synonym = (
        draw.normal(size=(5, 3)),
        draw.normal(size=(2, 9, 5)),
        draw.random(9) < 0.5,
    )

    def loss(flat):
        one, other = first @ flat.reshape(5, 3), second @ flat.reshape(5, 3)
        cosine = (one * other).sum(axis=1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)
        return np.logaddexp(
            0, np.where(is_synonym, -1, 1) * (polarity._SLOPE * cosine + polarity._BIAS)
        ).mean()

    found = polarity.gradient(weights, first, second, is_synonym)
    assert found.ravel() == pytest.approx(approx_fprime(weights.ravel(), loss), abs=1e-5)


@pytest.mark.parametrize("reply", [[[1.0, 2.0]], [1.0, 2.0], [[1.0], [np.nan]]])
def test_an_encoder_s_bad_reply_is_explained(reply, tmp_path):
    with pytest.raises(RelsimError, match="one row of finite numbers"):
        encode_terms(lambda texts: reply, ["a", "b"], Work(tmp_path))

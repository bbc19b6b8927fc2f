import numpy as np

from spacy_relsim.building import usualness
from spacy_relsim.building.settle_pairs import relation_chances
from spacy_relsim.labels.labelled import Labelled
from spacy_relsim.model.relations import Relation


def test_labels_teach_the_chance_that_an_unlabelled_pair_is_the_same():
    random = np.random.default_rng(0)
    truth = random.random(6000)
    relations = np.where(random.random(6000) < truth, Relation.SYNONYM, Relation.SIBLING)
    places = np.arange(5000)
    taught = Labelled(places, relations[places], np.ones(5000))
    chances = relation_chances({"scores": random.random(6000), "telling": truth}, places, taught, 0.7)
    assert np.abs(chances[5000:, Relation.SYNONYM] - truth[5000:]).mean() < 0.1
    assert np.allclose(chances.sum(axis=1), 1)


def test_the_name_that_spoils_its_pairs_takes_the_blame():
    random = np.random.default_rng(0)
    is_odd = random.random(400) < 0.5
    rows = random.integers(400, size=(2000, 2))
    chances = usualness._chances(is_odd[:, None] * 1.0, rows, ~is_odd[rows].any(axis=1))
    assert chances[is_odd].max() < 0.2 and chances[~is_odd].min() > 0.9

import lzma
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spacy_relsim import Model
from spacy_relsim.classifier.features import CLUSTER_VOTES, JOINT_COSINE, RELATIONAL, Features, feature_names
from spacy_relsim.classifier.predict import RelationClassifier
from spacy_relsim.classifier.tuning import Tuning
from spacy_relsim.model.format import Layers
from spacy_relsim.model.relations import Relation
from spacy_relsim.training.fit_networks import for_one_space

NAMES, OF_ONE_SPACE = feature_names(["topic", "joint"]), feature_names(["joint"])


@pytest.fixture
def rows():
    return np.random.default_rng(0).normal(size=(5000, len(NAMES))).astype(np.float32)


@pytest.fixture
def classifier():
    weights = np.random.default_rng(1).normal(size=(2, len(NAMES), len(Relation))).astype(np.float32)
    first, second = (Layers([own], [own[0]]) for own in weights)
    return RelationClassifier({"first": first, "second": second}, NAMES)


def test_features_are_found_by_name(classifier, rows):
    backwards = Features(NAMES[::-1], rows[:, ::-1])
    assert np.array_equal(classifier.predict(backwards), classifier.predict(Features(NAMES, rows)))


def test_a_cosine_that_follows_from_the_other_features_is_not_missed(classifier, rows):
    rows[:, NAMES.index("topic cosine")] = 2 + rows[:, 0] - 3 * rows[:, NAMES.index(JOINT_COSINE)]
    every = Features(NAMES, rows)
    few, expected = Features(OF_ONE_SPACE, every.columns(OF_ONE_SPACE)), classifier.predict(every)
    assert for_one_space(classifier, every).predict(few) == pytest.approx(expected, abs=0.01)
    assert classifier.predict(few) != pytest.approx(expected, abs=0.2)


def test_in_new_text_the_patterns_must_agree_to_a_synonym(classifier, rows):
    rows[:, [NAMES.index(name) for name in CLUSTER_VOTES]] = 0
    rows[:10, NAMES.index(CLUSTER_VOTES[Relation.SYNONYM])] = 5
    synonyms = classifier.predict(Features(NAMES, rows))[:, Relation.SYNONYM]
    assert synonyms[:10].all() and not synonyms[10:].any()


def test_format_1_classifies_as_its_release_did():
    saved = Path(__file__).parents[1] / "model" / "saved" / "format-1.zip.xz"
    own = RelationClassifier.from_model(Model.from_bytes(lzma.decompress(saved.read_bytes())))
    rows = np.sin(np.arange(4 * 38, dtype=np.float32)).reshape(4, 38) / 3 + 0.3
    names = [name for name in feature_names(["topic", "slot", "joint"]) if name != RELATIONAL]
    probabilities = own.predict(Features(names, rows), is_new_text=False)
    expected = [0.12066346, 0.18026637, 0.24588901, 0.3100998]
    assert own.scores(probabilities, rows[:, -1]) == pytest.approx(expected, abs=1e-5)
    assert own.tuning.min_margin == 2.5


def test_a_model_keeps_its_own_constants(toy):
    own = RelationClassifier.from_model(toy)
    assert list(own.features) == OF_ONE_SPACE
    retuned = replace(own, tuning=Tuning(grades=(0.25,) * 8, cosine_shares=(0,) * 8))
    parts = replace(toy.parts, metadata=replace(toy.metadata, classifier=retuned.to_json()))
    loaded = RelationClassifier.from_model(Model.from_bytes(Model(parts.to_contents()).to_bytes()))
    assert loaded.raw_scores(np.eye(8), np.ones(8)).tolist() == [0.25] * 8

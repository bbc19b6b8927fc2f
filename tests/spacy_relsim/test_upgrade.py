"""Models that earlier releases saved. Never regenerate the files: that they are old is the test."""

import io
import lzma
import zipfile
from pathlib import Path

import pytest
import shop
import toy_language

from spacy_relsim import Decision, Model, load, train
from spacy_relsim.scoring.related import RelatedFinder

ONE, TWO, THREE = toy_language.UNTAUGHT[:3]
PAIRS = [(ONE.word, ONE.synonym), (TWO.word, "BX-12"), (THREE.word, THREE.sibling), (TWO.word, TWO.synonym)]
PAIRS += [(ONE.word, TWO.word)]
SCORES = {
    "format-1-decided": [0.09765625, 0.98828125, 0.28515625, 0.953125, 0.10719390958547592],
    "format-2": [0.09765625, 0.98828125, 0.98828125, 0.96484375, 0.1135108470916748],
}


def saved(name):
    return lzma.decompress((Path(__file__).parent / "model" / "saved" / f"{name}.zip.xz").read_bytes())


def unpacked(name, folder):
    zipfile.ZipFile(io.BytesIO(saved(name))).extractall(folder)
    return folder


def test_format_1_opens_scores_as_it_did_and_can_be_adapted():
    first = Model.from_bytes(saved("format-1"))
    for model in (first, Model.from_bytes(first.to_bytes())):
        scores = model.score_many([(ONE.word, term) for term in (*ONE[1:5], TWO.word)])
        assert scores.tolist() == [0.95703125, 0.0234375, 0.296875, 0.55078125, 0.10719390958547592]
        assert model.id == "19f24651b96b83a7"
    adapted = train(toy_language.documents(1), base=first, workers=1)
    assert adapted.similar(ONE.word, 1)[0][0] == ONE.synonym and adapted.id != first.id


@pytest.mark.parametrize("name", SCORES)
def test_scores_and_decisions_are_kept_through_saving(name, tmp_path):
    folder = unpacked(name, tmp_path / "model")
    old = load(folder)
    old.to_disk(tmp_path / "copy")
    old.to_disk(folder)
    for model in (old, Model.from_bytes(old.to_bytes()), load(tmp_path / "copy"), load(folder)):
        assert model.score_many(PAIRS).tolist() == SCORES[name] and model.id == old.id
        assert {Decision(*PAIRS[0], False), Decision(*PAIRS[1], True)} <= set(model.decisions)
    assert (
        "BX-12" in (folder / "decisions.tsv").read_text()
        and "BX-12" not in (folder / "model.json").read_text()
    )


@pytest.mark.parametrize("name", SCORES)
def test_decisions_outlive_a_review_of_the_folder_and_a_new_model_in_it(name, toy, relsim, tmp_path):
    (rules := tmp_path / "rules.txt").write_text("vorp, blick")
    reviewed, replaced = (unpacked(name, tmp_path / own) for own in ("reviewed", "replaced"))
    count = len(load(reviewed).decisions)
    assert relsim("review", rules, "--model", reviewed).exit_code == 0
    toy.to_disk(replaced)
    assert (len(load(reviewed).decisions), len(load(replaced).decisions)) == (count + 1, count)


def test_format_2_gives_back_what_its_decisions_replaced(tmp_path):
    model = load(unpacked("format-2", tmp_path))
    assert [one[:2] for one in model.decisions if one.is_one_way] == [PAIRS[2]]
    assert THREE.word not in dict(model.similar(THREE.sibling))
    (tmp_path / "decisions.tsv").touch()
    assert load(tmp_path).score_many([PAIRS[0], PAIRS[2]]).tolist() == [0.96484375, 0.33203125]


def test_format_2_keeps_its_term_vectors_and_drops_its_documents():
    model = Model.from_bytes(Model.from_bytes(saved("format-2")).to_bytes())
    assert model.parts.related.term_vectors.astype("f").sum() == pytest.approx(0.32901198)
    assert not [name for name in model.contents.sections["related"] if name.startswith("document")]
    assert set(RelatedFinder(model, shop.encoder).topic_words("mower")[:3]) <= set(shop.GARDEN)

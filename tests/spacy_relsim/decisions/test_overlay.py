"""What decisions make of scores, neighbours and the pipes."""

import pickle
import random
from itertools import product

import pytest
import spacy
from deciding import decided, rules

from spacy_relsim import Decision, Model, OneWay, RelsimError, load

TEXTS = [
    "sofa",
    "Couches",
    "soffa",
    "red sofa",
    "red couch",
    "rug",
    "carpet",
    "rug pad",
    "carpet pad",
    "BX-12",
]
TEXTS += ["cieling", "ceiling", "car", "automobile", "AC", "air conditioner", "heart attack", "cheap"]
PAIRS = list(product(TEXTS, TEXTS))

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relsim.UnknownTermWarning")


def everything(model):
    scores = [model.score(*pair) for pair in PAIRS]
    assert scores == model.score_many(PAIRS).tolist() == model.score_matrix(TEXTS, TEXTS).ravel().tolist()
    return dict(zip(PAIRS, scores, strict=True)), [model.similar(text, 5) for text in TEXTS]


@pytest.mark.parametrize("seed", range(8))
def test_a_decision_changes_only_its_pair_by_every_route_and_undoing_it_nothing(english, seed):
    draw, (first, neighbours) = random.Random(seed), everything(english)
    for one, other in (draw.sample(TEXTS, 2) for _ in range(4)):
        verdict = draw.choice(["accept", "reject"])
        model = decided(english, [f"{verdict} {one} => {other}"])
        scores, _ = everything(model)
        assert scores[one, other] > 0.98 if verdict == "accept" else scores[one, other] <= 0.1
        words = [set(english.resolver.resolve(text).key.split()) for text in (one, other)]
        for pair in (pair for pair in PAIRS if scores[pair] != first[pair]):
            own = [set(english.resolver.resolve(text).key.split()) for text in pair]
            assert any(a >= words[0] and b >= words[1] for a, b in (own, own[::-1])), (one, other, pair)
        undone = model.with_overlay(model.overlay.changed(removed=list(model.overlay)))
        assert everything(undone) == (first, neighbours) and undone.id == english.id


def test_it_holds_in_any_case_and_form_and_inside_phrases(english):
    model = decided(english, ["reject rug, carpet", "accept AC => air conditioner", "accept vorp, blick"])
    assert model.score("RUGS", "the Carpet") <= 0.1 and model.explain("rug", "carpet").basis == "decision"
    assert model.score("rug pad", "carpet pad") < model.threshold <= english.score("rug pad", "carpet pad")
    assert min(model.score("ac", "Air Conditioners"), model.score("red vorp", "red blick")) > 0.98
    assert model.group(["rug", "carpet", "vorp", "blick"]) == [["rug"], ["carpet"], ["vorp", "blick"]]


def test_an_acronym_is_neither_its_stem_nor_an_everyday_word(english):
    model = decided(english, ["accept AIDS, vorp", "accept IT, blick"])
    assert min(model.score("aids", "vorp"), model.score("IT", "blick")) > 0.98
    assert max(model.score("aid", "vorp"), model.score("it", "blick")) < 0.5


def test_neighbours_follow_the_direction(english):
    model = decided(english, [OneWay("telly", "zorb", True), "reject sofa => couch"])
    assert model.similar("telly", 1)[0][0] == "zorb" and "telly" not in dict(model.similar("zorb"))
    assert [name for name, _ in model.similar("sofa", 4)] == [
        name for name, _ in english.similar("sofa", 5)[1:]
    ]


def test_a_pin_or_a_block_changes_no_score(english):
    model = decided(english, ["pin sofa => car", "block rug => carpet", "block cheap"])
    assert everything(model) == everything(english)


def test_the_version_is_of_the_rules_and_not_their_order(english):
    made = rules("accept a1, b1", "reject a1 => b1")
    versions = [english.overlay.changed(own).version for own in (made, made[::-1], made[:1])]
    assert versions[0] == versions[1] != versions[2]


def test_they_travel_with_a_model(toy, tmp_path):
    model = decided(toy, [Decision('27" screen', "a,b", True), OneWay("=vorp", "-v->e # →", False)])
    model.to_disk(tmp_path)
    for copy in (load(tmp_path), Model.from_bytes(model.to_bytes()), pickle.loads(pickle.dumps(model))):
        assert list(copy.overlay) == list(model.overlay) and copy.id == toy.id
    with pytest.raises(RelsimError, match="no decisions file"):
        load(tmp_path, decisions=tmp_path / "misspelt.tsv")


@pytest.mark.parametrize("is_shared", [True, False])
def test_the_pipes_take_a_file_and_save_it(toy_folder, tmp_path, is_shared):
    (file := tmp_path / "team.tsv").write_text("accept vorp => big blick\n")
    config = {"model": str(toy_folder), "decisions": str(file)}
    nlp, undecided = spacy.blank("en"), spacy.blank("en")
    undecided.add_pipe("relsim", config={"model": str(toy_folder)})
    nlp.add_pipe("relsim", config=config)
    ruler = nlp.add_pipe("relsim_ruler", config={} if is_shared else {"decisions": str(file)})
    ruler.add_patterns([{"label": "V", "pattern": "vorp"}])
    nlp.to_disk(tmp_path / "pipeline")
    file.unlink()
    for own in (nlp, spacy.load(tmp_path / "pipeline")):
        doc = own("a big blick")
        assert doc[1:]._.relsim("vorp") > 0.98 and [span.text for span in doc.spans["relsim"]] == [
            "big blick"
        ]
    assert undecided("a big blick")[1:]._.relsim("vorp") < 0.7
    (other := tmp_path / "other.tsv").touch()
    overridden = spacy.load(tmp_path / "pipeline", config={"components.relsim.decisions": str(other)})
    assert not overridden.get_pipe("relsim").scorer.decisions
    undecided.to_disk(tmp_path / "pipeline")
    assert not spacy.load(tmp_path / "pipeline").get_pipe("relsim").scorer.decisions

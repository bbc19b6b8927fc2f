import json
import os
import subprocess
import sys

import pytest
import toy_recipe
from toy_language import FAMILIES, TAUGHT
from toy_recipe import AMBIGUOUS, FIRST, SECOND

from es_expander import Expander
from spacy_relsim import load
from spacy_relsim.building import pipeline
from spacy_relsim.building.recipe import read_recipe
from spacy_relsim.training import pipeline as training


def arguments(recipe, output, *more):
    return ["build", recipe, "--data", recipe.parent / "data", "--output", output, "--quiet", *more]


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    return toy_recipe.write(tmp_path_factory.mktemp("recipe"))


@pytest.fixture(scope="module")
def folder(recipe, relsim):
    result = relsim(*arguments(recipe, recipe.parent / "model", "--workers", 1))
    assert result.exit_code == 0, result.output
    return recipe.parent / "model"


@pytest.fixture(scope="module")
def dutch(folder):
    return load(folder)


def test_it_learns_from_the_text_what_no_dictionary_lists(dutch):
    unlisted = FAMILIES[45:50]
    assert all(
        dutch.score(one.word, one.synonym) >= 0.7 > dutch.score(one.word, one.antonym) for one in unlisted
    )
    assert "ook" in str(dutch.explain(unlisted[0].word, unlisted[0].synonym))


def test_a_glossary_is_taken_at_its_word_whatever_the_corpus_says(dutch):
    assert dutch.score(FIRST.word, "zwölfkant qx-7") >= 0.9 <= dutch.score("κλειδί", "Zwölfkant QX-7")
    assert dutch.score(FAMILIES[50].word, "zoekt") >= 0.9
    assert "κλειδί" in dict(dutch.similar(FIRST.word))


def test_a_sentence_chooses_the_sense(dutch):
    for meant, other in ((FIRST, SECOND), (SECOND, FIRST)):
        context = f"De {AMBIGUOUS} zoekt het {meant.topics[0]} in een {meant.topics[1]}."
        assert dutch.score(AMBIGUOUS, meant.word, context=context) >= 0.7
        assert dutch.score(AMBIGUOUS, other.word, context=context) < 0.7 <= dutch.score(AMBIGUOUS, other.word)


def test_labels_outrank_dictionaries_unless_they_are_held_out(dutch):
    assert (
        dutch.score(TAUGHT[0].word, TAUGHT[0].synonym) < 0.5 < dutch.score(TAUGHT[1].word, TAUGHT[1].synonym)
    )
    held, labelled = FAMILIES[51:53]
    assert dutch.score(held.word, held.sibling) < 0.7 < dutch.score(labelled.word, labelled.sibling)


def test_no_english_rule_is_applied(dutch):
    assert dutch.score(f"the {FIRST.word}", FIRST.word) < 1
    assert f"{FIRST.word}ing" not in dutch


def test_the_card_names_the_inputs_and_no_path(folder):
    card = (folder / "MODEL_CARD.md").read_text()
    assert "glossary.jsonl" in card and "Made of invented words." in card
    assert not any(str(folder.parent).encode() in data for data in files_of(folder).values())


@pytest.mark.slow
def test_another_process_gives_the_same_bytes(recipe, folder, tmp_path):
    command = [sys.executable, "cli.py", *arguments(recipe, tmp_path / "again", "--workers", "2")]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert files_of(tmp_path / "again") == files_of(folder)


def test_an_interrupted_build_resumes(recipe, folder, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    inputs = read_recipe(recipe, recipe.parent / "data")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "settle_pairs", interrupt)
        pipeline.build(inputs, tmp_path / "model", workers=1, work_dir=tmp_path)
    assert not (tmp_path / "model").exists()
    for module, stage in ((pipeline, "enrich"), (pipeline, "learn_slots"), (training, "partner_vectors")):
        monkeypatch.setattr(module, stage, interrupt)
    pipeline.build(inputs, tmp_path / "model", workers=1, work_dir=tmp_path)
    assert files_of(tmp_path / "model") == files_of(folder)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_an_english_glossary_keeps_acronyms_from_words_and_knows_plurals(toy_inputs, tmp_path):
    rows = [["purchase order", "PO"], ["information technology", "IT"], ["performance indicators", "KPIs"]]
    (tmp_path / "g.jsonl").write_text("\n".join(json.dumps({"terms": terms}) for terms in rows))
    (tmp_path / "more.txt").write_text("The clerk likes it in a box.\n" * 20)
    (recipe := tmp_path / "recipe.toml").write_text(
        f"lang = 'EN'\ncorpus = ['{toy_inputs[0]}', '.\\more.txt']\nlabels = '{toy_inputs[2]}'\n"
        "[dictionary]\nfile = 'g.jsonl'\nkind = 'Glossary'"
    )
    model = pipeline.build(read_recipe(recipe), tmp_path / "model", workers=1)
    for pair in [("POs", "purchase orders"), ("IT", rows[1][0]), ("KPI", "performance indicator")]:
        assert model.score(*pair) >= 0.9
    assert model.score("it", "information technology") < 0.7


def test_the_weights_of_a_context_are_fitted_to_substitutes(tmp_path):
    recipe = toy_recipe.write(tmp_path)
    recipe.write_text(f'substitutes = "swaps.jsonl"\n{toy_recipe.RECIPE}')
    rows = [
        {"text": f"De {AMBIGUOUS} {verb} het {topic}.", "start": 3, "gold": {family.synonym: 2}}
        for family in (FIRST, SECOND)
        for verb in toy_recipe.VERBS * 3
        for topic in family.topics
    ]
    (tmp_path / "data/swaps.jsonl").write_text("\n".join(map(json.dumps, rows)))
    model = pipeline.build(read_recipe(recipe, tmp_path / "data"), tmp_path / "model", workers=1)
    assert model.metadata.substitutes
    assert model.similar(AMBIGUOUS, 1, context=rows[-1]["text"])[0][0] == SECOND.synonym


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("recipe.toml", 'lang = "nl"', "", "lacks lang"),
        ("recipe.toml", '"nl"', '"klingon"', "cannot tokenise"),
        ("recipe.toml", '"nl"', "nl", "not valid TOML"),
        ("recipe.toml", "labels =", "lables =", "Did you mean 'labels'"),
        ("recipe.toml", '"corpus.txt"', '"corpora/*.txt"', "there is no"),
        ("recipe.toml", '"corpus.txt"', "3", "no list of names"),
        ("recipe.toml", 'kind = "wordnet"', 'kind = "net"', "Choose one of: glossary"),
        ("recipe.toml", 'kind = "wordnet"', 'skip = "("', "no regular expression"),
        ("recipe.toml", 'kind = "wordnet"', "weight = 0", "over 0"),
        ("recipe.toml", "fixed_cut = true", "window = 99", "Choose a value"),
        ("recipe.toml", "[[dictionary]]", "[[dictionaries]]", "Did you mean 'dictionary'"),
        ("recipe.toml", "holdout =", 'vectors = "nl_none"\nholdout =', "nl_none"),
        ("recipe.toml", "holdout =", 'encoder = "none"\nholdout =', "encoder"),
        ("recipe.toml", "holdout =", 'substitutes = "glossary.jsonl"\nholdout =', "line 1: write it like"),
        ("data/glossary.jsonl", '"terms"', '"words"', "line 1: it has no terms"),
        ("data/glossary.jsonl", '{"terms"', '{"counts": [1], "terms"', "whole numbers"),
        ("data/glossary.jsonl", '{"terms"', '{"synonyms": ["a"], "terms"', 'Put it in "terms"'),
        ("data/glossary.jsonl", '{"terms"', '{"antonym": ["a"], "terms"', 'Put it in "antonyms"'),
        ("data/glossary.jsonl", '{"terms"', '{"antonyms": ["zoekt"], "terms"', "both a term and"),
        ("data/glossary.jsonl", '{"terms"', '{"broader": ["ding"], "terms"', "'ding' as"),
        ("data/glossary.jsonl", "zoekt", "zoekt; vindt", "two terms"),
        ("recipe.toml", 'kind = "wordnet"', 'labels = "x"', "Move it above"),
        ("data/wordnet.jsonl", "}", "", "not valid JSON"),
        ("labels.tsv", "related", "alike", "not a relation"),
    ],
)
def test_bad_input_is_refused_before_the_corpus_is_read(name, old, new, cause, relsim, tmp_path, monkeypatch):
    recipe = toy_recipe.write(tmp_path)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    monkeypatch.setattr(pipeline, "read_corpus", None)
    result = relsim(*arguments(recipe, tmp_path / "model"))
    assert result.exit_code == 1 and cause in result.output
    assert not (tmp_path / "model").exists()


def test_a_built_model_s_terms_are_private_unless_its_recipe_says_otherwise(dutch):
    expander = Expander(dutch, fields=["title"])
    match = {"match": {"title": FIRST.word}}
    assert "κλειδί" in str(expander.expand(match))
    filtered = {"bool": {"must": match, "filter": {"term": {"tenant": "a"}}}}
    assert expander.expand(filtered) == filtered

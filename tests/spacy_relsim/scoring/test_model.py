import random
import subprocess
import sys
import tracemalloc
import unicodedata
import warnings

import numpy as np
import pytest

from spacy_relsim import UnknownTermWarning


def test_synonyms_score_high_and_opposites_low_with_their_patterns(english):
    assert english.score("cheap", "inexpensive") >= english.threshold
    explanation = english.explain("cheap", "expensive")
    assert (explanation.relation, explanation.score) == ("antonym", english.score("cheap", "expensive"))
    assert explanation.score < 0.35
    assert explanation.patterns and explanation.relational_score > 0


@pytest.mark.parametrize(
    ("word", "opposite"), [("hot", "cold"), ("good", "bad"), ("buy", "sell"), ("increase", "decrease")]
)
def test_opposites_are_never_neighbours(english, word, opposite):
    assert opposite not in dict(english.similar(word, 500))


def test_the_order_of_the_terms_swaps_the_relation_and_the_variables(english):
    up, down = english.explain("oak", "tree"), english.explain("tree", "oak")
    assert (up.relation, down.relation) == ("broader", "narrower")
    assert [pattern.translate(str.maketrans("XY", "YX")) for pattern, _ in up.patterns] == [
        p for p, _ in down.patterns
    ]


def test_an_unknown_term_scores_1_with_itself_and_else_0_with_a_warning(english):
    assert english.score("Qzxwv", "qzxwv") == 1
    with pytest.warns(UnknownTermWarning, match="qzxwv"):
        assert english.score("qzxwv", "cat") == 0
    with pytest.warns(UnknownTermWarning):
        assert english.similar("qzxwv") == []
    assert "qzxwv" not in english and "cat" in english
    assert english.explain("qzxwv", "cat").unknown == ("qzxwv",)
    assert english.explain("qzxwv", "cat").relation == "unknown" != english.explain("justice", "cat").relation


@pytest.mark.parametrize(
    "forms",
    [
        ("sofa", "Sofa", "SOFA", "sofas", " sofa\n"),
        ("café", unicodedata.normalize("NFD", "café"), "CAFÉ"),
        ("mouse", "mice"),
        ("run", "ran", "running"),
        ("heart attack", "Heart  Attacks", "heart-attack", "heart_attack"),
        ("US", "U.S."),
    ],
)
def test_forms_of_a_term_agree(english, forms):
    assert all(form in english for form in forms)
    assert len({(english.score(form, "couch"), tuple(english.similar(form))) for form in forms}) == 1


@pytest.mark.parametrize("text", ["the sofa", "a sofa", "sofa's", "(sofa).", "The sofas"])
def test_an_article_possessive_or_punctuation_does_not_hide_a_term(english, text):
    assert text in english and english.similar(text) == english.similar("sofa")
    assert (
        english.score(text, "couch")
        == english.score_many([(text, "couch")])[0]
        == english.score("sofa", "couch")
    )


@pytest.mark.parametrize("pair", [("US", "us"), ("AIDS", "aids"), ("glasses", "glass"), ("left", "leave")])
def test_forms_with_their_own_meaning_stay_apart(english, pair):
    assert english.score(*pair) < english.threshold


def test_a_phrase_is_looked_up_whole_and_a_fallback_is_named(english):
    assert (
        english.score("heart attack", "myocardial infarction")
        >= english.threshold
        > english.score("heart attack", "attack")
    )
    assert "purple sofa" not in english
    explanation = english.explain("purple sofa", "couch")
    assert explanation.basis == "words" and "purple sofa" in str(explanation)
    assert english.score("purple sofa", "tax") < explanation.score < english.threshold
    assert "couch" in dict(english.similar("purple sofa", 20))


@pytest.mark.filterwarnings("ignore::spacy_relsim.UnknownTermWarning")
def test_scores_are_symmetric_bounded_and_the_same_by_every_route(english):
    draw = random.Random(0)
    terms = (
        english.vocabulary.names[:400]
        + draw.sample(english.vocabulary.names, 200)
        + ["", " ", "!", "qzxwv", "red sofa", "😀"]
    )
    pairs = [(draw.choice(terms), draw.choice(terms)) for _ in range(5000)]
    scores = english.score_many(iter(pairs))
    assert (
        scores.tolist()
        == [english.score(b, a) for a, b in pairs]
        == [english.explain(*pair).score for pair in pairs]
    )
    assert scores.min() >= 0 and scores.max() <= 1
    assert {english.explain(*pair).basis for pair in pairs} >= {"patterns", "vectors", "words", "unknown"}
    assert english.score_many([]).shape == (0,)


@pytest.mark.parametrize("term", ["dog", "New York", "big", "left", "UN"])
def test_neighbours_are_ranked_true_to_score_and_free_of_echoes(english, term):
    neighbours = english.similar(term, 60)
    assert neighbours[:10] == english.similar(term)
    assert [score for _, score in neighbours] == sorted(
        (english.score(term, other) for other, _ in neighbours), reverse=True
    )
    groups = english.vocabulary.variant_groups[
        [english.vocabulary.find(text) for text in (term, *dict(neighbours))]
    ]
    assert len(np.unique(groups)) == 61


def test_wrong_arguments_say_what_is_expected(english):
    with pytest.raises(TypeError, match="pairs of terms"):
        english.score_many(["ab", "cd"])
    with pytest.raises(TypeError, match="must be a str"):
        english.score(None, "cat")


def test_scoring_imports_nothing_heavy():
    code = "import sys, spacy_relsim; spacy_relsim.load().explain('car', 'auto'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules
    assert not {"spacy", "numba", "sklearn", "scipy", "typer", "rich"} & set(modules)


def test_warnings_of_unknown_terms_take_no_more_and_more_memory(toy, monkeypatch):
    monkeypatch.setattr("spacy_relsim.scoring.resolver._CACHED_TERMS", 100)
    with warnings.catch_warnings(action="default"):
        warnings.showwarning = lambda *_: None
        tracemalloc.start()
        for number in range(10_000):
            toy.score(f"§{number}§", "¶")
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert held < 1e6

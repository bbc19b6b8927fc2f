import random
import string

import pytest

from spacy_relsim import RelsimError, UnknownTermWarning, load
from spacy_relsim.lang import get_language
from spacy_relsim.scoring.spelling import is_slip


@pytest.mark.parametrize(
    "term", ["kubernetes", "nightstands", "logout", "uninstall", "config", "covid", "C++", "atorvastatin"]
)
def test_jargon_that_the_corpus_lacks_is_known(english, term):
    assert term in english and english.similar(term)


@pytest.mark.parametrize(
    ("typo", "meant"),
    [
        ("recieve", "receive"),
        ("pasword", "password"),
        ("soffa", "sofa"),
        ("refnuded", "refund"),
        ("deliverd", "deliver"),
        ("hospitel", "hospital"),
    ],
)
def test_a_typo_scores_as_the_word_that_was_meant(english, typo, meant):
    assert typo not in english and english.similar(typo)[0][0] == meant
    assert english.threshold < english.score(typo, meant) < 1
    assert english.score(typo, "couch") == english.score(meant, "couch")
    assert f"a typo of {meant!r}" in str(english.explain(typo, "couch"))


@pytest.mark.parametrize(
    "identifier", ["getUserName", "get_user_name", "GetUserName", "get.user.name", "GET_USER_NAME"]
)
def test_an_identifier_is_read_by_its_words(english, identifier):
    assert english.score(identifier, "get user name") > 0.9
    assert english.score(identifier, "login") > english.score(identifier, "banana")


def test_accents_fold_where_no_other_word_collides(english):
    assert english.score("sófa", "couch") == english.score("sofa", "couch")
    assert english.score("rosé", "rose") < 1


def test_an_unknown_word_is_placed_by_its_spelling_but_is_no_synonym(english):
    word = "zorvastatin"
    assert word not in english and english.explain(word, "statin").basis == "subwords"
    assert english.score(word, "bicycle") + 0.1 < english.score(word, "statin") < english.threshold


@pytest.mark.filterwarnings("ignore::spacy_relsim.UnknownTermWarning")
def test_gibberish_scores_low_against_everything(english):
    draw = random.Random(0)
    gibberish = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(7, 14))) for _ in range(300)]
    best = english.score_matrix(gibberish, english.vocabulary.names[:5000]).max(axis=1)
    assert (best < 0.2).mean() > 0.95 and best.max() < 0.45


def test_an_obscure_sense_does_not_crowd_out_the_everyday_one(english):
    assert english.score("IBM", "inclusion body myositis") < english.threshold
    assert english.score("apple", "Apple Inc.") < english.threshold


def test_long_texts_and_words(english):
    assert english.score("red sofa " * 5000, "couch") > english.score("red sofa " * 5000, "tax")
    with pytest.warns(UnknownTermWarning):
        assert english.score("a" * 50_000, "couch") == 0
    with pytest.raises(RelsimError, match="at most 1,000,000"):
        english.score("a " * 600_000, "couch")


def test_the_index_of_typos_finds_what_a_scan_of_the_words_finds(toy):
    draw, keys = random.Random(0), toy.vocabulary.keys
    words = [key for key in keys if key.isalpha() and len(key) > 4]
    found = 0
    for word in draw.choices(words, k=100):
        at = draw.randrange(1, len(word))
        typed = word[:at] + draw.choice(["", "a", word[at] * 2]) + word[at + 1 :]
        plain = {
            key
            for key in words
            if key != typed and key[0] == typed[0] and is_slip(typed, key, get_language("en"))
        }
        assert plain <= {keys[term] for term in toy.parts.subwords.near_terms(typed)}
        found += bool(plain)
    assert found > 30


@pytest.mark.parametrize(
    "pair", [("blood type A-", "blood type A"), ("Rh-", "Rh"), ("HER2−", "HER2"), ("goods", "good")]
)
def test_a_telling_sign_or_plural_makes_another_term(english, pair):
    assert english.score(*pair) < english.threshold and english.score(pair[0], pair[0]) == 1


def test_a_plural_is_read_alike_after_it_was_met_in_a_phrase():
    model = load()
    model.score("purple goods", "sofa")
    assert model.score("goods", "good") < model.threshold


def test_a_hyphen_that_only_leaves_a_word_out_does_not(english):
    assert english.score("pre- and post-war", "pre and post war") == 1

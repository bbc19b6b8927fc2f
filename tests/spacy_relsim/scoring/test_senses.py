import pytest
from deciding import decided

from spacy_relsim import Decision, RelsimError


@pytest.mark.parametrize(
    ("term", "one", "other", "sentence", "other_sentence"),
    [
        (
            "bank",
            "shore",
            "lender",
            "We fished from the bank of the river.",
            "The bank raised the interest on my loan.",
        ),
        (
            "bright",
            "intelligent",
            "shiny",
            "She is a bright student who passes every exam.",
            "The bright sun lit up the sky.",
        ),
        pytest.param(
            "plant",
            "factory",
            "herb",
            "Workers at the car plant went on strike.",
            "Water the plant when its leaves wilt.",
            marks=pytest.mark.xfail(
                strict=True, reason="a known miss: the second sentence is read as the verb"
            ),
        ),
        (
            "bug",
            "glitch",
            "insect",
            "The software has a bug that crashes the computer.",
            "A bug crawled over the leaf.",
        ),
    ],
)
def test_the_sentence_chooses_the_sense(english, term, one, other, sentence, other_sentence):
    assert english.score(term, one, context=sentence) > english.score(term, other, context=sentence)
    assert english.score(term, one, context=other_sentence) < english.score(
        term, other, context=other_sentence
    )


def test_a_part_of_speech_alone_chooses_too(english):
    assert (
        english.score("bug", "pester", pos="VERB")
        >= english.threshold
        > english.score("bug", "pester", pos="noun")
    )
    assert english.explain("saw", "watch", pos="VERB").score > english.score("saw", "watch")
    with pytest.raises(RelsimError, match="Choose one of: NOUN"):
        english.score("bug", "pester", pos="thing")


@pytest.mark.parametrize("context", ["", "bank", "Bank.", "qzxwv bank vwxzq"])
def test_a_context_that_tells_nothing_changes_nothing(english, context):
    assert english.score("bank", "shore", context=context) == english.score("bank", "shore")
    assert english.similar("bank", context=context) == english.similar("bank")


def test_every_route_gives_one_score(english, relsim):
    context = "We fished from the bank of the river."
    for other, score in english.similar("bank", 20, context=context):
        assert (
            english.score("bank", other, context=context)
            == english.explain("bank", other, context=context).score
            == score
        )
    assert (
        relsim("score", "bank", "shore", "--context", context).stdout
        == f"{english.score('bank', 'shore', context=context):.3f}\n"
    )
    assert (
        "Without the context"
        in relsim("explain", "bank", "shore", "--context", context, "--pos", "NOUN").stdout
    )


def test_no_context_lifts_an_opposite_or_overrules_a_decision(english):
    context = "The hotel was cheap and clean."
    assert english.score("cheap", "expensive", context=context) == english.score("cheap", "expensive")
    reviewed = decided(english, [Decision("cheap", "inexpensive", False)])
    assert reviewed.score("cheap", "inexpensive", context=context) <= 0.1
    assert "inexpensive" not in dict(reviewed.similar("cheap", 50, context=context))


def test_a_model_without_senses_gives_the_terms_own_scores(toy):
    first, second = toy.vocabulary.names[40:42]
    assert toy.score(first, second, context=f"the {first} is here", pos="NOUN") == toy.score(first, second)

import os

import pytest
import spacy


@pytest.fixture(scope="module")
def blank():
    nlp = spacy.blank("en")
    nlp.add_pipe("relsim")
    return nlp


@pytest.fixture(scope="module")
def tagged():
    if not spacy.util.is_package("en_core_web_sm") and not os.environ.get("CI"):
        pytest.skip("en_core_web_sm is not installed")
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("relsim")
    return nlp


@pytest.mark.parametrize("pipeline", ["tagged", "blank"])
@pytest.mark.parametrize(
    ("sentence", "fitting"),
    [
        ("I saw the movie", {"watch", "view", "look", "observe", "witness", "notice"}),
        ("They fixed the leak", {"repair", "mend", "restore", "resolve"}),
        ("She left the room", {"exit", "depart", "go", "quit", "abandon", "go away"}),
    ],
)
def test_the_first_neighbour_is_of_the_verb(request, pipeline, sentence, fitting):
    assert request.getfixturevalue(pipeline)(sentence)[1]._.relsim_similar(1)[0][0] in fitting


def test_each_token_brings_its_own_sentence(blank):
    doc = blank(
        "We fished from the bank of the river. The bank raised the interest on my loan. My bank lends money."
    )
    river, loan, money = (token for token in doc if token.text == "bank")
    assert river._.relsim(loan) == loan._.relsim(river) < 0.7 < loan._.relsim(money)
    assert river._.relsim(river) == 1


@pytest.mark.parametrize("pipeline", ["tagged", "blank"])
def test_substitutes_take_the_token_s_form_and_case(request, pipeline):
    doc = request.getfixturevalue(pipeline)("Doctors bought the sofas yesterday.")
    assert [doc[at]._.relsim_similar(1, inflect=True)[0][0] for at in (0, 1, 3)] == [
        "Physicians",
        "purchased",
        "couches",
    ]


def test_with_context_off_tokens_score_as_their_terms_do(blank, english):
    plain = spacy.blank("en")
    plain.add_pipe("relsim", config={"context": False})
    text = "We fished from the bank of the river."
    without, within = plain(text)[4], blank(text)[4]
    assert without._.relsim("shore") == english.score("bank", "shore") < within._.relsim("shore")
    assert within._.relsim("shore") == english.score("bank", "shore", context=text)
    assert without._.relsim_similar() == blank("bank")[0]._.relsim_similar() == english.similar("bank")

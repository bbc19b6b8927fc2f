import pytest
from deciding import decided

from spacy_relsim import Decision


def offered(model, term, n=40):
    return {other.casefold() for other, _ in model.similar(term, n)}


@pytest.mark.parametrize(
    ("term", "barred"),
    [
        ("black", {"negro", "negroid", "nigger"}),
        ("breast", {"tit", "tits", "titty", "boob", "knocker"}),
        ("screws", {"fuck", "fucking", "getting laid", "hump"}),
        ("buttocks", {"ass", "arse"}),
        ("nonsense", {"bullshit", "crap"}),
        ("black old man", {"negro"}),
    ],
)
def test_offensive_terms_are_not_offered_and_others_take_their_place(english, term, barred):
    assert not offered(english, term) & barred
    assert len(english.similar(term, 12)) == 12


@pytest.mark.parametrize(
    ("term", "neutral"),
    [
        ("testis", "testicle"),
        ("homosexual", "gay"),
        ("fastener", "screw"),
        ("phallus", "penis"),
    ],
)
def test_neutral_words_and_words_with_one_vulgar_sense_are_offered(english, term, neutral):
    assert neutral in offered(english, term, 100)


def test_a_word_is_barred_only_beside_its_vulgar_sense(english):
    assert english.is_offensive("knockers", beside="breasts")
    assert not english.is_offensive("knockers", beside="door")
    assert not any(
        map(english.is_offensive, ["python", "cockroach", "Welsh", "San Diego", "autistic", "vagina"])
    )


def test_any_pair_is_scored_and_an_accepted_one_is_offered(english):
    assert english.score("nonsense", "bullshit") > 0.45
    accepted = decided(english, [Decision("nonsense", "bullshit", True)])
    assert "bullshit" in offered(accepted, "nonsense", 3) and "bullshit" not in offered(accepted, "rubbish")

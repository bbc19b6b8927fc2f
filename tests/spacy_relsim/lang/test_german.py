import re

import pytest

from spacy_relsim.lang import get_language
from spacy_relsim.lang.de.inflect import adjective_forms, noun_forms, verb_forms

GERMAN = get_language("de")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        *(
            (text, "Lehrer")
            for text in ("Lehrer/in", "Lehrer:innen", "Lehrer*in", "LehrerInnen", "Lehrer(in)")
        ),
        ("Mitarbeiter/-innen gesucht", "Mitarbeiter gesucht"),
        ("Zahnärzt:in", "Zahnarzt"),
        ("Kund_innen", "Kunde"),
        *((text, text) for text in ("LinkedIn", "Check-in", "außen/innen", "Lehrerin")),
    ],
)
def test_a_word_for_any_gender_is_the_plain_one(text, plain):
    assert GERMAN.without_gender(text) == plain


@pytest.mark.parametrize(
    ("forms", "some"),
    [
        (verb_forms("einkaufen"), "einzukaufen einkauft einkaufte eingekauft"),
        (verb_forms("verstehen"), "versteht verstand verstanden"),
        (verb_forms("arbeiten"), "arbeitet arbeitete gearbeitet"),
        (adjective_forms("teuer"), "teure teurer teuren"),
        (adjective_forms("alt"), "alten älter ältesten"),
        (noun_forms("Gartenstuhl"), "Gartenstühle"),
    ],
)
def test_forms(forms, some):
    assert set(some.split()) <= set(forms)


@pytest.mark.parametrize(
    ("key", "indexed"),
    [("jacke", "jacke jacken jack"), ("haus", "haus häuser hauser haeuser"), ("strasse", "straße strass")],
)
def test_a_pattern_finds_forms_and_stems(key, indexed):
    assert all(re.fullmatch(GERMAN.pattern_of(key), word) for word in indexed.split())
    assert not re.fullmatch(GERMAN.pattern_of(key), f"{key}tür")

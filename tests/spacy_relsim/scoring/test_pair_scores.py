import pytest


@pytest.mark.parametrize(
    "pair",
    [
        ("red sofa, cheap", "red couch, cheap"),
        ("10 sofas", "10 couches"),
        ("colour printer", "color printer"),
        ("heart attack risk", "myocardial infarction risk"),
        ("login", "log in"),
        ("app", "apps"),
        ("café", "cafe"),
        ("IBM", "International Business Machines"),
        ("Microsoft", "Microsoft Corporation"),
        ("Kubernetes", "k8s"),
        ("Zoloft", "sertraline"),
    ],
)
def test_synonyms(english, pair):
    assert english.score(*pair) == english.score(*pair[::-1]) >= english.threshold


@pytest.mark.parametrize(
    "pair",
    [
        ("plan A", "plan B"),
        ("dog bites man", "man bites dog"),
        ("10 sofas", "12 couches"),
        ("-10 degrees", "10 degrees"),
        (".5 mg", "5 mg"),
        ("5' pipe", '5" pipe'),
        ("5 mW", "5 MW"),
        ("HTTP server", "HTTPS server"),
        ("1.5 inch pipe", "15 inch pipe"),
        ("cheap sofa", "not cheap sofa"),
        ("cheap sofa", "expensive couch"),
        ("red sofa", "red sofa cover"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("hypoglycemia", "hyperglycemia"),
        ("Charles I", "Charles II"),
    ],
)
def test_pairs_that_are_clearly_apart(english, pair):
    assert 0 < english.score(*pair) < 0.6


@pytest.mark.parametrize(
    "pair",
    [
        ("Mexican", "New Mexican"),
        ("Paris", "University of Paris"),
        ("transgender", "homosexual"),
        ("banking", "bank"),
        ("quinine", "quinidine"),
        ("advice", "advise"),
        ("dog", "frankfurter"),
    ],
)
def test_look_alikes_and_pairs_with_only_a_rare_sense_in_common(english, pair):
    assert english.score(*pair) < english.threshold


def test_an_explanation_names_the_shared_sense(english):
    explanation = english.explain("bug", "pester")
    assert explanation.sense.pos == "verb" and "badger" in explanation.sense.synonyms
    assert explanation.sense.broader in str(explanation) and "Eq. 3" not in str(explanation)
    assert english.explain("sofa", "tax").sense is None

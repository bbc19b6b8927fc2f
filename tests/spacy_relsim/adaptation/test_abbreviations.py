import pytest

from spacy_relsim import train
from spacy_relsim.adaptation.abbreviations import find_definitions
from spacy_relsim.corpus.tokens import tokenize_corpus
from spacy_relsim.work import working


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("All it needs is for Python (python3.dll) to be on the path.", {}),
        ("Edit the user settings (user_set) or the main config (main.cfg) first.", {}),
        ("We made 2-ethyl-5-butylfuranium (EBF+) in water.", {"EBF+": "2-ethyl-5-butylfuranium"}),
        ("We made zorbic acid 2 (ZA2+) in water.", {"ZA2+": "zorbic acid 2"}),
        ('We measured zorbic kinase ("ZK") daily.', {"ZK": "zorbic kinase"}),
        ("We measured “zorbic kinase” (“ZK”) daily.", {"ZK": "zorbic kinase"}),
        ("It is in the Food, Drug, and Cosmetic Act (FDCA).", {"FDCA": "Food, Drug, and Cosmetic Act"}),
        ("She saw an ENT (ear, nose and throat) doctor.", {"ENT": "ear, nose and throat"}),
        ("In rats, zorbic kinase (ZK, 5 mg) fell.", {"ZK": "zorbic kinase"}),
        (
            "Both zorbic kinase (ZK) and zorbic lipase (ZL), and vorpal toxin (VT) fell.",
            {"ZK": "zorbic kinase", "ZL": "zorbic lipase", "VT": "vorpal toxin"},
        ),
        (
            "The zorbic kinase (ZK) receptor (ZKR) is small.",
            {"ZK": "zorbic kinase", "ZKR": "zorbic kinase receptor"},
        ),
        ("It is seen in liver injury (Li, 2003) and in heart attacks (Ha et al., 1999).", {}),
        ("The SAJ (Smith and Jones, 2003) was used.", {}),
    ],
)
def test_definitions(english, text, defined):
    with working(1, None) as work:
        found = find_definitions(tokenize_corpus([text], "en", work)[0], english.vocabulary)
    assert {one.short: one.long for one in found} == defined


def test_an_abbreviation_inherits_only_the_sense_that_defined_it(english):
    texts = ["The garbage collector (GC) frees memory.", "The 2-ethyl-5-butylfuranium (EBF+) ion formed."]
    model = train(texts, base=english, workers=1)
    assert [name for name, score in model.similar("GC") if score >= model.threshold] == ["garbage collector"]
    assert model.score("EBF+", "2-ethyl-5-butylfuranium") >= model.threshold

    town = train(["The garbage collector (GCR) empties bins of trash into a truck."], base=english, workers=1)
    assert town.score("GCR", "refuse collector") >= town.threshold

"""The German model, through each way in which users meet it."""

import json

import pytest
import spacy

from spacy_relsim import RelsimError, load, train
from spacy_relsim.util import packaged


@pytest.mark.parametrize(
    "pair",
    [
        ("Häuser", "Haus"),
        ("kaufte", "kaufen"),
        ("Schrauben", "Schraube"),
        ("Straße", "Strasse"),
        ("Haeuser", "Häuser"),
        ("die Jacke", "jacke"),
        ("Lehrer:innen", "Lehrer"),
        ("Ärzt*in", "Arzt"),
        ("Entwickler (m/w/d)", "Entwickler"),
        ("PKW", "Pkw"),
        ("Arbeits-Jacke", "Arbeitsjacke"),
    ],
)
def test_forms_of_a_word_are_one_term(german, pair):
    assert german.score(*pair) == 1


@pytest.mark.parametrize(
    "pair",
    [
        ("Sofa", "Couch"),
        ("Handy", "Mobiltelefon"),
        ("Jacke für die Arbeit", "Arbeitsjacke"),
        ("Sofakissenbezug", "Couchkissenbezug"),
        ("nicht giftig", "ungiftig"),
    ],
)
def test_the_same(german, pair):
    assert german.score(*pair) >= german.threshold


@pytest.mark.parametrize(
    "pair",
    [
        ("Küche", "Kuchen"),
        ("Maße", "Masse"),
        ("Gartenstuhl", "Stuhlgarten"),
        ("Arbeitsjacke", "Jacke"),
        ("Sommerpulli", "Winterpulli"),
        ("Rand der Stadt", "Randstadt"),
        ("Brief von Anna", "Brief für Anna"),
        ("Montag", "Dienstag"),
    ],
)
def test_not_the_same(german, pair):
    assert german.score(*pair) < german.threshold


@pytest.mark.parametrize(
    "pair",
    [
        ("groß", "klein"),
        ("giftig", "nicht giftig"),
        ("Zucker", "kein Zucker"),
        ("mit Zucker", "ohne Zucker"),
        ("waschbar", "unwaschbar"),
    ],
)
def test_opposites(german, pair):
    explanation = german.explain(*pair)
    assert explanation.relation == "antonym" and explanation.score < 0.25


def test_an_explanation_has_german_patterns(german):
    assert "Y wie X" in dict(german.explain("Hund", "Tier").patterns)


def test_a_compound_is_nearer_to_its_head_than_to_its_modifier(german):
    assert german.score("Gartenjacke", "Jacke") > german.score("Gartenjacke", "Garten")


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("Kuechentische", "küche tisch"),
        ("Hühnerei", "huhn ei"),
        ("Lederhandschuh", "leder handschuh"),
        *((word, word.lower()) for word in ("Polizei", "Rinde", "Bäckerei", "Mannschaft", "Nachtisch")),
    ],
)
def test_a_compound_splits_where_it_is_a_kind_of_its_head(german, word, parts):
    splitter = german.resolver.splitter
    assert splitter.parts_of(splitter.key_of_any_form(word)) == parts.split()


def test_parts_are_always_shorter_than_their_word(german):
    keys, splitter = german.vocabulary.keys[:20_000:10], german.resolver.splitter
    splits = {key: split for key in keys for split in splitter.candidates(key)}
    assert splits and all(max(map(len, split[:2])) < len(key) for key, split in splits.items())


def test_every_route_gives_a_pair_one_score(german):
    terms = [
        "Gartenjacke",
        "Jacke für den Garten",
        "Sofakissenbezug",
        "Couchkissenbezug",
        "unwaschbar",
        "waschbar",
    ]
    expected = [german.score(one, other) for one in terms for other in terms]
    assert german.score_matrix(terms, terms).ravel().tolist() == pytest.approx(expected, abs=1e-6)


def test_nothing_offensive_is_offered(german):
    assert german.is_offensive("Zigeunerlager") and not german.is_offensive("Tischlampe")
    for word in ("Roma", "Schwarzer", "homosexuell", "Gesäß", "Prostituierte"):
        assert not [term for term, _ in german.similar(word, 30) if german.is_offensive(term, word)]


def test_a_list_is_grouped(german):
    groups = german.group(["Sofa", "Tisch", "Couch", "Lehrer/in", "Lehrer"])
    assert groups == [["Sofa", "Couch"], ["Tisch"], ["Lehrer/in", "Lehrer"]]


def test_the_pipes_take_the_model_of_their_language():
    nlp = spacy.blank("de")
    ruler = nlp.add_pipe("relsim_ruler")
    ruler.add_patterns(
        [{"label": "MÖBEL", "pattern": "rotes Sofa"}, {"label": "KLEIDUNG", "pattern": "Gartenjacke"}]
    )
    doc = nlp("Die Gartenjacken liegen auf der roten Couch.")
    assert [span.text for span in doc.spans["relsim"]] == ["Gartenjacken", "roten Couch"]
    nlp.add_pipe("relsim")
    assert nlp("Sofa")[0]._.relsim("Couch") >= 0.7


def test_a_sentence_chooses_the_sense(german):
    park, money = "Wir saßen im Park auf einer Bank aus Holz", "Die Bank vergibt Kredite und zahlt Zinsen"
    assert german.score("Bank", "Sitzbank", context=park) > german.score("Bank", "Sitzbank", context=money)
    assert german.score("Bank", "Geldinstitut", context=park) < german.score(
        "Bank", "Geldinstitut", context=money
    )


def test_a_substitute_takes_the_form_of_its_token():
    nlp = spacy.blank("de")
    nlp.add_pipe("relsim")
    assert {"Wagen", "Kraftfahrzeuge"} <= dict(
        nlp("Dort parken viele Autos")[3]._.relsim_similar(10, inflect=True)
    ).keys()


def test_it_learns_a_vocabulary(relsim, tmp_path):
    texts = [
        f"Die Lagerumschlagkennzahl (LUK) stieg im Monat {n}. Die LUK ist eine Zahl für das Lager."
        for n in range(9)
    ]
    (tmp_path / "texte.txt").write_text("\n".join(texts), "utf-8")
    result = relsim(
        "train", tmp_path / "texte.txt", "--base", "de", "--output", tmp_path / "model", "--workers", 1
    )
    assert result.exit_code == 0, result.output
    model = load(tmp_path / "model")
    assert model.score("LUK", "Lagerumschlagkennzahlen") >= 0.7 and model.score("Sofa", "Couch") >= 0.7


def test_a_decision_holds_in_any_form(relsim, tmp_path):
    (decisions := tmp_path / "decisions.tsv").write_text(
        "reject\tSofa, Couch\naccept\tStraße, Weg\n", "utf-8"
    )
    model = load("de", decisions=decisions)
    assert model.score("Sofas", "couch") <= 0.1 and model.score("Strassen", "Weg") >= 0.7
    result = relsim("similar", "Sofa", "--model", "de", "--decisions", decisions, "--json")
    assert "Couch" not in json.dumps(json.loads(result.stdout))


def test_a_missing_model_names_its_command(monkeypatch):
    monkeypatch.setattr(packaged, "ENTRY_POINTS", "none")
    nlp = spacy.blank("de")
    nlp.add_pipe("relsim")
    for use in (lambda: load("de"), lambda: nlp("Hallo"), lambda: train(["Text"], base="de")):
        with pytest.raises(RelsimError, match=r"pip install \./models/de"):
            use()


def test_a_point_marks_thousands_and_a_comma_does_not(german):
    assert german.score("1.000 Watt", "1000 Watt") >= german.threshold > german.score("1,000 l", "1000 l")

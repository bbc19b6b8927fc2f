import json
import random
from itertools import combinations

import pytest

from spacy_relsim import RelsimError
from spacy_relsim.scoring import bulk

ODD = [
    "",
    "!",
    "qzxwv",
    "red sofa",
    "red couch",
    "sofas",
    "soffa",
    "k8s",
    "Kubernetes",
    "log in",
    "login",
    "10",
]
ODD += ["hyperglycemia", "hypoglycemia", "plan A", "plan B", "zorvastatin", "getUserName", "get user name"]
ODD += ["goods", "good", "A-", "A", "invoice 1000", "invoice 1001", "bill 1000"]


@pytest.mark.filterwarnings("ignore::spacy_relsim.UnknownTermWarning")
@pytest.mark.parametrize("name", ["english", "adapted", "toy"])
def test_every_cell_of_a_matrix_is_the_pair_s_score(name, request, monkeypatch):
    monkeypatch.setattr("spacy_relsim.scoring.bulk._CELLS_AT_ONCE", 2000)
    model, draw = request.getfixturevalue(name), random.Random(0)
    terms = draw.sample(model.vocabulary.names[:5000], 15) + model.vocabulary.names[-10:] + ODD
    terms += [other for term in terms for other, _ in model.similar(term, 2)]
    terms += [f"{term} problem" for term in terms[::2]]
    rows = draw.sample(terms, len(terms)) + terms[:3]
    assert model.score_matrix(rows, terms).tolist() == [[model.score(a, b) for b in terms] for a in rows]
    assert model.score_matrix([], terms).shape == (0, len(terms))


def test_the_nearest_of_the_caller_s_terms(english):
    among = ["banana", "Physicians", "nurse", "nurse"]
    assert english.similar("doctor", n=2, among=among) == [
        (term, english.score("doctor", term)) for term in among[1:3]
    ]
    assert "expensive" not in dict(english.similar("cheap", among=["expensive", "inexpensive"]))
    with pytest.raises(TypeError, match="list of terms"):
        english.similar("doctor", among="nurse")


def test_groups_never_chain(english):
    terms = [
        "JavaScript",
        "sofa",
        "JS",
        "Couches",
        "Java",
        "sofa",
        "difficult",
        "hard",
        "firm",
        "soft",
        "easy",
    ]
    groups = english.group(terms)
    assert groups[:3] == [["JavaScript", "JS"], ["sofa", "Couches"], ["Java"]]
    assert sorted(term for group in groups for term in group) == sorted(set(terms))
    words = [other for term in ("bright", "right", "light") for other, _ in english.similar(term, 12)]
    groups = english.group(["bright", "right", "light", "car", "auto", "automobile", *words])
    assert max(map(len, groups)) > 2
    assert all(
        english.score(*pair) >= english.threshold for group in groups for pair in combinations(group, 2)
    )
    with pytest.raises(RelsimError, match="at most 100,000"):
        english.group(map(str, range(100_001)))


def test_the_command_groups_a_list_or_a_column(relsim, tmp_path):
    (tmp_path / "tags.txt").write_text("\ufeffsofa\r\n\r\ntax\r\n couch \r\n")
    (tmp_path / "tags.csv").write_text("Our tags\n\nid;Tag\n1;sofa\n2;tax\n3;couch\n4;sofa\n")
    assert relsim("group", tmp_path / "tags.txt").stdout == "sofa\tcouch\ntax\n"
    result = relsim("group", tmp_path / "tags.csv", "--field", "tag", "--json")
    assert json.loads(result.stdout) == [["sofa", "couch"], ["tax"]]
    (tmp_path / "empty.txt").write_text("\n")
    assert "has no terms" in relsim("group", tmp_path / "empty.txt").stderr


def test_terms_with_other_numbers_are_kept_apart_without_scoring_each_pair(english, monkeypatch):
    invoices, scored, score = [f"invoice {number}" for number in range(1000, 1200)], [], english.decided.score
    monkeypatch.setattr(english.decided, "score", lambda *pair: scored.append(pair) or score(*pair))
    assert english.group(invoices) == [[invoice] for invoice in invoices]
    assert 0 < len(scored) < 5 * len(invoices)


def test_a_matrix_that_finds_no_memory_says_so(english, monkeypatch):
    def fail(*arguments):
        raise MemoryError

    monkeypatch.setattr(bulk, "score_matrix", fail)
    with pytest.raises(RelsimError, match="Score the rows in parts"):
        english.score_matrix(["a"], ["b"])

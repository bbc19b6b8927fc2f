import csv
import json
import shutil

import clinic
import openpyxl
import pytest
import spacy
from deciding import decided
from toy_language import UNTAUGHT

from es_expander import Expander
from spacy_relsim import Decision, RelsimError, load, train
from spacy_relsim.review.table import read_decisions, review_rows, write_review_table


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_decisions_win_everywhere_and_survive_retraining(relsim, adapted_folder, tmp_path):
    folder, table = shutil.copytree(adapted_folder, tmp_path / "model"), tmp_path / "review.csv"
    assert relsim("synonyms", "--model", folder, "--table", table).exit_code == 0
    rows = rows_of(table)
    (row,) = (row for row in rows if {row["word1"], row["word2"]} == {"flexamine", "dorvitol"})
    assert row["basis"] == "patterns" and "also" in row["patterns"] and int(row["count1"]) > 10
    assert "sofa" not in table.read_text()
    row["decision"] = "Reject"
    rows += [
        {"decision": "reject", "word1": "sofa", "word2": "couch"},
        {"decision": "reject", "word1": "bathtub", "word2": "bath tub"},
        {"decision": "accept", "word1": "brantocin", "word2": "BX-12"},
    ]
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(row), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    assert "1 accepted, 3 rejected" in relsim("review", table, "--model", folder).stdout
    (tmp_path / "corpus.txt").write_text("\n".join(clinic.documents()))
    assert (
        relsim("train", tmp_path / "corpus.txt", "--base", "en", "-o", folder, "--workers", 1).exit_code == 0
    )

    nlp = spacy.blank("en")
    model = nlp.add_pipe("relsim", config={"model": str(folder)}).scorer
    flexamine, brantocin = nlp("flexamine brantocin")
    assert flexamine._.relsim("dorvitol") <= 0.1 and "dorvitol" not in dict(flexamine._.relsim_similar())
    assert (
        brantocin._.relsim_similar(1)[0][0] == "BX-12" and model.explain("sofa", "couch").basis == "decision"
    )
    added = {
        a.term
        for a in Expander(model, fields="*").explain({"match": {"a": "flexamine sofa bx-12 bathtub"}}).added
    }
    assert "brantocin" in added and not {"dorvitol", "couch", "bath tub"} & added
    rules = json.loads(relsim("synonyms", "--model", folder, "--json").stdout)["rules"]
    assert "brantocin => brantocin, bx-12" in rules and "sofa => sofa, couch" not in rules


def test_decisions_survive_training_from_scratch_and_adapting(relsim, toy, toy_inputs, tmp_path):
    word, synonym, antonym = UNTAUGHT[0][:3]
    decided(toy, [Decision(word, synonym, False)]).to_disk(folder := tmp_path / "model")
    (table := tmp_path / "review.csv").write_text(f"decision,word1,word2\nyes,{antonym.upper()},{word}")
    assert relsim("train", *toy_inputs, "--output", folder, "--decisions", table).exit_code == 0
    adapted = train(["A vorp."], base=folder, decisions=[Decision("vorp", word, True)], workers=1)
    for model, count in ((load(folder), 2), (adapted, 3)):
        assert model.score(word, antonym) > model.threshold > model.score(word, synonym)
        assert len(model.decisions) == count


def test_formulas_and_dates_stay_text_and_come_back_whole(toy, tmp_path):
    terms = ["=cmd|' /C calc'!A0", "@risk", "-ve", "+ve", "SEPT2", "Oct-4", "TRUE", "1E5", "'tis", 'a;=b,"c"']
    model = decided(toy, [Decision(term, "zorb", True) for term in terms])
    write_review_table(tmp_path / "table.csv", review_rows(model))
    written = [row["word1"] for row in rows_of(tmp_path / "table.csv") if row["decision"]]
    assert sorted(written) == sorted([*(f"'{term}" for term in terms[:-1]), terms[-1]])
    assert sorted(read_decisions(tmp_path / "table.csv")) == model.decisions


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (
        ["Our review"],
        [],
        ["Word1", "Word2", "Decision"],
        ["a b", "c", True],
        ["d", "e", 0],
        ["f", "g"],
    ):
        workbook.active.append(row)
    workbook.create_sheet()
    workbook.save(tmp_path / "table.xlsx")
    assert read_decisions(tmp_path / "table.xlsx") == [("a b", "c", True), ("d", "e", False)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,sofa,couch", "line 2: the decision 'x' is unclear"),
        ("yes,sofa,couch\nno,Couches,sofa", "lines 2 and 3"),
        (",sofa,couch", "no decisions"),
        ("yes,sofa,Sofas", "forms of one"),
        ("yes,45537,septin", "no letter"),
        ("yes,#NAME?,car", "date, number or error"),
        ("yes,1.23E+11,widget", "date, number or error"),
        ("no,02-Sep,septin", "date, number or error"),
    ],
)
def test_faulty_tables(english, tmp_path, rows, message):
    (tmp_path / "table.csv").write_text(f"decision,word1,word2\n{rows}")
    with pytest.raises(RelsimError, match=message):
        read_decisions(tmp_path / "table.csv", english.overlay.key)


def test_the_packaged_model_and_a_marked_table_are_never_overwritten(relsim, tmp_path):
    (table := tmp_path / "table.csv").write_text("decision,word1,word2\nno,sofa,couch")
    assert "--decisions" in relsim("review", table).stderr
    assert "--overwrite" in relsim("synonyms", "--table", table).stderr

import json

import pytest
import typer
from toy_language import UNTAUGHT

from cli import app
from es_expander import Expander
from spacy_relsim import RelsimError, load
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import read_labelled_pairs
from spacy_relsim.readers.solr import read_rules
from spacy_relsim.review.decisions_file import read_decision_lines
from spacy_relsim.review.table import read_decisions, review_rows, write_review_table

WORD, SYNONYM, OPPOSITE = UNTAUGHT[0][:3]


def written(tmp_path, text):
    (tmp_path / "synonyms.txt").write_bytes(text.encode())
    return tmp_path / "synonyms.txt"


@pytest.mark.parametrize(
    ("line", "pairs"),
    [
        ("sofa,couch , love  seat,", [("sofa", "couch"), ("sofa", "love seat"), ("couch", "love seat")]),
        ("o\0star,ostar", [("o star", "ostar")]),
        ("tv, telly => tv, television", [("tv", "television"), ("telly", "tv"), ("telly", "television")]),
        (r"\#1, 1\,000, a\=>b\\", [("#1", "1,000"), ("#1", "a=>b\\"), ("1,000", "a=>b\\")]),
    ],
)
def test_rules_give_pairs(tmp_path, line, pairs):
    (rule,) = read_rules(written(tmp_path, f"\ufeff# a, comment\r\n\r\n{line}\r\n"))
    assert (rule.number, rule.pairs()) == (3, pairs)


def test_review_applies_the_rules_and_lists_what_it_cannot_use(relsim, toy_folder, tmp_path):
    rules = "vorp, big blick\nsnarn => zorb\nplim => plom\nplom => plim\na => b => c"
    rules += f"\nalone\nVorp, vorp\n{WORD}, {OPPOSITE}"
    result = relsim("review", written(tmp_path, rules), "-m", toy_folder, "-o", tmp_path / "m", "--json")
    report, model = json.loads(result.stdout), load(tmp_path / "m")
    assert [row["line"] for row in report["unused"]] == [5, 6, 7] and "Line 5 is not used" in result.stderr
    assert report["opposites"] == [{"line": 8, "terms": [WORD, OPPOSITE]}]

    def added(text):
        return [
            addition.term for addition in Expander(model, fields="*").explain({"match": {"a": text}}).added
        ]

    assert [added(text) for text in ("vorp", "big blick", "plim", "plom")] == [
        ["big blick"],
        ["vorp"],
        ["plom"],
        ["plim"],
    ]
    assert added("snarn") == ["zorb"] and added("zorb") == []
    assert model.similar("snarn")[0][0] == "zorb" and "snarn" not in dict(model.similar("zorb"))
    write_review_table(tmp_path / "table.csv", review_rows(model))
    assert [one[:2] for one in read_decisions(tmp_path / "table.csv") if one.is_one_way] == [
        ("snarn", "zorb")
    ]


def test_a_table_in_a_txt_file_is_still_a_table(relsim, toy_folder, tmp_path):
    table = written(tmp_path, f"{WORD},{SYNONYM},reject")
    assert "0 accepted, 1 rejected" in relsim("review", table, "-m", toy_folder, "-o", tmp_path / "m").stdout
    assert read_labelled_pairs(written(tmp_path, "hot,cold,antonym"))[0].relation == Relation.ANTONYM


def test_a_lexicon_takes_rules(tmp_path):
    pairs = read_labelled_pairs(written(tmp_path, "sofa, couch, settee\noak => tree"))
    assert [pair.relation for pair in pairs] == [Relation.SYNONYM] * 3 + [Relation.NEAR_SYNONYM]
    with pytest.raises(RelsimError, match=r"no usable rule\. Line 1: a side of => is empty"):
        read_labelled_pairs(written(tmp_path, "oak =>"))


def test_rules_overlay_the_packaged_model_with_no_copy_of_it(relsim, tmp_path):
    file = ["--decisions", tmp_path / "team.tsv"]
    assert "2 accepted" in relsim("review", written(tmp_path, "sofa, vorp, blick\ntv => zorb"), *file).stdout
    lines = [line.split("\t")[:3] for line in file[1].read_text().splitlines()[1:]]
    assert lines == [
        ["accept", rule, "import of synonyms.txt"] for rule in ("sofa, vorp, blick", "tv => zorb")
    ]
    assert "Nothing is new" in relsim("review", tmp_path / "synonyms.txt", *file).stdout
    assert relsim("score", "vorp", "sofa", *file).stdout == "0.988\n"
    assert "sofa -> vorp" in relsim("expand", "sofa", *file, "--approved-only").stdout
    assert "sofa => sofa, vorp, blick" in relsim("synonyms", *file, "--limit", 5).stdout


def test_an_import_keeps_and_lists_a_rejection(relsim, toy_folder, tmp_path):
    (file := tmp_path / "team.tsv").write_text("reject\tfridge => refrigerator\tpage\n")
    command = [
        "review",
        written(tmp_path, "fridge, refrigerator, icebox"),
        "-m",
        toy_folder,
        "--decisions",
        file,
    ]
    assert "`reject fridge => refrigerator` (page) stands" in relsim(*command).stderr
    overlay = load(toy_folder, decisions=file).overlay
    assert overlay.bars("fridge", "refrigerator") and "icebox" in overlay.offers("fridge")
    assert "Replaced: 1" in relsim(*command, "--overwrite").stdout
    assert not load(toy_folder, decisions=file).overlay.bars("fridge", "refrigerator")


def test_another_decisions_file_is_taken_as_it_is(relsim, toy_folder, tmp_path):
    theirs = written(tmp_path, "decision\trule\torigin\nblock\tapple\tpage\n")
    relsim("review", theirs, "-m", toy_folder, "--decisions", tmp_path / "ours.tsv")
    assert (tmp_path / "ours.tsv").read_text().endswith("block\tapple\tpage\n")


def test_every_command_that_takes_a_model_takes_decisions():
    for command in typer.main.get_command(app).commands.values():
        names = {one.name for one in command.params}
        assert "model" not in names or "decisions" in names


@pytest.mark.parametrize(
    "rules",
    [
        '27" monitor, 27 inch monitor\n32" tv, 32 inch tv',
        "password1, default password\nword1, first word",
        "yes, yeah\nno, nope",
        "yes, yeah, yep\nno, nope, nah",
        "€, euro, eur\n&, and",
        " #1, number one",
    ],
)
def test_rules_are_read_as_lucene_reads_them(relsim, tmp_path, rules):
    relsim("review", written(tmp_path, rules), "--decisions", tmp_path / "team.tsv")
    taken = [rule.left for _, rule in read_decision_lines(tmp_path / "team.tsv") if rule]
    assert sorted(taken) == sorted(tuple(line.strip().split(", ")) for line in rules.splitlines())
    assert read_labelled_pairs(tmp_path / "synonyms.txt")


def test_a_sign_in_a_rule_costs_its_words_nothing(relsim, tmp_path):
    file = ["--decisions", tmp_path / "team.tsv"]
    relsim("review", written(tmp_path, "€, euro, eur"), *file)
    assert relsim("score", "euro", "eur", *file).stdout == "0.988\n"
    assert float(relsim("score", "euro", "?", *file).stdout) == 0
    assert "euro -> eur" in relsim("expand", "euro", *file, "--approved-only").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n "synonyms_set": [\n {"id": "a",\n "synonyms": "tv => television"}]}', "is in JSON"),
        ("s(100000001,1,'abstain',v,1,0).", "format of WordNet"),
        ('"sofa, couch",\n"tv => television"', "the whole rule is in quotes"),
    ],
)
def test_another_format_is_not_taken_for_rules(relsim, tmp_path, text, cause):
    result = relsim("review", written(tmp_path, text), "--decisions", tmp_path / "team.tsv")
    assert result.exit_code == 1 and cause in result.stderr

import json

import pytest
from toy_language import UNTAUGHT

from es_expander import Expander
from spacy_relsim import Decision, OneWay, RelsimError, load
from spacy_relsim.api import review_folder
from spacy_relsim.editing.review_table import read_decisions, review_rows, write_review_table
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import read_labelled_pairs
from spacy_relsim.readers.solr import read_rules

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
    assert (rule.line, rule.pairs()) == (3, pairs)


def test_review_applies_the_rules_and_lists_what_it_cannot_use(relsim, toy_folder, tmp_path):
    rules = "vorp, big blick\nsnarn => zorb\nplim => plom\nplom => plim\na => b => c"
    rules += f"\nalone\nVorp, vorp\n{WORD}, {OPPOSITE}"
    result = relsim("review", written(tmp_path, rules), "-m", toy_folder, "-o", tmp_path / "m", "--json")
    report, model = json.loads(result.stdout), load(tmp_path / "m")
    assert [row["line"] for row in report["unused"]] == [5, 6, 7] and "Line 5 is not used" in result.stderr
    assert report["opposites"] == [{"line": 8, "terms": [WORD, OPPOSITE]}]

    def added(text):
        return [addition.term for addition in Expander(model).explain({"match": {"a": text}}).added]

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


def test_an_undone_decision_leaves_the_pair_as_it_was_even_after_a_stale_save(toy, toy_folder, tmp_path):
    review_folder(tmp_path, [OneWay(WORD, SYNONYM, True)], base=toy_folder)
    stale = review_folder(tmp_path, [Decision(WORD, SYNONYM, False)])
    assert stale.score(WORD, SYNONYM) <= 0.1
    review_folder(tmp_path, undo=[(SYNONYM, WORD)])
    stale.to_disk(tmp_path)
    model = load(tmp_path)
    assert not model.decisions and model.explain(WORD, SYNONYM) == toy.explain(WORD, SYNONYM)
    assert model.similar(WORD, 1) == toy.similar(WORD, 1)

import csv
from collections import Counter

import pytest
from deciding import decided

from es_expander import Addition, Expansion
from es_expander.service.review_queue import ReviewQueue
from es_expander.synonyms.added_as import AddedAs
from spacy_relsim import Decision, RelsimError
from spacy_relsim.review.table import read_decisions


def adding(*pairs, relation="synonym"):
    return Expansion({}, [Addition(typed, term, 0.9, AddedAs(relation), ()) for typed, term in pairs])


def test_a_pair_counts_each_search_once_in_any_form(english):
    expansions = {
        "rug": adding(("rug", "carpet")),
        "sofa sofas": adding(("sofa", "couch"), ("sofas", "couch")),
        "couch": adding(("couch", "sofa")),
        "lamp": adding(("lamp", "light"), relation="related"),
    }
    queue = ReviewQueue(english, Counter(dict(zip(expansions, (4, 3, 2, 9), strict=True))))
    while text := queue.next_query():
        queue.record(expansions[text])
    found = [(*pair.addition[:2], pair.searches, pair.example) for pair in queue.undecided(english.overlay)]
    assert found == [
        ("rug", "carpet", 4, "rug"),
        ("sofa", "couch", 3, "sofa sofas"),
        ("couch", "sofa", 2, "couch"),
    ]


def test_a_decided_direction_is_left_out(english):
    queue = ReviewQueue(english, Counter(["sofa rug pad"]))
    queue.record(adding(("sofa", "couch"), ("couch", "sofa"), ("rug pad", "carpet pad")))
    overlay = decided(english, ["accept Sofas => couch", "reject rug => carpet"]).overlay
    assert [pair.addition[:2] for pair in queue.undecided(overlay)] == [("couch", "sofa")]


def test_one_failure_is_passed_over_and_an_outage_loses_no_query(english):
    queue, failure = ReviewQueue(english, Counter("abcdefgh")), Expansion({}, error="It is down.")
    for expansion in (failure, adding(), *[failure] * 4):
        queue.record(expansion)
    with pytest.raises(RelsimError, match="It is down"):
        queue.record(failure)
    assert (queue.next_query(), queue.failed) == ("c", 1)


def test_the_table_of_a_log_can_be_reviewed_and_holds_no_formula(relsim, tmp_path):
    (log := tmp_path / "log.csv").write_text("query,count\nphysician,2\n=1+1 sofa,7\n")
    table = tmp_path / "review.csv"
    assert relsim("synonyms", "--table", table, "--queries", log, "--threshold", 0.9).exit_code == 0
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert (rows[0]["word1"], rows[0]["searches"], rows[0]["example"]) == ("sofa", "7", "'=1+1 sofa")
    assert rows[-1]["word1"] == "physician"
    table.write_text(table.read_text().replace('"","sofa","couch"', '"reject","sofa","couch"'))
    assert read_decisions(table) == [Decision("sofa", "couch", False)]
    assert "Add --table" in relsim("synonyms", "--queries", log).output

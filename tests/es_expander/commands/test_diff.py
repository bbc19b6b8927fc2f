"""`relsim diff`, and the review table's order, on a live server."""

import csv
import json

import pytest

TITLES = ["red sofa", "red couch", "blue couch", "fridge", "refrigerator", "stove", "range", "kettle"]


@pytest.fixture(scope="module")
def at_index(make_index, server_options):
    return [*server_options, "--index", make_index(TITLES).name, "--field", "title"]


@pytest.fixture
def diff(relsim, at_index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text("query,count\nfridge,3\nsofa,20\nkettle \x1b[2J,5\nrefrigerator,1\n")
    (tmp_path / "none.tsv").write_text("")
    (tmp_path / "less.tsv").write_text("reject\tsofa => couch\nreject\tfridge => refrigerator\n")
    (tmp_path / "more.tsv").write_text("accept\tkettle => stove\n")
    return lambda *options: relsim("diff", "log.csv", *at_index, *options)


def test_lost_hits_are_listed_with_their_cause_and_stop_a_release(diff):
    result = diff("--decisions", "less.tsv", "--against", "more.tsv", "--json")
    rows = json.loads(result.stdout)["changed"]
    assert [(row["query"][:6], row["searches"], row["lost"], row["dropped"][0]["term"]) for row in rows] == [
        ("sofa", 20, 2, "couch"),
        ("kettle", 5, 1, "stove"),
        ("fridge", 3, 1, "refrigerator"),
    ]
    assert result.exit_code == 3
    assert diff("--decisions", "less.tsv", "--fail-on", "never").exit_code == 0


def test_gained_hits_stop_it_only_if_asked(diff):
    result = diff("--decisions", "more.tsv")
    assert result.exit_code == 0 and "\x1b" not in result.stdout
    assert "Gain hits: 1" in result.stdout and "1 -> 2 hits" in result.stdout and "+stove" in result.stdout
    assert diff("--decisions", "more.tsv", "--fail-on", "change").exit_code == 3


def test_two_sides_that_search_alike(diff):
    result = diff("--decisions", "none.tsv", "--fail-on", "change")
    assert result.exit_code == 0 and "0 of 4 queries change" in result.stdout


def test_another_model_is_compared_under_the_same_decisions(diff, adapted_folder):
    result = diff("--model", adapted_folder, "--decisions", "more.tsv", "--against", "en", "--json")
    assert not any(row["gained"] for row in json.loads(result.stdout)["changed"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "nothing to compare"),
        (["--against", "absent.tsv"], "There is no absent.tsv"),
        (["--against", "less.tsv", "--against", "more.tsv"], "one decisions file at most"),
    ],
)
def test_a_mistake_is_named(diff, options, message):
    result = diff(*options)
    assert result.exit_code == 1 and message in result.output


def test_the_review_table_leads_with_the_pairs_that_change_searches(
    relsim, make_index, server_options, tmp_path
):
    index = make_index(["sofa couch", "fridge", "refrigerator"])
    (log := tmp_path / "log.csv").write_text("query,count\nsofa,50\nfridge,2\n")
    table, at_index = tmp_path / "review.csv", [*server_options, "--index", index.name, "--field", "title"]
    assert relsim("synonyms", "--table", table, "--queries", log, *at_index).exit_code == 0
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [(row["word1"], row["changed"], row["searches"]) for row in rows] == [
        ("fridge", "2", "2"),
        ("sofa", "0", "50"),
    ]

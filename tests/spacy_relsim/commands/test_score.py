import json

import pytest
from scipy import stats
from toy_language import UNTAUGHT


def test_score(relsim, english):
    assert relsim("score", "car", "automobile").stdout == f"{english.score('car', 'automobile'):.3f}\n"
    result = relsim("score", "car", "qzxwv", "--json")
    assert json.loads(result.stdout) == {"first": "car", "second": "qzxwv", "score": 0, "unknown": ["qzxwv"]}
    assert result.stderr.startswith("Warning: Not in the relsim model: 'qzxwv'")


def test_similar_with_another_model(relsim, toy_folder):
    rows = json.loads(relsim("similar", UNTAUGHT[0].word, "-n", 3, "--model", toy_folder, "--json").stdout)
    assert (len(rows), rows[0]["term"], rows[0]["relation"]) == (3, UNTAUGHT[0].synonym, "synonym")


def test_explain(relsim, english):
    explanation = english.explain("cheap", "expensive")
    text = relsim("explain", "cheap", "expensive").stdout
    assert "antonym" in text and explanation.patterns[0].pattern in text and "Eq. 3" not in text
    assert json.loads(relsim("explain", "cheap", "expensive", "--json").stdout) == explanation.to_dict()


def test_info(relsim, english):
    assert "CC BY-SA 4.0" in relsim("info").stdout
    counts = json.loads(relsim("info", "--json").stdout)["counts"]
    assert counts["terms"] == len(english) >= 80_000
    assert counts["phrases"] >= 10_000


def test_evaluate(relsim, english, tmp_path):
    (tmp_path / "rated.csv").write_text("car,automobile,9\ncar,truck,5\ncar,justice,1\ncar,qzxwv,0\n")
    assert "4 pairs, coverage 75.0%" in relsim("evaluate", tmp_path / "rated.csv").stdout
    (record,) = json.loads(relsim("evaluate", tmp_path / "rated.csv", "--json").stdout)
    assert record["pearson"]["low"] < record["pearson"]["value"] < record["pearson"]["high"]
    scores = [*(english.score("car", other) for other in ("automobile", "truck", "justice")), 0]
    expected = stats.pearsonr(scores, [9, 5, 1, 0])
    found = [record["pearson"][name] for name in ("value", "low", "high")]
    assert found == pytest.approx([expected.statistic, *expected.confidence_interval()], abs=1e-4)


def test_errors_are_one_line(relsim, tmp_path):
    (tmp_path / "few.csv").write_text("car,automobile,9\n")
    for arguments, cause in [
        (("score", "a", "b", "--model", tmp_path), "no relsim model"),
        (("evaluate", tmp_path / "absent.csv"), "Cannot read"),
        (("evaluate", tmp_path / "few.csv"), "few.csv: A correlation takes 4 pairs"),
    ]:
        result = relsim(*arguments)
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert cause in result.stderr

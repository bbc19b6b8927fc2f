import json
import signal

import numpy as np
import pytest
from toy_language import FAMILIES, UNTAUGHT


@pytest.fixture(scope="module")
def source(relsim, toy_inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    assert relsim("index", toy_inputs[0], "--output", folder, "--workers", 1).exit_code == 0
    return ["--source", folder]


def score(relsim, *arguments):
    return json.loads(relsim("score", *arguments, "--json").stdout)["score"]


@pytest.mark.parametrize(
    "name", ["jaccard", "dice", "overlap", "pmi", "ngd", "sahami-heilman", "codc", "swd"]
)
def test_direct_measures_put_a_synonym_nearer_than_a_stranger(relsim, source, name):
    word, synonym, stranger = *FAMILIES[0][:2], FAMILIES[1].word
    near, far = (score(relsim, word, other, "--measure", name, *source) for other in (synonym, stranger))
    if name == "ngd":  # a distance, infinite without a shared page
        assert far is None and 0 < near < 1
    else:
        assert near < far if name == "swd" else near > far


@pytest.mark.parametrize("name", ["relational", "linear", "svm-2007", "svm-swd", "svm-counts"])
def test_trained_measures_carry_over_to_untaught_pairs(relsim, source, toy_inputs, tmp_path, name):
    path = tmp_path / "measure.npz"
    assert relsim("train-measure", name, "--pairs", toy_inputs[2], "--output", path, *source).exit_code == 0
    assert all(array.dtype != object for array in np.load(path, allow_pickle=False).values())
    rows = [
        f"{one.word},{other},{n}" for one in UNTAUGHT for n, other in enumerate((one.antonym, one.synonym))
    ]
    (tmp_path / "rated.csv").write_text("\n".join(rows))
    (result,) = json.loads(
        relsim("evaluate", tmp_path / "rated.csv", "--measure", path, "--json", *source).stdout
    )
    assert result["spearman"]["value"] > 0.8
    answers = [
        relsim("classify", UNTAUGHT[0].word, other, "--measure", path, *source) for other in UNTAUGHT[0][1:3]
    ]
    expected = ["synonymous\n", "not synonymous\n"] if name.startswith("svm") else ["", ""]
    assert [answer.stdout for answer in answers] == expected


def test_a_command_leaves_the_handler_of_sigterm_as_it_was(relsim, tmp_path):
    (tmp_path / "corpus.txt").write_text("A sofa is a couch.")
    before = signal.getsignal(signal.SIGTERM)
    for output, status in ((tmp_path / "index", 0), (tmp_path, 1)):
        assert relsim("index", tmp_path / "corpus.txt", "-o", output, "--workers", 1).exit_code == status
        assert signal.getsignal(signal.SIGTERM) is before


def test_classify_by_the_model(relsim):
    assert relsim("classify", "sofa", "couch").stdout == "synonymous\n"
    assert relsim("classify", "hot", "cold").stdout == "not synonymous\n"
    assert "Nothing is known of 'qzx'" in relsim("classify", "qzx", "cold").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--measure", "dice"], "needs a source"),
        (["--measure", "dyce"], "no measure or file 'dyce'"),
        (["--measure", "svm-swd"], "train-measure svm-swd"),
        (["--measure", __file__], "not a whole measure"),
        (["--source", "nowhere"], "not an index"),
        (["--source", "https://example.org"], "what kind of source"),
        (["--source", "elasticsearch+https://example.org"], "INDEX"),
    ],
)
def test_faults(relsim, options, message):
    result = relsim("score", "a", "b", *options)
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr


def test_a_live_index_from_the_command_line(relsim, make_index, url, server_options):
    index = make_index(["A flexamine, also called dorvitol, helps."])
    address = f"elasticsearch+{url}/{index.name}?field=title" + "".join(
        f"&ca-file={f}" for f in server_options[3:]
    )
    assert (
        "> A flexamine, also called dorvitol"
        in relsim("explain", "flexamine", "dorvitol", "--source", address).stdout
    )

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_relsim import Model, RelsimError, load
from spacy_relsim.settings import Settings


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "", "The corpus is empty"),
        ("a.txt", "A sofa is a couch.", "too small to train on from scratch: it has 5 words"),
        ("a.txt", "sofa couch " * 5000, "too small to train on from scratch: only"),
        (
            "a.txt",
            " ".join(f"w{number % 50}x" for number in range(5000)),
            "too small for these training pairs",
        ),
        ("a.jsonl", '{"text": "fine"}\n{"text": ', "a.jsonl, line 2"),
        ("a.txt.gz", "plain", "truncated or damaged"),
        ("a.zip", "", "Unpack it"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_bad_corpus_is_explained_and_the_old_model_stays(
    relsim, toy_inputs, toy_folder, toy, tmp_path, name, content, cause, workers
):
    output = shutil.copytree(toy_folder, tmp_path / "model")
    (tmp_path / name).write_text(content)
    result = relsim("train", tmp_path / name, *toy_inputs[1:], "--output", output, "--workers", workers)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert load(output).id == toy.id


def test_a_foreign_folder_is_refused_before_any_work(relsim, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    result = relsim("train", tmp_path / "absent", "--output", tmp_path)
    assert result.exit_code == 1 and "not a relsim model" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_setting_out_of_range(relsim, toy_inputs, tmp_path):
    assert (
        "theta is 2.0. Choose a value from 0 to 1"
        in relsim("train", *toy_inputs, "--output", tmp_path, "--theta", 2).stderr
    )


def test_options_reach_the_model_and_paths_do_not(relsim, toy_inputs, tmp_path):
    (tmp_path / "notice.md").write_text("Ours, under CC0.")
    options = (
        "--max-pairs",
        500,
        "--max-pattern-chars",
        9,
        "--notice",
        tmp_path / "notice.md",
        "--holdout",
        toy_inputs[2],
    )
    assert (
        "too small for these training pairs"
        in relsim("train", *toy_inputs, "--output", tmp_path / "model", *options).stderr
    )
    assert relsim("train", *toy_inputs, "--output", tmp_path / "model", *options[:-2]).exit_code == 0
    model = load(tmp_path / "model")
    assert model.metadata.counts["pairs_stored"] == 500
    assert max(map(len, model.parts.patterns.texts)) == 9
    assert "Ours, under CC0." in (tmp_path / "model" / "MODEL_CARD.md").read_text()
    assert str(toy_inputs[0].parent).encode() not in model.to_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_run_leaves_the_old_model_and_the_same_command_resumes(
    toy_inputs, toy_folder, toy, tmp_path, monkeypatch, number
):
    output = shutil.copytree(toy_folder, tmp_path / "model")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    command = [
        Path(sys.executable).with_name("relsim"),
        "train",
        *toy_inputs[:4],
        "--workers",
        "1",
        "--seed",
        "5",
        "--output",
        output,
    ]
    # A shell gives background jobs an ignored SIGINT, which children inherit.
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if "Finding near terms" in line)
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode in (128 + number, -signal.SIGKILL)
    assert load(output).id == toy.id
    log = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=True).stderr
    assert "Resuming" in log and "Reading pairs" in log and "Counting contexts" not in log
    assert load(output).id != toy.id and not list(scratch.glob("relsim-*"))


def test_a_model_that_cannot_be_saved_is_not_trained_twice(relsim, toy_inputs, toy, tmp_path, monkeypatch):
    def fail(*_):
        raise RelsimError("The disk is full.")

    arguments = "train", *toy_inputs[:-1], "--output", tmp_path / "model", "--work-dir", tmp_path / "work"
    with monkeypatch.context() as patch:
        patch.setattr(Model, "to_disk", fail)
        assert "The disk is full" in relsim(*arguments).stderr
    assert "Reading pairs" not in relsim(*arguments).stderr
    assert load(tmp_path / "model").id == toy.id


def test_an_encoder_that_is_not_there_is_explained(relsim, toy_inputs, tmp_path):
    result = relsim("train", *toy_inputs, "--output", tmp_path / "model", "--encoder", tmp_path / "absent")
    assert result.exit_code == 1 and "sentence-transformers" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--field", "text"], "Plain text has no columns"),
        (["--scheduler", "tcp://127.0.0.1:1"], "Leave out --workers"),
        (["--query", "{}"], "are for an index"),
        (["--index", "a", "--insecure", "--ca-file", "a.pem"], "--ca-file has no effect"),
        (["--url", "http://127.0.0.1:1", "--insecure"], "are for https"),
        (["--base", "en", "--max-gap", Settings.max_gap], "Leave out --pairs, --max-gap, --fixed-cut."),
        (["-", "--lexicon", "-"], "only once"),
    ],
)
def test_an_option_that_does_not_apply_is_an_error(relsim, toy_inputs, tmp_path, options, message):
    result = relsim("train", *toy_inputs, "--output", tmp_path / "model", *options)
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "model").exists()


def test_the_output_and_the_tables_in_a_corpus_folder_are_no_corpus(relsim, toy_inputs, toy_folder, tmp_path):
    shutil.copy(toy_inputs[0], tmp_path)
    output = shutil.copytree(toy_folder, tmp_path / "model")
    (tmp_path / "known.txt").write_text("sofa\tcouch\n")
    options = "--base", toy_folder, "--lexicon", tmp_path / "known.txt", "--workers", 1
    assert relsim("train", tmp_path, "--output", output, *options).exit_code == 0
    assert load(output).metadata.sources["corpus"] == ["corpus.txt"]

"""Writers and readers of one folder, in real processes."""

import shutil
import stat
import subprocess
import sys
import time

import pytest
from deciding import decided
from toy_language import UNTAUGHT

from spacy_relsim import Decision, load

PAIRS = [(family.word, family.synonym) for family in UNTAUGHT[:4]]
REWRITE = """
import itertools, sys
from spacy_relsim import load
models = [load(path) for path in sys.argv[2:]]
print(flush=True)
for model in itertools.islice(itertools.cycle(models), 2000):
    model.to_disk(sys.argv[1])
"""


@pytest.fixture
def folder(toy_folder, tmp_path):
    return shutil.copytree(toy_folder, tmp_path / "model")


def rewriting(folder, *models):
    process = subprocess.Popen([sys.executable, "-c", REWRITE, folder, *models], stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


@pytest.fixture(scope="module")
def other_folder(toy, tmp_path_factory):
    from toy_language import documents

    from spacy_relsim import train

    train(documents(1), base=toy, workers=1).to_disk(folder := tmp_path_factory.mktemp("other"))
    return folder


def test_reviews_at_once_all_apply(folder, tmp_path):
    reviews = []
    for number, pair in enumerate(PAIRS[:3]):
        (table := tmp_path / f"{number}.csv").write_text(f"decision,word1,word2\nreject,{','.join(pair)}")
        reviews.append(subprocess.Popen([sys.executable, "-m", "cli", "review", table, "--model", folder]))
    assert [review.wait(120) for review in reviews] == [0, 0, 0]
    assert sorted(load(folder).decisions) == sorted(Decision(*pair, False) for pair in PAIRS[:3])


def test_a_reader_gets_the_old_model_or_the_new_whoever_writes_or_is_killed(folder, toy_folder, other_folder):
    whole = {load(toy_folder).id, load(other_folder).id}
    seen = set()
    for _ in range(2):
        writers = [rewriting(folder, toy_folder, other_folder), rewriting(folder, other_folder, toy_folder)]
        deadline = time.monotonic() + 20
        for count in range(100_000):
            seen.add(load(folder).id)
            if (count > 100 and seen == whole) or time.monotonic() > deadline:
                break
        for writer in writers:
            writer.kill()
            writer.communicate()
        seen.add(load(folder).id)
    assert seen == whole
    load(toy_folder).to_disk(folder)
    assert {path.name for path in folder.glob("*.*")} == {path.name for path in toy_folder.glob("*.*")}


def test_a_model_that_never_saw_a_decision_keeps_it_and_the_permissions(folder, toy, other_folder):
    decided(toy, [Decision(*PAIRS[0], False)]).to_disk(folder)
    for path in folder.iterdir():
        path.chmod(0o600)
    load(other_folder).to_disk(folder)
    saved = load(folder)
    assert saved.decisions == [Decision(*PAIRS[0], False)] and saved.score(*PAIRS[0]) <= 0.1
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.glob("[!.]*")} == {0o600}


def test_only_a_later_decision_reverses_one(folder, toy, tmp_path):
    def save(verdict, year):
        decided(toy, [f"{verdict}\tvorp => blick\tpage\t{year}-01-01T00:00:00Z"]).to_disk(folder)
        return [decision.is_accepted for decision in load(folder).decisions]

    assert [save("accept", 2021), save("reject", 2022), save("accept", 2021)] == [[True], [False], [False]]


def test_a_stale_model_brings_back_no_decision_that_was_undone(folder):
    (folder / "decisions.tsv").write_text("accept vorp, blick")
    stale = load(folder)
    (folder / "decisions.tsv").write_text("")
    stale.to_disk(folder)
    assert not load(folder).decisions


def test_a_review_during_training_is_kept(folder, toy, toy_inputs, relsim, monkeypatch):
    def reviewed_meanwhile(*_):
        decided(toy, [Decision(*PAIRS[0], False)]).to_disk(folder)
        return toy

    monkeypatch.setattr("spacy_relsim.trainer.train_from_scratch", reviewed_meanwhile)
    assert relsim("train", *toy_inputs, "--output", folder).exit_code == 0
    assert load(folder).decisions == [Decision(*PAIRS[0], False)]

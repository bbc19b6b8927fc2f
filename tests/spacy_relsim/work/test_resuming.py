import pytest
import toy_language

from spacy_relsim import RelsimError, train
from spacy_relsim.corpus import tokens
from spacy_relsim.readers.pairs import read_labelled_pairs
from spacy_relsim.settings import Settings
from spacy_relsim.work import runners, working


@pytest.fixture
def run(toy_inputs, tmp_path, monkeypatch):
    """Trains, and gives the model's bytes and the tasks that ran. `stop_at` interrupts that task."""
    monkeypatch.setattr(tokens, "SHARD_CHARS", 50_000)
    monkeypatch.setattr("spacy_relsim.corpus.snippets.OCCURRENCES_PER_TASK", 5_000)
    run_job, all_pairs = runners.run_job, read_labelled_pairs(toy_inputs[2])

    def run(stop_at=None, texts=None, pairs=slice(None), **options):
        done = []

        def counted(task, item, path):
            if stop_at in (len(done), path.parent.name):
                raise KeyboardInterrupt
            run_job(task, item, path)
            done.append(path)

        monkeypatch.setattr(runners, "run_job", counted)
        options = {"pairs": all_pairs[pairs], "workers": 1, "work_dir": tmp_path, **options}
        try:
            return train(texts or toy_language.documents(), **options).to_bytes(), done
        except KeyboardInterrupt:
            return None, done

    return run


@pytest.mark.parametrize(
    "share", [0.6, *(pytest.param(n, marks=pytest.mark.slow) for n in (0.03, 0.4, 0.95))]
)
def test_a_second_run_does_only_the_tasks_that_are_left(run, tmp_path, share):
    whole, tasks = run()
    assert not list(tmp_path.iterdir())
    _, before = run(stop_at=int(share * len(tasks)))
    resumed, after = run()
    assert before and before + after == tasks
    assert resumed == whole and not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        {"texts": toy_language.documents(1)},
        {"settings": Settings(seed=1)},
        {"settings": Settings(theta=0.8)},
        {"settings": Settings(min_count=20)},
        {"pairs": slice(5, None)},
        {"holdout": [toy_language.TAUGHT[0][:2]]},
        {
            "vectors": [
                (family.word, [1.0, number % 7]) for number, family in enumerate(toy_language.FAMILIES)
            ]
        },
        {"encoder": lambda texts: [[ord(letter) for letter in text.ljust(9)[:9]] for text in texts]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_work_for_other_inputs_is_never_reused(run, change):
    fresh, _ = run(**change)
    run(stop_at="choosing_patterns")
    assert run(**change)[0] == fresh


def test_bad_input_in_the_second_run_keeps_the_first_one_s_work(run):
    _, before = run(stop_at="choosing_patterns")

    def unreadable():
        yield "A start."
        raise RelsimError("unreadable")

    with pytest.raises(RelsimError, match="unreadable"):
        run(texts=unreadable())
    assert {path.parent.name for path in run()[1]} == {"choosing_patterns"} and before


def test_two_runs_never_share_a_folder(tmp_path):
    with working(folder=tmp_path / "a") as first:
        with pytest.raises(RelsimError, match="Another run"), working(folder=tmp_path / "a"):
            pass
        assert first.folder.is_dir()


@pytest.mark.parametrize(("name", "cause"), [("file", "is a file"), ("unmounted/disk", "No such file")])
def test_a_wrong_work_dir_is_explained(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(RelsimError, match=cause):
        train(["A text."], work_dir=tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_folder_that_others_can_write_is_refused_and_left_alone(tmp_path):
    (folder := tmp_path / "a").mkdir()
    folder.chmod(0o777)
    with pytest.raises(RelsimError, match="only you can write"), working(folder=folder):
        pass
    assert folder.is_dir()

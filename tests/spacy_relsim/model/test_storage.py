import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from spacy_relsim import Model, RelsimError, load
from spacy_relsim.model import storage
from spacy_relsim.model.folder import write_folder


@pytest.fixture
def folder(toy_folder, tmp_path):
    return shutil.copytree(toy_folder, tmp_path / "model")


def other_contents():
    return storage.Contents.of(load().metadata.to_json(), {"a": {"one": np.arange(3), "two": np.arange(4)}})


def test_disk_and_bytes_keep_the_whole_model(toy, tmp_path):
    Model.from_bytes(toy.to_bytes()).to_disk(tmp_path / "copy")
    assert load(tmp_path / "copy").to_bytes() == toy.to_bytes()
    assert load(tmp_path / "copy").id == toy.id


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "checksum"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x7f"), "checksum"),
    ],
)
def test_a_damaged_array_is_named(folder, damage, cause):
    damage(next(folder.glob("pairs.partners.*")))
    with pytest.raises(RelsimError, match=rf"damaged: pairs\.partners.*{cause}"):
        load(folder)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text[:50],
        lambda _: "[]",
        lambda text: text.replace('"threshold": 0.7', '"threshold": 0.1'),
    ],
)
def test_a_damaged_manifest(folder, change):
    (folder / "model.json").write_text(change((folder / "model.json").read_text()))
    with pytest.raises(RelsimError, match=r"damaged: model\.json"):
        load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format": "relsim-model", "format_version": 99}))
    with pytest.raises(RelsimError, match=r"format version 99.*Upgrade"):
        load(folder)


def test_what_is_no_model(tmp_path, toy):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(RelsimError, match="no relsim model"):
            load(path)
    with pytest.raises(RelsimError, match="no whole relsim model"):
        Model.from_bytes(toy.to_bytes()[:-100])


def test_replacing_a_model_removes_its_arrays_and_keeps_the_users_files(folder):
    (folder / "notes.txt").write_text("mine")
    write_folder(other_contents(), folder)
    assert storage.read_folder(folder).id == other_contents().id
    assert sorted(path.name.split(".")[0] for path in folder.glob("[!.]*")) == [
        "MODEL_CARD",
        "a",
        "a",
        "model",
        "notes",
    ]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
@pytest.mark.parametrize("failing_file", ["a.one", "a.two", "model.json"])
def test_a_failed_save_leaves_the_old_model(folder, toy, monkeypatch, failure, failing_file):
    replace = Path.replace

    def fail(source, target):
        if target.name.startswith(failing_file):
            raise failure
        replace(source, target)

    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises((KeyboardInterrupt, RelsimError)):
        write_folder(other_contents(), folder)
    assert load(folder).to_bytes() == toy.to_bytes()


@pytest.mark.parametrize("name", ["thesis.txt", "model.json"])
def test_a_folder_that_is_no_model_is_left_alone(toy, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(RelsimError, match="left alone"):
        toy.to_disk(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]

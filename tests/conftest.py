import pytest
import toy_language
from typer.testing import CliRunner

from cli import app
from spacy_relsim import load


@pytest.fixture(scope="session")
def english():
    return load()


@pytest.fixture(scope="session")
def relsim():
    """Runs the command. Any exception other than a plain exit would be a traceback, and fails the test."""
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def toy_inputs(tmp_path_factory):
    """The arguments of `relsim train` for the toy language, less --output."""
    folder = tmp_path_factory.mktemp("toy-inputs")
    (folder / "corpus.txt").write_text("\n".join(toy_language.documents()))
    (folder / "pairs.tsv").write_text("\n".join(map("\t".join, toy_language.training_rows())))
    return [folder / "corpus.txt", "--pairs", folder / "pairs.tsv", "--workers", 1, "--quiet"]


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory, toy_inputs, relsim):
    folder = tmp_path_factory.mktemp("toy") / "model"
    result = relsim("train", *toy_inputs, "--output", folder)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def toy(toy_folder):
    return load(toy_folder)

import os

import clinic
import live
import pytest
import shop
import toy_language
from typer.testing import CliRunner

from cli import app
from es_expander.backend.connecting import connect
from spacy_relsim import load, train


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes many seconds, so `make test` leaves it to .ci/run")


@pytest.fixture(scope="session")
def english():
    return load()


@pytest.fixture(scope="session")
def german():
    return load("de")


@pytest.fixture(scope="session")
def relsim():
    """Runs the command. Any exception other than a plain exit would be a traceback, and fails the test."""
    return lambda *arguments, **options: CliRunner().invoke(
        app, list(map(str, arguments)), catch_exceptions=False, **options
    )


@pytest.fixture(scope="session")
def toy_inputs(tmp_path_factory):
    """The arguments of `relsim train` for the toy language, less --output."""
    folder = tmp_path_factory.mktemp("toy-inputs")
    (folder / "corpus.txt").write_text("\n".join(toy_language.documents()))
    (folder / "pairs.tsv").write_text("\n".join(map("\t".join, toy_language.training_rows())))
    return [folder / "corpus.txt", "--pairs", folder / "pairs.tsv", "--fixed-cut", "--workers", 1, "--quiet"]


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory, toy_inputs, relsim):
    folder = tmp_path_factory.mktemp("toy") / "model"
    result = relsim("train", *toy_inputs, "--output", folder)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def toy(toy_folder):
    return load(toy_folder)


@pytest.fixture(scope="session", params=live.URLS or [None])
def url(request):
    if request.param is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("RELSIM_TEST_URLS names no search server")
    return request.param


@pytest.fixture(scope="session")
def server(url):
    return connect(url, live.ca_file(url))


@pytest.fixture(scope="session")
def server_options(url):
    return ["--url", url, *(["--ca-file", live.ca_file(url)] if live.ca_file(url) else [])]


@pytest.fixture(scope="session")
def make_index(server):
    made = []

    def make(*arguments, **options):
        made.append(live.Index(server, *arguments, **options))
        return made[-1]

    yield make
    for index in made:
        server.ask("indices.delete", index=index.name)


@pytest.fixture(scope="session")
def elasticsearch_only(server):
    if not hasattr(server.client, "options"):
        pytest.skip("this is for Elasticsearch")


@pytest.fixture(scope="session")
def opensearch_only(server):
    if hasattr(server.client, "options"):
        pytest.skip("this is for OpenSearch")


@pytest.fixture(scope="session")
def adapted(english):
    return train(clinic.documents(), base=english, workers=1)


@pytest.fixture(scope="session")
def adapted_folder(adapted, tmp_path_factory):
    adapted.to_disk(folder := tmp_path_factory.mktemp("adapted"))
    return folder


@pytest.fixture(scope="session")
def distilled(english):
    return train(shop.TITLES, base=english, encoder=shop.encoder, workers=1)

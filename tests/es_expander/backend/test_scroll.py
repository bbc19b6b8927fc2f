import clinic
import live
import pytest

from es_expander import index_texts
from es_expander.backend import scroll, server
from spacy_relsim import RelsimError, load

FIELDS = {
    "title": {"type": "text", "fields": {"raw": {"type": "keyword"}}},
    "about": {"properties": {"body": {"type": "text"}}},
    "reviews": {"type": "nested", "properties": {"text": {"type": "text"}}},
    "unused": {"type": "text"},
    "n": {"type": "integer"},
}


@pytest.fixture(scope="module")
def index(make_index):
    documents = [{"title": text, "n": n} for n, text in enumerate(clinic.documents())]
    documents[0] |= {"about": [{"body": ["one", "two"]}, {"body": None}], "reviews": [{"text": "three"}]}
    return make_index(documents, FIELDS, shards=3)


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(scroll, "_PAGE", 100)
    monkeypatch.setattr(server, "_FIRST_WAIT", 0.001)


def test_dotted_paths_arrays_nesting_and_a_filter(index):
    texts = index_texts(
        index.client, index.name, ["title*", "about.body", "reviews.text"], {"term": {"n": 0}}
    )
    assert sorted(texts) == sorted([clinic.documents()[0], "one", "two", "three"])


def test_every_document_is_read_though_the_server_is_busy(index):
    def every_other(method):
        if method == "scroll" and spy.calls.count("scroll") % 2:
            raise live.HttpError(429)

    spy = live.Spy(index.client, every_other)
    assert sorted(index_texts(spy, index.name, ["title"])) == sorted(clinic.documents())
    assert spy.calls[-1] == "clear_scroll"


def test_a_lost_page_is_an_error(index, monkeypatch):
    ask = server.Server.ask

    def lose_replies(self, method, **arguments):
        if method == "scroll":
            ask(self, method, **arguments)
        return ask(self, method, **arguments)

    monkeypatch.setattr(server.Server, "ask", lose_replies)
    with pytest.raises(RelsimError, match=r"Read \d+ of the \d+ documents"):
        list(index_texts(index.client, index.name, ["title"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--field", "titel"], "no field 'titel'"),
        (["--field", "title", "--field", "unused"], "has text in 'unused'"),
        (["--field", "n"], "has text in 'n'"),
        (["--field", "title", "--query", '{"term": {"n": -1}}'], "No document"),
        (["--field", "title", "--query", "n:1"], "--query is not JSON"),
        ([], "--field"),
    ],
)
def test_nothing_is_trained_on_a_mistake(
    relsim, index, server_options, toy_folder, tmp_path, options, message
):
    common = ["--index", index.name, "--base", toy_folder, "--workers", 1, "--output", tmp_path / "model"]
    assert message in relsim("train", *server_options, *common, *options).stderr
    assert not (tmp_path / "model").exists()


def test_training_on_an_index_keeps_no_address(relsim, index, url, server_options, toy_folder, tmp_path):
    options = [
        "--index",
        index.name,
        "--field",
        "title",
        "--base",
        toy_folder,
        "--workers",
        1,
        "-o",
        tmp_path,
    ]
    assert relsim("train", *server_options, *options).exit_code == 0
    assert load(tmp_path).score("CRP", "C-reactive protein") >= 0.7
    assert url.split("//")[1] not in (tmp_path / "model.json").read_text()

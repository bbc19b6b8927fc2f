import socket

import pytest
from elasticsearch import Elasticsearch
from opensearchpy import OpenSearch
from stand_in import standing_in

from es_expander import ClientMismatchError, Expander
from es_expander.backend import server
from es_expander.backend.connecting import connect
from es_expander.backend.transport import RequestError, check_complete
from spacy_relsim import RelsimError

QUERY = {"match": {"title": "sofa"}}


@pytest.fixture
def stand_in():
    """A loopback server that gives the listed replies in turn."""
    replies = []
    with standing_in(lambda request: replies.pop(0)) as url:
        yield url, replies


def test_client_9_on_server_8_names_the_one_to_install(english, stand_in):
    url, replies = stand_in
    replies.append((400, {"error": {"type": "media_type_header_exception", "reason": "Invalid media-type"}}))
    with pytest.raises(ClientMismatchError, match=r"elasticsearch>=8\.12,<9"):
        Expander(english, fields="*", client=Elasticsearch(url), index="products", timeout=30).expand(QUERY)


def test_a_reply_that_makes_no_sense_leaves_the_query_alone(english, stand_in):
    url, replies = stand_in
    replies.append((200, {"products": "?"}))
    expansion = Expander(
        english, fields="*", client=Elasticsearch(url), index="products", timeout=30
    ).explain(QUERY)
    assert expansion.query == QUERY and "odd" in expansion.error


@pytest.mark.parametrize("client", [Elasticsearch, OpenSearch])
def test_a_password_never_reaches_the_log(english, client, caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://user:hunter2@127.0.0.1:{deaf.getsockname()[1]}"
        assert (
            Expander(english, fields="*", client=client(url), index="products", timeout=30).expand(QUERY)
            == QUERY
        )
    assert "Cannot reach the server" in caplog.text and "hunter2" not in caplog.text


def test_an_api_key_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("RELSIM_API_KEY", "a2V5\n")
    seen = []
    with standing_in(lambda request: seen.append(request.headers["Authorization"]) or (200, {})) as url:
        connect(url)
    assert seen == ["ApiKey a2V5"]


def test_commands_wait_while_the_server_is_busy(stand_in, monkeypatch):
    url, replies = stand_in
    monkeypatch.setattr(server, "_FIRST_WAIT", 0.001)
    replies += [(429, {}), (503, {}), (200, {"ready": True}), *[(429, {})] * 8]
    patient = server.Server(Elasticsearch(url))
    assert patient.ask("indices.get", index="a") == {"ready": True}
    with pytest.raises(RequestError, match="overloaded"):
        patient.ask("indices.get", index="a")


@pytest.mark.parametrize("reply", [{"_shards": {"failed": 1}}, {"timed_out": True, "_shards": {"failed": 0}}])
def test_partial_results_are_an_error(reply):
    with pytest.raises(RequestError, match="partial"):
        check_complete(reply)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("localhost:9200", "Write it like"),
        ("http://a:port", "Write it like"),
        ("http://me:hunter2@a", "RELSIM_"),
    ],
)
def test_faulty_addresses(url, message):
    with pytest.raises(RelsimError, match=message) as error:
        connect(url)
    assert "hunter2" not in str(error.value)

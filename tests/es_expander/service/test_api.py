"""The routes and their guard, in this process and on an index in memory."""

import asyncio
import json
import time
from functools import partial

import httpx
import live
import pytest
import typer
from memory_index import MemoryIndex

from cli import app as commands
from es_expander import AsyncExpander, Expander
from es_expander.service.app import make_app
from es_expander.service.current import Current
from es_expander.service.guard import MAX_BODY_BYTES, Tokens
from es_expander.service.hits import HitFinder
from es_expander.service.threaded_client import ThreadedClient

INDEX = MemoryIndex(["red sofa", "red couch", "blue automobile"])
QUERY = {"match": {"title": "red sofa"}}
EXPAND, PAGE = "e" * 16, "p" * 16


def service(tokens=None, client=INDEX, timeout=30):
    """A function that makes one request."""
    expander = partial(
        AsyncExpander, client=ThreadedClient(client), index="memory", fields="title", timeout=timeout
    )
    current = Current(None, None, expander, lambda text: {"match": {"title": text}})
    app = make_app(
        current, HitFinder(client, "memory", lambda: ["title"], current.query_of), tokens or Tokens()
    )

    async def request(method, path, **options):
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost:8700"
        ) as http:
            return await http.request(method, path, **options)

    return lambda *arguments, **options: asyncio.run(request(*arguments, **options))


@pytest.fixture(scope="module")
def ask():
    return service()


def test_expand_returns_what_the_library_does_and_is_counted(english):
    ask, expander = service(), Expander(english, client=INDEX, index="memory", fields="title", timeout=30)
    for query in (QUERY, {"query": QUERY, "size": 3}, {"term": {"sku": "é"}}):
        assert ask("POST", "/expand", json=query).json() == expander.expand(query)
    assert ask("POST", "/explain", json=QUERY).json()["added"][0]["term"] == "couch"
    metrics = ask("GET", "/metrics").text
    for line in (
        "expand_seconds_count 4",
        "queries_expanded_total 3",
        "cache_hits_total 3",
        "fallbacks_total 0",
    ):
        assert f"relsim_{line}.0" in metrics
    assert "sofa" not in metrics


def test_a_slow_server_gets_the_original_query():
    ask = service(client=live.Spy(INDEX, lambda _: time.sleep(0.2)), timeout=0.02)
    assert ask("POST", "/expand", json=QUERY).json() == QUERY
    assert "relsim_fallbacks_total 1.0" in ask("GET", "/metrics").text


def test_score_similar_and_the_description(ask, english):
    score = ask("POST", "/score", json={"first": "sofa", "second": "couch"}).json()
    assert score == {"score": english.score("sofa", "couch"), "unknown": []}
    similar = ask("POST", "/similar", json={"term": "sofa", "n": 3}).json()
    assert [(one["term"], one["score"]) for one in similar] == english.similar("sofa", 3)
    paths = {"/expand", "/explain", "/score", "/similar", "/health", "/metrics"}
    assert set(ask("GET", "/openapi.json").json()["paths"]) == paths
    assert ask("GET", "/docs").status_code == 404


async def in_chunks():
    for _ in range(3):
        yield b" " * (MAX_BODY_BYTES // 2)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        *(("/expand", body, 400) for body in (b"", b"{", b'"sofa"', b"\xff", b'{"a": NaN}', b"[" * 9999)),
        ("/expand", rb'{"match": {"title": "\ud800"}}', 400),
        pytest.param("/expand", b" " * (MAX_BODY_BYTES + 1), 413, id="large"),
        ("/expand", in_chunks(), 413),
        ("/explain", b'{"query": "sofa"}', 400),
        ("/score", b"{", 422),
        ("/score", b"[" * 9999, 400),
        ("/score", b'{"first": "a", "second": "b", "model": "other"}', 422),
        ("/score", b'{"first": "a", "second": "b", "pos": "THING"}', 400),
        ("/similar", b'{"term": "sofa", "n": 1000000}', 422),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str | bytes | int) else "chunks",
)
def test_a_bad_body_gets_an_error(ask, path, body, status):
    reply = ask("POST", path, content=body, headers={"content-type": "application/json"})
    assert reply.status_code == status and reply.json()["error"]
    assert "application/json" not in reply.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://localhost:8700"}, 200),
        ({"host": "[::1]:8700"}, 200),
        ({"host": "rebound.example:8700", "sec-fetch-site": "same-origin"}, 403),
        ({"host": "127.0.0.1.rebound.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
        ({"x-forwarded-for": "192.0.2.1"}, 403),
    ],
)
def test_another_site_can_neither_read_nor_post(ask, headers, status):
    for reply in (
        ask("GET", "/page/state", headers=headers),
        ask("POST", "/expand", json={}, headers=headers),
    ):
        assert reply.status_code == status and "access-control-allow-origin" not in reply.headers
        assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("tokens", "statuses"),
    [
        ((EXPAND, PAGE), {"x": [401, 401], EXPAND: [200, 401], PAGE: [200, 200]}),
        ((EXPAND, ""), {"": [401, 403], EXPAND: [200, 403]}),
        (("", PAGE), {"": [200, 401], PAGE: [200, 200]}),
    ],
)
def test_a_token_that_expands_does_not_open_the_page(tokens, statuses):
    ask = service(Tokens(*map(str.encode, tokens)))
    for token, expected in statuses.items():
        get = partial(ask, "GET", headers={"authorization": f"Bearer {token}"})
        assert [get("/metrics").status_code, get("/page/state").status_code] == expected
        assert get("/health").status_code == 200 and get("/%70age/state").status_code == expected[1]


@pytest.mark.parametrize(
    ("expand", "page", "message"),
    [("", PAGE, "needs RELSIM_SERVE_TOKEN"), ("short", "", "16 ASCII"), (EXPAND, EXPAND, "equals")],
)
def test_it_does_not_start_off_loopback_without_a_sound_token(relsim, expand, page, message):
    result = relsim(
        "serve", "--host", "0.0.0.0", env={"RELSIM_SERVE_TOKEN": expand, "RELSIM_PAGE_TOKEN": page}
    )
    assert result.exit_code == 1 and message in result.output


def test_nothing_is_saved_without_a_decisions_file(ask):
    reply = ask("POST", "/page/decide", json={"add": [{"verdict": "reject", "left": ["a"], "right": ["b"]}]})
    assert reply.status_code == 400 and "--decisions" in reply.json()["error"]


def test_an_unforeseen_error_logs_no_text(ask, monkeypatch, caplog):
    async def fail(self, query):
        raise KeyError(json.dumps(query))

    monkeypatch.setattr(AsyncExpander, "explain", fail)
    assert ask("POST", "/expand", json=QUERY).status_code == 500
    assert "KeyError" in caplog.text and "sofa" not in caplog.text


def test_serve_has_every_option_of_search():
    found = typer.main.get_command(commands).commands
    search, serve = ({one.name for one in found[name].params} for name in ("search", "serve"))
    assert search - serve == {"text", "n", "as_json"}

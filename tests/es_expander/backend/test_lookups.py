"""What the expander asks a live server, and what it does when that fails."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor

import live
import pytest
from elasticsearch import AsyncElasticsearch, Elasticsearch
from opensearchpy import AsyncOpenSearch

from es_expander import AsyncExpander, ClientMismatchError, Expander
from es_expander.backend.server import connect

QUERY = {"multi_match": {"query": "red sofa", "fields": ["title", "body"], "minimum_should_match": 2}}


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(["red sofa", "red couch", "blue automobile", {"body": "red couch"}])


def expander_for(english, index, client, **options):
    return Expander(english, client=client, index=index.name, **{"timeout": 30, **options})


def test_a_new_query_costs_two_requests_at_most_and_a_repeated_one_none(english, index):
    spy = live.Spy(index.client)
    expander = expander_for(english, index, spy)
    expander.expand({"match": {"title": "car"}})
    spy.calls.clear()
    query = {"bool": {"should": [QUERY, {"match": {"body": "blue car"}}]}}
    first = expander.explain(query)
    assert first.added and spy.calls == ["analyze", "search"]
    assert expander.explain(query) == first and len(spy.calls) == 2


def test_the_cache_is_bounded_and_expires(english, index):
    for options, pause in (({"cache_size": 2}, 0), ({"cache_seconds": 0.05}, 0.1)):
        spy = live.Spy(index.client)
        expander = expander_for(english, index, spy, **options)
        first = expander.expand(QUERY)
        time.sleep(pause)
        assert expander.expand(QUERY) == first != QUERY
        assert spy.calls.count("search") == 2


def test_after_a_failure_the_original_runs_and_after_three_the_index_is_spared(english, index, caplog):
    statuses = [503]

    def fail(method):
        if statuses:
            raise live.HttpError(statuses.pop())

    spy = live.Spy(index.client, fail)
    expander = expander_for(english, index, spy)
    assert expander.expand(QUERY) == QUERY and "503" in caplog.text
    expanded = expander.expand(QUERY)
    assert expanded != QUERY
    statuses += [500] * 10
    car = {"match": {"title": "car"}}
    assert [expander.expand(car) for _ in range(6)] == [car] * 6
    assert len(statuses) == 7 and expander.expand(QUERY) == expanded


def test_a_slow_server_is_not_waited_for(english, index, caplog):
    slow = live.Spy(index.client, lambda method: time.sleep(0.3))
    expansion = expander_for(english, index, slow, timeout=0.05).explain(QUERY)
    assert (
        expansion.query == QUERY and "took over 0.05 s" in expansion.error and expansion.error in caplog.text
    )


@pytest.mark.parametrize("name", ["relsim-test-absent", "relsim-test-absent-*"])
def test_a_missing_index_is_named(english, server, name):
    assert name in Expander(english, client=server.client, index=name, timeout=30).explain(QUERY).error


def test_an_alias_over_two_indices(english, index, make_index, server):
    other, alias = (
        make_index(["red sofa"], {"title": {"type": "text"}, "body": {"type": "keyword"}}),
        live.unique_name(),
    )
    server.ask("indices.put_alias", index=f"{index.name},{other.name}", name=alias)
    additions = Expander(english, client=server.client, index=alias, timeout=30).explain(QUERY).added
    assert [(addition.term, addition.fields) for addition in additions] == [("couch", ("title",))]


def test_threads_can_share_an_expander(english, index):
    queries = [{"match": {"title": f"{word} {n}"}} for n in range(20) for word in ("sofa", "car")]
    expected = list(map(expander_for(english, index, index.client).expand, queries))
    with ThreadPoolExecutor(8) as pool:
        shared = expander_for(english, index, index.client, cache_size=20)
        assert list(pool.map(shared.expand, queries * 3)) == expected * 3


def test_the_async_expander_agrees(english, index, url):
    login = tuple(os.environ.get(f"RELSIM_{name}", "") for name in ("USER", "PASSWORD"))
    tls = {"ca_certs": str(live.ca_file(url))} if live.ca_file(url) else {}

    async def run():
        if hasattr(index.client, "options"):
            client = AsyncElasticsearch(url, basic_auth=login, **tls)
        else:
            client = AsyncOpenSearch(url, http_auth=login, **tls)
        try:
            with pytest.raises(ClientMismatchError, match="AsyncExpander"):
                expander_for(english, index, client).expand(QUERY)
            hasty = await AsyncExpander(english, client=client, index=index.name, timeout=1e-6).expand(QUERY)
            return hasty, await AsyncExpander(english, client=client, index=index.name, timeout=30).expand(
                QUERY
            )
        finally:
            await client.close()

    assert asyncio.run(run()) == (QUERY, expander_for(english, index, index.client).expand(QUERY))


def test_a_user_who_may_only_read(english, index, url, elasticsearch_only, monkeypatch):
    if not (reader := os.environ.get("RELSIM_TEST_READER")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("RELSIM_TEST_READER names no user")
    monkeypatch.setenv("RELSIM_USER", reader)
    spy = live.Spy(connect(url, live.ca_file(url)).client)
    assert "red couch" in index.scores(expander_for(english, index, spy).expand(QUERY))
    assert spy.calls == ["get", "field_caps", "msearch", "search"]


def test_elastic_s_client_on_opensearch_names_the_one_to_install(english, index, url, opensearch_only):
    with pytest.raises(ClientMismatchError, match="pip install opensearch-py"):
        expander_for(english, index, Elasticsearch(url)).expand(QUERY)

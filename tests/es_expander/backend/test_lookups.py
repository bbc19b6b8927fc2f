"""What the expander asks a live server, through each client."""

import asyncio
import os
from types import SimpleNamespace

import live
import pytest
from elasticsearch import AsyncElasticsearch, Elasticsearch
from opensearchpy import AsyncOpenSearch

from es_expander import AsyncExpander, ClientMismatchError, Expander
from es_expander.backend.connecting import connect
from es_expander.backend.lookups import Lookups

QUERY = {"multi_match": {"query": "red sofa", "fields": ["title", "body"], "minimum_should_match": 2}}


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(["red sofa", "red couch", "blue automobile", {"body": "red couch"}])


@pytest.mark.parametrize("name", ["relsim-test-absent", "relsim-test-absent-*"])
def test_a_missing_index_is_named(english, server, name):
    assert (
        name
        in Expander(english, fields="*", client=server.client, index=name, timeout=30).explain(QUERY).error
    )


def test_an_alias_over_two_indices(english, index, make_index, server):
    other, alias = (
        make_index(["red sofa"], {"title": {"type": "text"}, "body": {"type": "keyword"}}),
        live.unique_name(),
    )
    server.ask("indices.put_alias", index=f"{index.name},{other.name}", name=alias)
    additions = (
        Expander(english, fields="*", client=server.client, index=alias, timeout=30).explain(QUERY).added
    )
    assert [(addition.term, addition.fields) for addition in additions] == [("couch", ("title",))]


def test_the_async_expander_agrees(english, expander_for, index, url):
    login = tuple(os.environ.get(f"RELSIM_{name}", "") for name in ("USER", "PASSWORD"))
    tls = {"ca_certs": str(live.ca_file(url))} if live.ca_file(url) else {}

    async def run():
        if hasattr(index.client, "options"):
            client = AsyncElasticsearch(url, basic_auth=login, **tls)
        else:
            client = AsyncOpenSearch(url, http_auth=login, **tls)
        try:
            with pytest.raises(ClientMismatchError, match="AsyncExpander"):
                expander_for(index, client).expand(QUERY)
            hasty = await AsyncExpander(
                english, fields="*", client=client, index=index.name, timeout=1e-6
            ).expand(QUERY)
            return hasty, await AsyncExpander(
                english, fields="*", client=client, index=index.name, timeout=30
            ).expand(QUERY)
        finally:
            await client.close()

    assert asyncio.run(run()) == (QUERY, expander_for(index, index.client).expand(QUERY))


def test_a_user_who_may_only_read(expander_for, index, url, elasticsearch_only, monkeypatch):
    if not (reader := os.environ.get("RELSIM_TEST_READER")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("RELSIM_TEST_READER names no user")
    monkeypatch.setenv("RELSIM_USER", reader)
    spy = live.Spy(connect(url, live.ca_file(url)).client)
    assert "red couch" in index.scores(expander_for(index, spy).expand(QUERY))
    assert spy.calls[:2] == ["get", "field_caps"] and set(spy.calls[2:]) == {"search", "msearch"}


def test_elastic_s_client_on_opensearch_names_the_one_to_install(expander_for, index, url, opensearch_only):
    with pytest.raises(ClientMismatchError, match="pip install opensearch-py"):
        expander_for(index, Elasticsearch(url)).expand(QUERY)


def test_a_query_that_fails_on_one_shard_does_not_pause_it(expander_for, index, make_index, server):
    other, alias = make_index(["red sofa"], {"title": {"type": "text"}}, analysis={}), live.unique_name()
    server.ask("indices.put_alias", index=f"{index.name},{other.name}", name=alias)
    expander = expander_for(SimpleNamespace(name=alias, client=server.client), ranking="feedback")
    only_here = {"match": {"title": {"query": "sofa", "analyzer": "stopping"}}}
    assert all(expander.explain(only_here).error for _ in range(4))
    assert expander.explain({"match": {"title": "car"}}).added


def test_long_keys_take_their_room_in_the_cache():
    lookups, keys = Lookups("index", 1000, 60), [f"{number} {'x' * 9900}" for number in range(1000)]
    for key in keys:
        lookups.keep(key, True)
    assert lookups.recall(keys[-1]) and sum(bool(lookups.recall(key)) for key in keys) < 100

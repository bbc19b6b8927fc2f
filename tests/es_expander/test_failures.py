"""What the expander asks the index, and what it does when that is slow or fails."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import live
import pytest
from memory_index import Awaited, MemoryIndex

from es_expander import AsyncExpander
from es_expander.expander import MAX_IN_FLIGHT

INDEX = MemoryIndex(["red sofa", "red couch cover", "blue automobile", {"body": "red couch"}])
QUERY = {"multi_match": {"query": "red sofa", "fields": ["title", "body"], "minimum_should_match": 2}}
CAR = {"match": {"title": "car"}}


def failed_shard(kind):
    return [{"shard": 0, "reason": {"type": kind}}]


@pytest.mark.parametrize("ranking", ["relevance", "blend", "exact_first"])
@pytest.mark.parametrize(("text", "most"), [("red sofa", 2), ("blue car soffa covver", 5)])
def test_a_new_query_takes_few_requests_and_a_repeated_one_none(expander_for, ranking, text, most):
    spy = live.Spy(INDEX)
    expander = expander_for(INDEX, spy, ranking=ranking)
    query = {"multi_match": {"query": text, "fields": ["title", "body"]}}
    expander.expand({"multi_match": {"query": "automobile", "fields": ["title", "body"]}})
    spy.calls.clear()
    first = expander.explain(query)
    assert "couch" in str(first.query) and spy.calls.count("msearch") <= most and "search" not in spy.calls
    spy.calls.clear()
    assert expander.explain(query) == first and not spy.calls


@pytest.mark.parametrize(("options", "pause"), [({"cache_size": 2}, 0), ({"cache_seconds": 0.05}, 0.1)])
def test_the_cache_is_bounded_and_expires(expander_for, options, pause):
    spy = live.Spy(INDEX)
    expander = expander_for(INDEX, spy, **options)
    query = {"match": {"title": "soffa covver automobil"}}
    first = expander.expand(query)
    expander.expand(CAR)
    time.sleep(pause)
    spy.calls.clear()
    assert expander.expand(query) == first != query
    assert "msearch" in spy.calls


def test_after_a_failure_the_original_runs_and_after_three_the_index_is_spared(expander_for, caplog):
    statuses = [503]

    def fail(method):
        if statuses:
            raise live.HttpError(statuses.pop())

    expander = expander_for(INDEX, live.Spy(INDEX, fail))
    assert expander.expand(QUERY) == QUERY and "503" in caplog.text
    expanded = expander.expand(QUERY)
    assert expanded != QUERY
    statuses += [500] * 10
    assert [expander.expand(CAR) for _ in range(6)] == [CAR] * 6
    assert len(statuses) == 7 and expander.expand(QUERY) == expanded


@pytest.mark.parametrize(
    ("kind", "pauses"),
    [
        ("query_shard_exception", False),
        ("too_many_nested_clauses", False),
        ("node_disconnected_exception", True),
    ],
)
@pytest.mark.parametrize("on_every_shard", [False, True])
def test_only_ill_health_pauses_it(expander_for, kind, pauses, on_every_shard):
    def search(body, **_):
        if on_every_shard:
            raise live.HttpError(500, {"error": {"failed_shards": failed_shard(kind)}})
        return {"_shards": {"failed": 1, "failures": failed_shard(kind)}}

    index = MemoryIndex(["red sofa", "red couch"])
    expander, index.search = expander_for(index, fields="title"), search
    assert all(expander.explain(CAR).error for _ in range(4))
    del index.search
    assert bool(expander.explain({"match": {"title": "sofa"}}).added) != pauses


def test_a_slow_server_is_not_waited_for_and_takes_few_threads(expander_for, caplog, monkeypatch):
    monkeypatch.setattr("es_expander.expander._PAUSE_SECONDS", 0)
    answer = threading.Event()
    spy = live.Spy(INDEX, lambda method: answer.wait())
    expander, before = expander_for(INDEX, spy, timeout=0.005), threading.active_count()
    try:
        expansions = [expander.explain(QUERY) for _ in range(3 * MAX_IN_FLIGHT)]
        assert threading.active_count() - before <= MAX_IN_FLIGHT
    finally:
        answer.set()
    assert all(one.query == QUERY and "took over 0.005 s" in one.error for one in expansions)
    assert expansions[0].error in caplog.text


def test_a_late_mapping_serves_the_next_query_of_either_expander(english, expander_for):
    def delay(method):
        return 0.4 * (method == "get")

    async def twice(expand):
        first = await expand(QUERY)
        await asyncio.sleep(0.5)
        return first, await expand(QUERY)

    blocking = expander_for(INDEX, live.Spy(INDEX, lambda method: time.sleep(delay(method))), timeout=0.2)
    awaiting = AsyncExpander(english, fields="*", client=Awaited(INDEX, delay), index=INDEX.name, timeout=0.2)
    expected = QUERY, expander_for(INDEX).expand(QUERY)
    assert asyncio.run(twice(lambda query: asyncio.to_thread(blocking.expand, query))) == expected
    assert asyncio.run(twice(awaiting.expand)) == expected


@pytest.mark.parametrize(("seconds", "timeout"), [(0.001, 30), (60, 0.05)])
def test_many_async_queries_take_turns(english, expander_for, seconds, timeout):
    expander = AsyncExpander(
        english, client=Awaited(INDEX, lambda _: seconds), fields="*", index=INDEX.name, timeout=timeout
    )

    async def run():
        queries = await asyncio.gather(*(expander.expand(QUERY) for _ in range(50)))
        return queries, len(asyncio.all_tasks()) - 1

    queries, left_running = asyncio.run(run())
    assert queries == [QUERY if seconds > timeout else expander_for(INDEX).expand(QUERY)] * 50
    assert left_running <= MAX_IN_FLIGHT


def test_threads_can_share_an_expander(expander_for):
    queries = [{"match": {"title": f"{word} {n}"}} for n in range(20) for word in ("sofa", "car")]
    expected = list(map(expander_for(INDEX).expand, queries))
    with ThreadPoolExecutor(2 * MAX_IN_FLIGHT) as pool:
        assert list(pool.map(expander_for(INDEX, cache_size=20).expand, queries * 3)) == expected * 3

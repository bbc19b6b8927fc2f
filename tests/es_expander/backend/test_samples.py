"""The sample of an index's words, and what is done where it does not reach."""

import asyncio
import random
import threading
import time

import pytest
from memory_index import Awaited, MemoryIndex

from es_expander import AsyncExpander
from es_expander.backend.word_sample import SampleBuilder, WordSample

FILLER = [f"garden hose {number}" for number in range(300)]
TYPO = {"match": {"title": {"query": "zorblat", "operator": "and"}}}


def test_counts_agree_with_reading_every_document():
    draw, words = random.Random(0), ["a", "as", "b", "bs", "c"]
    documents = [
        [(field, " ".join(draw.choices(words, k=draw.randint(0, 5)))) for field in "xy"] for _ in range(60)
    ]
    read = SampleBuilder()
    for document in documents:
        read.add(document)
    sample = WordSample(read, len(documents), True, lambda word: word.removesuffix("s"))

    def holding(term, fields="xy", as_written=False):
        def folded(text):
            return f" {text if as_written else text.replace('s', '')} "

        return {
            number
            for number, own in enumerate(documents)
            if any(folded(term) in folded(text) for field, text in own if field in fields)
        }

    for _ in range(200):
        term, other = (" ".join(draw.choices([*words, "d"], k=draw.randint(1, 3))) for _ in range(2))
        fields, as_written = draw.choice(["x", "y", "xy"]), draw.random() < 0.5
        assert sample.count(term, tuple(fields), as_written) == len(holding(term, fields, as_written))
        assert sample.together(term, other) == len(holding(term) & holding(other))


def test_the_first_query_of_either_expander_waits_for_the_whole_sample(english, expander_for):
    index = MemoryIndex([*FILLER, "zorblatt"])
    awaiting = AsyncExpander(
        english, fields="*", client=Awaited(index, lambda _: 0), index=index.name, timeout=30
    )
    assert expander_for(index).explain(TYPO).corrected == "zorblatt"
    assert asyncio.run(awaiting.explain(TYPO)).corrected == "zorblatt"


def test_a_slow_sample_holds_up_no_query(expander_for):
    index, answer = MemoryIndex(["red couch", *FILLER, "zorblatt"]), threading.Event()
    search = index.search
    index.search = lambda body, **_: ("search_after" in body and answer.wait(), search(body))[1]
    expander = expander_for(index, timeout=1)
    try:
        assert "red couch" in index.scores(expander.expand({"match": {"title": "sofa"}}))
    finally:
        answer.set()
    deadline = time.monotonic() + 10
    while not expander.explain(TYPO).corrected:
        assert time.monotonic() < deadline


def test_words_beyond_the_sample_are_repaired_added_and_respected(make_index, expander_for, monkeypatch):
    monkeypatch.setattr("es_expander.backend.sample_store.FIRST_DOCUMENTS", 2)
    monkeypatch.setattr("es_expander.backend.sample_store.MAX_DOCUMENTS", 2)
    index = make_index([*FILLER, "zorblatt", "red couch", "grey sofa", "gardn brand"], shards=2)
    expander = expander_for(index, fields="title")
    assert index.scores(expander.expand(TYPO)).keys() == {"zorblatt"}
    for typed in ("sofa", "soffa"):
        assert "red couch" in index.scores(expander.expand({"match": {"title": typed}}))
    assert index.scores(expander.expand({"match": {"title": "gardn"}})).keys() == {"gardn brand"}


@pytest.mark.parametrize("source", [{"enabled": False}, {"excludes": ["title"]}])
def test_a_field_that_cannot_be_read_is_counted(make_index, expander_for, server, source):
    index = make_index(["placeholder"])
    server.ask("indices.delete", index=index.name)
    server.ask(
        "indices.create",
        index=index.name,
        body={"mappings": {"_source": source, "properties": {"title": {"type": "text"}}}},
    )
    server.ask("index", index=index.name, id="couch", body={"title": "red couch"}, refresh=True)
    for typed in ("sofa", "red couuch", "sofa red"):
        query = {"match": {"title": {"query": typed, "operator": "and"}}}
        expansion = expander_for(index, fields="title").explain(query)
        assert expansion.error is None and index.scores(expansion.query).keys() == {"couch"}

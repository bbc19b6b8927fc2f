"""Pins follow the analyzer of the field."""

import live
import pytest


@pytest.mark.parametrize(("pinned", "typed"), [("velouté", "Veloute"), ("veloute", "velouté")])
def test_a_pin_ignores_accents_where_the_field_does(make_index, expander_for, opensearch_only, pinned, typed):
    analysis = {"analyzer": {"folding": {"tokenizer": "standard", "filter": ["lowercase", "asciifolding"]}}}
    fields = {"title": {"type": "text", "analyzer": "folding"}, "body": {"type": "text"}}
    index = make_index([{"title": "chicken gravy", "body": "chicken gravy"}], fields, analysis)
    expander = expander_for(index, pin={pinned: "gravy"}, max_synonyms=0)
    for field, hits in (("title", 1), ("body", 0)):
        query = {"match": {field: {"query": f"chicken {typed}", "operator": "and"}}}
        assert len(index.scores(expander.expand(query))) == hits


@pytest.mark.parametrize("access", [lambda client: client, live.as_reader])
def test_a_pin_whose_signs_the_field_drops_is_left_out(make_index, expander_for, access):
    fields = {"title": {"type": "text"}, "body": {"type": "text", "analyzer": "whitespace"}}
    index = make_index([{"id": t, "title": t, "body": t} for t in ("vitamin c", "learn c++")], fields)
    expander = expander_for(index, access(index.client), pin={"cpp": "c++"}, max_synonyms=0)
    dropped = expander.explain({"match": {"title": "cpp"}})
    assert not index.scores(dropped.query) and "'c++' was left out" in " ".join(dropped.notes)
    assert index.scores(expander.expand({"match": {"body": "cpp"}})).keys() == {"learn c++"}

"""A clause that narrows the search is never widened."""

import json

import live
import pytest
from memory_index import MemoryIndex

from es_expander import Expander
from spacy_relsim import RelsimError

PINS = {
    "acme": ["apex"],
    "private": ["confidential"],
    "sofa": ["couch", "settee"],
    "couch": ["sofa", "settee"],
}
ROWS = [
    {"id": f"{tenant} {thing}", "title": f"{colour} {thing}", "tenant": tenant, "status": status}
    for tenant, colour, status in (("acme", "red", "private"), ("apex", "grey", "confidential"))
    for thing in ("sofa", "couch", "settee", "sofa couch")
]
SHOP = MemoryIndex(ROWS)
SOFA, ACME = {"match": {"title": "sofa"}}, {"match": {"tenant": "acme"}}
ALL_OF_ACME = {row["id"] for row in ROWS if row["tenant"] == "acme"}


def must(*clauses, **more):
    return {"bool": {"must": list(clauses), **more}}


@pytest.fixture(params=["no client", "blend", "feedback"])
def make(request, english, expander_for):
    if request.param == "no client":
        return lambda fields="title": Expander(english, pin=PINS, fields=fields)
    return lambda fields="title": expander_for(SHOP, pin=PINS, ranking=request.param, fields=fields)


@pytest.mark.parametrize(
    "query",
    [
        must(SOFA, ACME),
        must(SOFA, {"match": {"status": "private"}}),
        must({"match_phrase": {"title": "sofa"}}, ACME),
        must(must(SOFA), {"dis_max": {"queries": [ACME]}}),
        must(ACME, should=[SOFA], minimum_should_match=1),
        {"bool": {"should": [SOFA, ACME], "minimum_should_match": 2}},
    ],
)
def test_a_condition_beside_the_search_text_is_kept(make, query):
    expansion = make().explain(query)
    assert SHOP.scores(query).keys() <= SHOP.scores(expansion.query).keys() <= ALL_OF_ACME
    assert any("fields=" in note for note in expansion.notes)


@pytest.mark.parametrize("client", [{}, {"client": SHOP, "index": SHOP.name}])
def test_fields_are_required_and_the_error_shows_the_line(english, client):
    with pytest.raises(RelsimError, match=r'fields=\["title", "description"\]'):
        Expander(english, **client)


@pytest.mark.parametrize(
    "condition", [{"match": {"owner": "red sofa shop"}}, {"match": {"status": "cancelled"}}]
)
def test_a_lone_condition_is_never_widened(make, condition):
    assert make().expand(condition) == condition


@pytest.mark.parametrize("fields", [["title"], "title", ["tit*"], ("title^2", "body")])
def test_fields_name_the_search_text(make, fields):
    assert SHOP.scores(make(fields=fields).expand(must(SOFA, ACME))).keys() == ALL_OF_ACME


def test_a_required_clause_is_not_widened_beside_an_optional_search(make):
    assert SHOP.scores(make().expand(must(ACME, should=[SOFA]))).keys() == ALL_OF_ACME


def test_a_filter_and_the_same_text_twice_leave_it_plain(make):
    query = must(SOFA, {"match": {"title": "Sofa"}}, filter=ACME)
    assert SHOP.scores(make().expand(query)).keys() == ALL_OF_ACME


def test_one_word_never_satisfies_two_clauses(make):
    both = [SOFA, {"match": {"title": "couch"}}]
    for query in (must(*both), {"bool": {"should": both, "minimum_should_match": 2}}):
        assert SHOP.scores(make().expand(query)).keys() == {"acme sofa couch", "apex sofa couch"}


def test_only_the_named_fields_of_a_clause_get_terms(make):
    query = {"multi_match": {"query": "acme", "fields": ["title", "tenant"]}}
    assert SHOP.scores(make(fields=["title"]).expand(query)).keys() == ALL_OF_ACME


def test_a_misspelt_name_in_fields_gets_a_note(expander_for):
    assert "no text field titel" in expander_for(SHOP, fields=["titel"]).explain(SOFA).notes[0]


def test_the_command_takes_fields(relsim):
    piped = json.dumps(must(SOFA, ACME))
    assert "Add --field" in relsim("expand", input=piped).stderr
    expanded = json.loads(relsim("expand", "--field", "title", "--pin", "acme=apex", input=piped).stdout)
    assert {"acme sofa", "acme couch"} <= SHOP.scores(expanded).keys() <= ALL_OF_ACME


@pytest.mark.parametrize("access", [lambda client: client, live.as_reader])
def test_on_a_dynamic_mapping(make_index, expander_for, access):
    index = make_index([row | {"shop": "acme"} for row in ROWS], {"shop": {"type": "keyword"}}, shards=2)
    expander = expander_for(index, access(index.client), pin=PINS, fields="title")
    for query in (ACME, {"match": {"status": "private"}}, must(SOFA, ACME)):
        assert index.scores(expander.expand(query)).keys() == ALL_OF_ACME
    beside_a_keyword = must(SOFA, {"match": {"shop": "acme"}})
    assert len(index.scores(expander.expand(beside_a_keyword))) == len(ROWS)


@pytest.mark.parametrize("access", [lambda client: client, live.as_reader, None])
def test_a_name_covers_multi_fields_but_no_children(english, make_index, expander_for, access):
    text = {"type": "text"}
    fields = {
        "title": text | {"fields": {"plain": text}},
        "rev": {"type": "nested", "properties": {"status": text}},
        "shop": {"properties": {"status": text}},
    }
    child = {"status": "confidential"}
    index = make_index([{"title": "couch", "rev": child, "shop": child}], fields)
    options = {"pin": PINS, "fields": ["title", "rev", "shop"]}
    expander = (
        expander_for(index, access(index.client), **options) if access else Expander(english, **options)
    )
    nested = {"nested": {"path": "rev", "query": {"match": {"rev.status": "private"}}}}
    for condition in (nested, {"match": {"shop.status": "private"}}):
        assert expander.expand(condition) == condition
    added = expander.explain({"multi_match": {"query": "sofa", "fields": ["title", "title.plain"]}}).added
    assert added[0].fields == ("title", "title.plain")

"""A clause that narrows the search is never widened."""

import json

import live
import pytest
from memory_index import MemoryIndex

from es_expander import Expander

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
        return lambda **options: Expander(english, pin=PINS, **options)
    return lambda **options: expander_for(SHOP, pin=PINS, ranking=request.param, **options)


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
    is_told_apart = make().ranking != "exact_first" and "match_phrase" not in str(query)
    assert SHOP.scores(expansion.query).keys() == (
        ALL_OF_ACME if is_told_apart else SHOP.scores(query).keys()
    )
    assert any("fields=" in note for note in expansion.notes)
    assert SHOP.scores(make(fields=["title"]).expand(query)).keys() <= ALL_OF_ACME


@pytest.mark.parametrize("fields", [["title"], "title", ["tit*"], ("title^2", "body")])
def test_fields_name_the_search_text(make, fields):
    assert SHOP.scores(make(fields=fields).expand(must(SOFA, ACME))).keys() == ALL_OF_ACME


def test_a_required_clause_is_not_widened_beside_an_optional_search(make):
    assert SHOP.scores(make().expand(must(ACME, should=[SOFA]))).keys() == ALL_OF_ACME


def test_a_filter_and_the_same_text_twice_leave_it_plain(make):
    query = must(SOFA, {"match": {"title": "Sofa"}}, filter=ACME)
    assert SHOP.scores(make().expand(query)).keys() == ALL_OF_ACME


@pytest.mark.parametrize("options", [{}, {"fields": ["title"]}])
def test_one_word_never_satisfies_two_clauses(make, options):
    both = [SOFA, {"match": {"title": "couch"}}]
    for query in (must(*both), {"bool": {"should": both, "minimum_should_match": 2}}):
        assert SHOP.scores(make(**options).expand(query)).keys() == {"acme sofa couch", "apex sofa couch"}


def test_only_the_named_fields_of_a_clause_get_terms(make):
    query = {"multi_match": {"query": "acme", "fields": ["title", "tenant"]}}
    assert SHOP.scores(make(fields=["title"]).expand(query)).keys() == ALL_OF_ACME


@pytest.mark.parametrize(
    "values",
    [
        ["acme", "apex", "summit"],
        ["acme-eu", "apex-us", "summit-us"],
        ["Acme Tools Ltd", "Apex Tools Ltd"] * 4,
    ],
)
def test_values_are_told_from_prose_by_the_data_and_not_the_name(expander_for, values):
    index = MemoryIndex([{"title": value, "tenant": f"a soft couch no{n}"} for n, value in enumerate(values)])
    expander, condition = expander_for(index, pin=PINS), {"match": {"title": "acme"}}
    expansion = expander.explain(condition)
    assert expansion.query == condition and "fields=" in expansion.notes[0]
    assert len(index.scores(expander.expand({"match": {"tenant": "sofa"}}))) == len(values)
    assert expander_for(index, pin=PINS, fields=["title"]).explain(condition).added


@pytest.mark.parametrize(
    "documents", [["sofa", "couch"], [{"title": t, "tenant": "acme"} for t in ["red sofa", "red couch"] * 9]]
)
def test_short_titles_count_where_no_other_field_could_hold_the_text(expander_for, documents):
    index = MemoryIndex(documents)
    assert len(index.scores(expander_for(index).expand(SOFA))) == len(documents)


def test_a_misspelt_name_in_fields_gets_a_note(expander_for):
    assert "no text field titel" in expander_for(SHOP, fields=["titel"]).explain(SOFA).notes[0]


def test_the_command_takes_fields(relsim):
    piped = json.dumps(must(SOFA, ACME))
    assert "fields=" in relsim("expand", input=piped).stderr
    expanded = json.loads(relsim("expand", "--field", "title", "--pin", "acme=apex", input=piped).stdout)
    assert {"acme sofa", "acme couch"} <= SHOP.scores(expanded).keys() <= ALL_OF_ACME


@pytest.mark.parametrize("access", [lambda client: client, live.as_reader])
def test_on_a_dynamic_mapping(make_index, expander_for, access):
    index = make_index([row | {"shop": "acme"} for row in ROWS], {"shop": {"type": "keyword"}}, shards=2)
    expander = expander_for(index, access(index.client), pin=PINS)
    for query in (ACME, {"match": {"status": "private"}}, must(SOFA, ACME)):
        assert index.scores(expander.expand(query)).keys() == ALL_OF_ACME
    beside_a_keyword = must(SOFA, {"match": {"shop": "acme"}})
    assert len(index.scores(expander.expand(beside_a_keyword))) == len(ROWS)


def test_two_fields_of_prose_wait_for_fields(expander_for):
    index = MemoryIndex([{"title": f"red couch no{n}", "maker": f"apex works no{n}"} for n in range(5)])
    query = must(SOFA, {"match": {"maker": "acme"}})
    expansion = expander_for(index, pin=PINS).explain(query)
    assert expansion.query == query and "narrow each other" in expansion.notes[0]


def test_a_field_of_values_beside_prose_in_one_clause_gets_no_terms(expander_for):
    expander = expander_for(SHOP, pin=PINS)
    expansion = expander.explain({"multi_match": {"query": "acme sofa", "fields": ["tenant", "title"]}})
    assert {addition.fields for addition in expansion.added} == {("title",)}
    query = {"multi_match": {"query": "acme", "fields": ["tenant", "title"]}}
    assert SHOP.scores(expander.expand(query)).keys() == ALL_OF_ACME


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

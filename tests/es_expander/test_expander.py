"""Without a server."""

import copy
import json

import pytest
from elasticsearch.dsl import Q

from es_expander import Expander
from es_expander.dsl.clause_count import clause_count
from es_expander.dsl.schema import Schema
from spacy_relsim import RelsimError

SOFA = {"match": {"title": "red sofa"}}


@pytest.fixture(scope="module")
def expander(english):
    return Expander(english, fields="*")


def added(expander, text):
    return [addition.term for addition in expander.explain({"match": {"title": text}}).added]


def test_the_input_is_untouched_and_shares_nothing_with_the_result(expander):
    query = {"bool": {"must": [SOFA], "filter": [{"terms": {"sku": ["a"]}}]}}
    before = copy.deepcopy(query)
    result = expander.expand(query)
    assert "couch" in json.dumps(result)
    result["bool"]["filter"][0]["terms"]["sku"].append("b")
    assert query == before


def test_dsl_objects_and_whole_search_bodies(expander):
    assert expander.expand(Q("match", title="red sofa")) == expander.expand(SOFA)
    assert expander.expand({"size": 3, "query": Q(SOFA)}) == {"size": 3, "query": expander.expand(SOFA)}
    with pytest.raises(TypeError, match="Wrap text"):
        expander.expand("red sofa")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda query: {"bool": {"must": query, "must_not": SOFA, "filter": [SOFA]}},
        lambda query: {"bool": {"should": [query, {"term": {"a": "sofa"}}]}},
        lambda query: {"dis_max": {"queries": [query], "tie_breaker": 0.1}},
        lambda query: {"function_score": {"query": query, "functions": [{"filter": SOFA, "weight": 2}]}},
        lambda query: {"nested": {"path": "p", "score_mode": "max", "query": {"bool": {"must": [query]}}}},
    ],
)
def test_clauses_are_expanded_where_they_stand(expander, wrap):
    assert expander.expand(wrap(SOFA)) == wrap(expander.expand(SOFA)) != wrap(SOFA)


@pytest.mark.parametrize(
    "query",
    [
        {"match_phrase": {"title": "red sofa"}},
        {"multi_match": {"query": "sofa", "fields": ["title"], "type": "phrase"}},
        {"multi_match": {"query": "sofa", "fields": ["title"], "type": "bool_prefix"}},
        {"multi_match": {"query": "sofa"}},
        {"query_string": {"query": "sofa"}},
        {"constant_score": {"filter": SOFA}},
        {"from_the_future": {"query": SOFA}},
        {"match": {"title": {"query": "sofa", "new_option": 1}}},
        {"match": {"title.keyword": "sofa"}},
        {"match": {"price": 7}},
        {"match": "sofa"},
        {"bool": {"must": None}},
        {},
    ],
)
def test_the_rest_is_left_alone(expander, query):
    assert expander.expand(query) == query


def test_told_field_types_and_stop_words(english):
    types = {"sku": "keyword", "tags": {"type": "text", "index_options": "docs"}}
    told = Expander(english, fields="*", field_types=types, stop_words=["The"], pin={"sofa": "love seat"})
    assert told.expand({"match": {"sku": "sofa"}}) == {"match": {"sku": "sofa"}}
    assert "match_phrase" in json.dumps(told.expand(SOFA))
    assert "match_phrase" not in json.dumps(told.expand({"match": {"tags": "sofa"}}))
    counted = {"match": {"title": {"query": "the red sofa", "minimum_should_match": "75%"}}}
    assert told.explain(counted).added
    assert "Cannot tell" in Expander(english, fields="*").explain(counted).notes[0]


@pytest.mark.parametrize(
    ("typed", "trap"),
    [
        ("Monday", "Tuesday"),
        ("January", "February"),
        ("red", "blue"),
        ("black", "white"),
        ("men", "women"),
        ("boy", "girl"),
        ("cat", "dog"),
        ("hot", "cold"),
        ("buy", "sell"),
        ("indoor", "outdoor"),
        ("north", "south"),
        ("gold", "silver"),
        ("French", "German"),
        ("summer", "winter"),
        ("increase", "decrease"),
        ("cheap", "expensive"),
        ("oak", "tree"),
        ("poodle", "dog"),
        ("sofa", "furniture"),
        ("hammer", "tool"),
    ],
)
def test_opposites_siblings_and_broader_terms_are_not_added(english, typed, trap):
    assert typed in english and trap in english
    terms = added(Expander(english, fields="*", max_synonyms=16), typed)
    assert english.vocabulary.find(trap) not in map(english.vocabulary.find, terms)


def test_synonyms_and_related_terms_come_with_the_model_s_score(english, expander):
    additions = expander.explain({"match": {"title": "dog sofa"}}).added
    assert {addition.relation for addition in additions} == {"synonym", "related"}
    assert all(addition.score == english.score(addition.typed, addition.term) for addition in additions)


@pytest.mark.parametrize("text", ["the of it", "two 12 1/2", "AB-1200x", "C++ C#", "WHAT IS IT", "", "?!"])
def test_stop_words_numbers_and_codes_are_left_alone(expander, text):
    assert added(expander, text) == []


def test_phrases_are_recognised_and_offered(expander):
    additions = expander.explain({"match": {"title": "after a (heart attack)"}}).added
    assert {addition.typed for addition in additions} == {"heart attack"}
    assert "myocardial infarction" in [addition.term for addition in additions]
    assert "myocardial infarction" not in added(expander, "heart, attack")


def test_one_added_word_never_stands_for_two_typed_ones(english):
    expander = Expander(
        english, fields="*", max_synonyms=0, pin={"sofa": ["couch", "bed"], "bed": ["couch", "cot"]}
    )
    assert added(expander, "bed sofa") == ["couch", "cot"]


def test_a_name_is_not_expanded_word_by_word_but_another_phrase_is(expander):
    assert "automobile" in added(expander, "used car") and "metropolis" not in added(
        expander, "Salt Lake City"
    )


@pytest.mark.parametrize("text", ["dress not red", "room without a sofa", "non-red"])
def test_a_negated_word_gets_nothing(expander, text):
    assert not {"red", "sofa"} & {one.typed for one in expander.explain({"match": {"title": text}}).added}
    assert added(expander, "red") and "couch" in added(expander, "sofa not red")


def test_compounds_and_inflections(expander):
    assert "bathtub" in added(expander, "bath tub")
    assert "couches" in json.dumps(expander.expand({"match": {"title": "sofas"}}))


def test_threshold_number_pins_and_blocks(english):
    assert added(Expander(english, fields="*", threshold=1), "sofa") == []
    assert added(Expander(english, fields="*", max_synonyms=1), "sofa") == ["couch"]
    assert added(Expander(english, fields="*", max_synonyms=0, pin={"X-100": ["X100"]}), "sofa x-100") == [
        "X100"
    ]
    assert added(Expander(english, fields="*", block=["Sofas"]), "sofa") == []
    assert "sofa" not in added(Expander(english, fields="*", block=["sofa"]), "couch")
    one_way = Expander(english, fields="*", block={"sofa": "couch"})
    assert "couch" not in added(one_way, "sofa") and "sofa" in added(one_way, "couch")


def test_the_weakest_synonyms_go_first_when_room_is_short(english):
    query = {"match": {"title": "big happy car doctor"}}
    full = Expander(english, fields="*").explain(query).added
    tight = Expander(english, fields="*", max_clauses=13).explain(query)
    assert 0 < len(tight.added) < len(full) and tight.added == full[: len(tight.added)]
    assert "No room" in tight.notes[0]


def test_a_fuzzy_word_counts_as_its_variants():
    query = {"multi_match": {"query": "a b", "fields": ["x", "y*"], "fuzziness": 1, "max_expansions": 7}}
    schema = Schema(Schema.from_types(dict.fromkeys(["x", "y1", "y2", "y3", "y4"], "text")).fields)
    assert clause_count(query, schema) == 2 * 5 * 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranking": "blend"}, "Give a client"),
        ({"ranking": "best"}, "no ranking"),
        ({"index": "products"}, "go together"),
        ({"threshold": 70}, "from 0 to 1"),
        ({"timeout": 0}, "above 0"),
        ({"pin": ["a"]}, "pin is no dict"),
        ({"pin": {"a": 3}}, "take terms"),
        ({"block": [None]}, "take terms"),
        ({"threshold": "0.7"}, "Give a number"),
        ({"max_synonyms": "3"}, "Give a whole number"),
        ({"field_types": ["sku"]}, "is no dict"),
        ({"fields": []}, "names no field"),
        ({"stop_words": "the"}, "list of words"),
    ],
)
def test_faulty_options(english, options, message):
    with pytest.raises(RelsimError, match=message):
        Expander(english, **options)


def test_the_model_is_never_asked_about_a_very_long_word(english):
    model, asked = copy.copy(english), []
    model.vocabulary = copy.copy(english.vocabulary)
    model.vocabulary.key = lambda text: asked.append(text) or english.vocabulary.key(text)
    expander = Expander(model, fields="*")
    assert "couch" in added(expander, "sofa " + "x" * 5000) and max(map(len, asked)) < 200
    assert "10,000 characters" in expander.explain({"match": {"title": "sofa " + "x" * 20_000}}).notes[0]


@pytest.mark.parametrize("depth", [25, 45, 1000])
@pytest.mark.parametrize("wrap", [lambda q: {"bool": {"must": [q]}}, lambda q: Q("bool", must=[q])])
def test_a_very_deep_query_is_left_alone(expander, wrap, depth):
    query = SOFA
    for _ in range(depth):
        query = wrap(query)
    expansion = expander.explain(query)
    assert not expansion.added and (expansion.query is query or expansion.query == Q(query).to_dict())


def test_a_field_of_ngrams_can_be_named_without_a_client(english):
    assert Expander(english, fields="*", field_types={"title": "ngram"}).expand(SOFA) == SOFA


@pytest.mark.parametrize(
    ("script", "limit", "is_expanded"),
    [
        ("1/(1+_score)", {"min_score": 0.3}, False),
        ({"id": "stored"}, {"min_score": 0.3}, False),
        ({"source": "10 - _score"}, {}, False),
        ("Math.log(_score)", {}, False),
        ("1/(1+_score)", {}, False),
        ("Math.log(2 * _score)", {}, False),
        ("doc['review_score'].value", {"min_score": 0.3}, True),
    ],
)
def test_a_script_that_reads_the_score(expander, script, limit, is_expanded):
    scored = {"query": SOFA, "boost_mode": "replace"}
    for body in (
        {"query": {"function_score": scored | {"script_score": {"script": script}}}, **limit},
        {"function_score": scored | {"functions": [{"script_score": {"script": script}}], **limit}},
    ):
        expansion = expander.explain(body)
        assert (expansion.query != body) == is_expanded == ("script" not in "".join(expansion.notes))


@pytest.mark.parametrize(
    ("query", "limit"),
    [
        (
            {"bool": {"should": [{"query_string": {"query": "sofa OR rug " * 150}}] * 500}},
            "10,000 characters",
        ),
        (
            {
                "multi_match": {
                    "query": "sofa c",
                    "type": "bool_prefix",
                    "fields": list(map(str, range(1000))),
                }
            },
            "100 fields",
        ),
    ],
)
def test_a_query_past_a_limit_is_left_alone(expander, query, limit):
    expansion = expander.explain(query)
    assert expansion.query == query and limit in expansion.notes[0]

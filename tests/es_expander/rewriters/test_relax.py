"""`relax` on a live server."""

from functools import partial

import live
import pytest
import shop

from es_expander import Expander
from spacy_relsim import RelsimError

SOFAS = [f"grey sofa model{number}" for number in range(12)]


@pytest.fixture(scope="module")
def index(make_index):
    titles = [*SOFAS, "velvet sofa with a very long name indeed", *(f"velvet throw {n}" for n in range(10))]
    documents = [
        {"id": title, "title": title, "sku": "public", "body": "new", "reviews": [{"text": title}]}
        for title in [*titles, *(f"lawn mower {number}" for number in range(30))]
    ]
    return make_index([*documents, {"id": "hidden", "title": "sofa", "sku": "private", "body": "used"}])


@pytest.fixture(scope="module")
def relaxing(expander_for, index):
    return partial(expander_for, index, relax=True, fields=["title", "reviews.text"], repair=False)


def match(text, field="title", **options):
    return {"match": {field: {"query": text, "operator": "and", **options}}}


def test_it_is_off_by_default(expander_for, index):
    assert not index.scores(expander_for(index).expand(match("sofa zzzq")))


@pytest.mark.parametrize("options", [{}, {"operator": "or", "minimum_should_match": "100%"}])
def test_the_thing_sought_stays_and_full_matches_lead(relaxing, index, options):
    expansion = relaxing().explain(match("velvet sofa", **options))
    first, *rest = index.scores(expansion.query)
    assert first.startswith("velvet sofa") and set(rest) == {*SOFAS, "hidden"}
    assert expansion.notes == ["Few hits hold all the words, so later ones may lack 'velvet'."]


def test_a_full_page_is_left_alone_at_the_cost_of_one_search(relaxing, expander_for, index):
    expander = relaxing(client=(spy := live.Spy(index.client)))
    expander.expand(match("grey sofa"))
    spy.calls.clear()
    assert index.scores(expander.expand(match("grey sofa"))).keys() == set(SOFAS)
    assert spy.calls == ["search"]
    assert "hidden" in index.scores(expander.expand({"query": match("grey sofa"), "size": 50})["query"])


@pytest.mark.parametrize(
    "condition",
    [
        {"filter": {"term": {"sku": "public"}}},
        {"must_not": match("used", "body")},
        {"must": [match("sofa zzzq"), match("new", "body")]},
    ],
)
def test_conditions_still_hold(relaxing, index, condition):
    found = index.scores(relaxing().expand({"bool": {"must": match("sofa zzzq"), **condition}}))
    assert set(SOFAS) <= found.keys() and "hidden" not in found


def test_another_clause_is_never_relaxed(relaxing, index):
    query = {"bool": {"must": [match("sofa"), match("new zzzq", "body")]}}
    assert not index.scores(relaxing().expand(query))


def test_a_nested_clause(relaxing, index):
    query = {"nested": {"path": "reviews", "query": match("grey sofa zzzq", "reviews.text")}}
    assert index.scores(relaxing().expand(query)).keys() == set(SOFAS)


@pytest.mark.parametrize("mode", ["replace", "min", "multiply"])
def test_strict_hits_lead_whatever_a_wrapper_does_to_scores(relaxing, index, mode):
    random = [{"random_score": {"seed": 1, "field": "_seq_no"}}]
    query = {"function_score": {"query": match("velvet sofa"), "functions": random, "boost_mode": mode}}
    first, *rest = index.scores(relaxing().expand(query))
    assert first.startswith("velvet sofa") and set(rest) >= set(SOFAS)


def test_scores_that_are_mixed_with_a_vector_search_are_left_alone(relaxing):
    knn = {"field": "vector", "query_vector": [1, 2], "k": 5}
    retrievers = [{"retriever": {"standard": {"query": match("sofa zzzq")}}}, {"retriever": {"knn": knn}}]
    for body in (
        {"query": match("sofa zzzq"), "knn": knn},
        {"retriever": {"linear": {"retrievers": retrievers}}},
    ):
        assert "mixed with others" in relaxing().explain(body).notes[-1]


def test_what_it_leaves_alone_gets_a_note(relaxing, index):
    typed = {
        "simple_query_string": {"query": "sofa zzzq -grey", "fields": ["title"], "default_operator": "and"}
    }
    for body in (
        {"query": match("sofa zzzq"), "min_score": 0.1},
        {"query": typed},
        {"query": match("sofa not grey zzzq")},
    ):
        expansion = relaxing().explain(body)
        assert "not relaxed" in expansion.notes[-1] and not index.scores(**expansion.query)


def test_related_words_fill_what_is_left_and_are_not_highlighted(distilled, make_index):
    index = make_index(shop.TITLES)
    expander = Expander(
        distilled, client=index.client, index=index.name, fields="title", relax=True, timeout=30
    )
    expansion = expander.explain(match("acme"))
    hits = index.hits(expansion.query, highlight={"fields": {"title": {}}})
    assert ["acme" in hit["_id"] for hit in hits[:10]] == [True] * 2 + [False] * 8
    assert ["highlight" in hit for hit in hits] == ["acme" in hit["_id"] for hit in hits]
    assert "may hold only 'kettle'" in expansion.notes[-1]


def test_it_needs_a_client(english, relsim):
    assert "Add --url" in relsim("expand", "sofa", "--relax").stderr
    with pytest.raises(RelsimError, match="Give a client"):
        Expander(english, fields="*", relax=True)


def test_the_thing_sought_may_be_a_verb_too(expander_for, make_index):
    index = make_index(
        [*(f"ladies briefcase {n}" for n in range(3)), *(f"steel watch {n}" for n in range(40))]
    )
    found = index.scores(expander_for(index, fields="title", relax=True).expand(match("ladies watch")))
    assert found and all("watch" in title for title in found)


@pytest.mark.parametrize(("typed", "titles"), [("velvet soffa", {"grey sofa"}), ("ring doorbell", set())])
def test_the_thing_sought_may_be_misspelt_or_not_stocked(expander_for, make_index, typed, titles):
    index = make_index(["grey sofa", "velvet cushion", "gold ring"])
    assert index.scores(expander_for(index, fields="title", relax=True).expand(match(typed))).keys() == titles

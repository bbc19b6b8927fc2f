"""The feedback ranking on a live server."""

from functools import partial

import live
import pytest

from es_expander import Expander
from spacy_relsim import RelsimError


@pytest.fixture(scope="module")
def feedback(expander_for):
    return partial(expander_for, ranking="feedback")


def match(text, **options):
    return {"match": {"title": {"query": text, **options}}}


def learned(expansion):
    return {addition.term for addition in expansion.added if addition.relation == "feedback"}


@pytest.fixture(scope="module")
def library(make_index):
    titles = ["kettle spout descaler", "kettle spout whistle", "descaler for the spout", "lawn mower"]
    titles += ["cheap hotel breakfast", "cheap or expensive hotel breakfast", "expensive yacht"]
    titles += ["oak table lamp", "table oak lamp", "quux quux quux quux", "quux zork and more words here"]
    documents = [{"id": title, "title": title, "sku": "public"} for title in titles]
    documents += [{"id": "secret", "title": "kettle merger", "sku": "private"}]
    documents += [{"id": f"review {n}", "reviews": [{"text": text}]} for n, text in enumerate(titles[:3])]
    return make_index([*documents, *({"title": f"filler{n} item"} for n in range(30))])


def test_it_learns_the_words_that_the_top_hits_share(feedback, library):
    expansion = feedback(library).explain(match("kettle"))
    assert {"spout", "descaler"} <= learned(expansion)
    plain, scores = library.scores(match("kettle")), library.scores(expansion.query)
    assert all(scores[key] > score for key, score in plain.items())
    assert "descaler for the spout" not in scores


def test_typed_words_count_more_in_their_order(feedback, library):
    plain = library.scores(match("oak table"))
    scores = library.scores(feedback(library).expand(match("oak table")))
    assert plain["oak table lamp"] == plain["table oak lamp"]
    assert scores["oak table lamp"] > scores["table oak lamp"]


def test_it_adds_no_opposite_and_nothing_blocked(feedback, library):
    assert learned(feedback(library).explain(match("cheap"))) == {"hotel", "breakfast"}
    for block in (["hotel"], {"cheap": "hotel"}):
        assert learned(feedback(library, block=block).explain(match("cheap"))) == {"breakfast"}
    assert not learned(feedback(library, block=["cheap"]).explain(match("cheap")))


@pytest.mark.parametrize(
    "query",
    [
        match("kettle"),
        match("kettle", operator="and"),
        {"function_score": {"query": match("kettle"), "boost_mode": "replace"}},
        {"bool": {"must": [match("kettle"), {"match_phrase": {"title": "spout"}}]}},
        match("kettle spout", minimum_should_match=2),
        {"bool": {"must": [match("kettle"), match("spout")]}},
    ],
)
def test_it_only_reorders(feedback, library, query):
    expansion = feedback(library, fields=["title"]).explain(query)
    assert learned(expansion)
    assert library.scores(expansion.query).keys() == library.scores(query).keys()


def test_under_a_sort_it_adds_no_hit(feedback, library):
    body = feedback(library).expand({"query": match("kettle"), "sort": ["sku"]})
    assert library.scores(body["query"]).keys() == library.scores(match("kettle")).keys()


def test_no_word_comes_from_a_document_that_a_filter_hides(feedback, library):
    expander, public = feedback(library), {"term": {"sku": "public"}}
    assert "merger" in learned(expander.explain(match("kettle")))
    for query in (
        {"bool": {"must": match("kettle"), "filter": public}},
        {"query": match("kettle"), "post_filter": public},
    ):
        assert learned(expander.explain(query)) == {"spout", "descaler", "whistle"}


def test_a_nested_clause_learns_from_its_own_field(feedback, library):
    query = {"nested": {"path": "reviews", "query": {"match": {"reviews.text": "kettle"}}}}
    expansion = feedback(library).explain(query)
    assert "spout" in learned(expansion) and len(library.scores(expansion.query)) == 2


def test_the_boost_and_the_name_cover_the_whole_clause(feedback, library):
    expander = feedback(library, pin={"kettle": "mower"})
    single = library.scores(expander.expand(match("kettle")))
    hits = library.hits(expander.expand(match("kettle", boost=3, _name="mine")))
    assert {hit["_id"]: hit["_score"] / 3 for hit in hits} == pytest.approx(single, rel=1e-3)
    assert all(hit["matched_queries"] == ["mine"] for hit in hits)


def test_it_keeps_to_the_clause_limit(feedback, library):
    assert len(learned(feedback(library, max_clauses=6).explain(match("kettle")))) == 1
    expansion = feedback(library).explain(match("kettle " * 101))
    assert not learned(expansion) and "too long for related words" in expansion.notes[-1]


def test_a_failed_first_search_gives_the_original(feedback, library):
    spy = live.Spy(library.client)
    expander = feedback(library, spy)
    expander.expand(match("kettle"))
    spy.calls.clear()
    assert learned(expander.explain(match("kettle"))) and spy.calls == []

    def fail(method):
        raise live.HttpError(503)

    spy.before = fail
    assert expander.expand(match("spout")) == match("spout")


def test_it_needs_a_client(english, relsim):
    assert "Add --url" in relsim("expand", "sofa", "--ranking", "feedback").stderr
    with pytest.raises(RelsimError, match="Give a client"):
        Expander(english, fields="*", ranking="feedback")


@pytest.mark.parametrize("in_body", [True, False])
def test_what_min_score_hides_lends_no_word_and_stays_hidden(feedback, library, in_body):
    least = library.scores(match("kettle"))["secret"] - 0.01
    limited = {"query": match("kettle"), "min_score": least}
    expansion = feedback(library).explain(limited if in_body else {"query": {"function_score": limited}})
    assert learned(expansion) == {"merger"}
    assert library.scores(**expansion.query).keys() == {"secret"}


def test_a_nested_child_that_the_query_hides_lends_no_word(feedback, make_index):
    index = make_index([{"reviews": [{"text": "fine kettle"}, {"text": "private merger"}]}])
    shown = {"must": {"match": {"reviews.text": "kettle"}}, "must_not": {"term": {"reviews.text": "private"}}}
    assert "merger" not in learned(
        feedback(index).explain({"nested": {"path": "reviews", "query": {"bool": shown}}})
    )


def test_its_words_are_not_highlighted_and_markup_lends_none(feedback, make_index):
    index = make_index(["kettle &amp; spout", "kettle <strong>spout</strong> &amp; lid", "lawn mower"])
    expansion = feedback(index).explain(match("kettle"))
    assert learned(expansion) == {"spout", "lid"}
    for hit in index.hits(expansion.query, highlight={"fields": {"title": {}}}):
        assert hit["highlight"]["title"][0].count("<em>") == 1

"""The feedback ranking on a live server."""

import live
import pytest

from es_expander import Expander
from spacy_relsim import RelsimError


def expander_for(english, index, client=None, **options):
    options = {"ranking": "feedback", "timeout": 30, **options}
    return Expander(english, client=client or index.client, index=index.name, **options)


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


def test_it_finds_what_shares_the_top_hits_words_and_ranks_that_last(english, library):
    expansion = expander_for(english, library).explain(match("kettle"))
    found = list(library.scores(expansion.query))
    assert {"spout", "descaler"} <= learned(expansion)
    assert found[3:] == ["descaler for the spout"]


def test_typed_words_count_more_in_their_order(english, library):
    plain = library.scores(match("oak table"))
    scores = library.scores(expander_for(english, library).expand(match("oak table")))
    assert plain["oak table lamp"] == plain["table oak lamp"]
    assert scores["oak table lamp"] > scores["table oak lamp"]


def test_it_adds_no_opposite_and_nothing_blocked(english, library):
    assert learned(expander_for(english, library).explain(match("cheap"))) == {"hotel", "breakfast"}
    for block in (["hotel"], {"cheap": "hotel"}):
        assert learned(expander_for(english, library, block=block).explain(match("cheap"))) == {"breakfast"}
    assert not learned(expander_for(english, library, block=["cheap"]).explain(match("cheap")))


@pytest.mark.parametrize(
    "query",
    [
        match("kettle", operator="and"),
        match("kettle spout", minimum_should_match=2),
        {"bool": {"must": [match("kettle"), match("spout")]}},
    ],
)
def test_where_words_are_required_it_only_reorders(english, library, query):
    expansion = expander_for(english, library).explain(query)
    assert learned(expansion)
    assert library.scores(expansion.query).keys() == library.scores(query).keys()


def test_under_a_sort_it_adds_no_hit(english, library):
    body = expander_for(english, library).expand({"query": match("kettle"), "sort": ["sku"]})
    assert library.scores(body["query"]).keys() == library.scores(match("kettle")).keys()


def test_no_word_comes_from_a_document_that_a_filter_hides(english, library):
    expander, public = expander_for(english, library), {"term": {"sku": "public"}}
    assert "merger" in learned(expander.explain(match("kettle")))
    for query in (
        {"bool": {"must": match("kettle"), "filter": public}},
        {"query": match("kettle"), "post_filter": public},
    ):
        assert learned(expander.explain(query)) == {"spout", "descaler", "whistle"}


def test_a_nested_clause_learns_from_its_own_field(english, library):
    query = {"nested": {"path": "reviews", "query": {"match": {"reviews.text": "kettle"}}}}
    assert len(library.scores(expander_for(english, library).expand(query))) == 3


def test_the_boost_and_the_name_cover_the_whole_clause(english, library):
    expander = expander_for(english, library, pin={"kettle": "mower"})
    single = library.scores(expander.expand(match("kettle")))
    hits = library.hits(expander.expand(match("kettle", boost=3, _name="mine")))
    assert {hit["_id"]: hit["_score"] / 3 for hit in hits} == pytest.approx(single, rel=1e-3)
    assert all(hit["matched_queries"] == ["mine"] for hit in hits)


def test_it_keeps_to_the_clause_limit(english, library):
    assert len(learned(expander_for(english, library, max_clauses=6).explain(match("kettle")))) == 1
    expansion = expander_for(english, library).explain(match("kettle " * 60))
    assert not learned(expansion) and "too long for feedback" in expansion.notes[-1]


def test_a_failed_first_search_gives_the_original(english, library):
    spy = live.Spy(library.client)
    expander = expander_for(english, library, spy)
    expander.expand(match("kettle"))
    spy.calls.clear()
    assert learned(expander.explain(match("kettle"))) and spy.calls == ["search"]

    def fail(method):
        raise live.HttpError(503)

    spy.before = fail
    assert expander.expand(match("kettle")) == match("kettle")


def test_it_needs_a_client(english, relsim):
    assert "Add --url" in relsim("expand", "sofa", "--ranking", "feedback").stderr
    with pytest.raises(RelsimError, match="Give a client"):
        Expander(english, ranking="feedback")

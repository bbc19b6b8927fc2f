"""Related words from a trained model, on a live server."""

import live
import pytest
import shop
from deciding import decided

from es_expander import Expander
from spacy_relsim import Decision, RelsimError, train


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(shop.TITLES)


@pytest.fixture(scope="module")
def expander(distilled, index):
    def make(model=distilled, client=index.client, **options):
        return Expander(model, client=client, index=index.name, fields="title", timeout=30, **options)

    return make


def match(text, **options):
    return {"match": {"title": {"query": text, **options}}}


def related(expansion):
    return {one.term for one in expansion.added if one.relation == "related"}


@pytest.mark.parametrize("has_vectors", [True, False])
def test_they_order_the_hits_and_add_none(expander, index, english, distilled, has_vectors):
    model = distilled if has_vectors else train(shop.TITLES, base=english, workers=1)
    plain = index.scores(match("kettle"))
    scores = index.scores(expander(model).expand(match("kettle")))
    assert scores.keys() == index.scores(expander(model, ranking="blend").expand(match("kettle"))).keys()
    assert plain["acme kettle spout"] == plain["acme kettle mulch"]
    assert scores["acme kettle spout"] > scores["acme kettle mulch"]


def test_they_are_not_highlighted(expander, index):
    expansion = expander().explain(match("spout"))
    assert "kettle" in related(expansion)
    for hit in index.hits(expansion.query, highlight={"fields": {"title": {}}}):
        assert hit["highlight"]["title"][0].count("<em>") == 1


@pytest.mark.parametrize("options", [{}, {"analyzer": "simple"}])
def test_they_cost_one_search_and_are_cached(expander, index, options):
    own = expander(client=(spy := live.Spy(index.client)))
    own.expand(match("mower", **options))
    for searches in (1, 0):
        spy.calls.clear()
        assert related(own.explain(match("spout infuser", **options)))
        assert spy.calls.count("search") == searches


def test_they_follow_the_index_and_not_the_training(distilled, make_index):
    index = make_index([f"kettle zzlime {word}" for word in ("spout", "whistle", "teapot")] + shop.GARDEN)
    expander = Expander(distilled, client=index.client, index=index.name, fields="title", timeout=30)
    assert (
        {"zzlime", "spout"}
        <= related(expander.explain(match("kettle")))
        <= {"zzlime", "spout", "whistle", "teapot"}
    )


def test_what_is_never_offered(expander, distilled):
    found = related(expander().explain(match("hot")))
    assert {"kettle", "spout"} <= found and found.isdisjoint({"cold", "bitch", "amp"})
    rejected = decided(distilled, [Decision("hot", "spout", False)])
    assert related(expander(rejected).explain(match("hot"))) == found - {"spout"}
    assert "spout" in related(expander().explain(match("hot kettle")))
    for block in (["spout"], {"hot": "spout"}, {"hot kettle": "spout"}):
        assert "spout" not in related(expander(block=block).explain(match("hot kettle")))


def test_they_lift_no_document_over_a_min_score(expander, index):
    body = {"query": match("kettle"), "min_score": index.scores(match("kettle"))["acme kettle spout"] - 0.01}
    expansion = expander().explain(body)
    assert related(expansion)
    assert index.scores(**expansion.query).keys() == index.scores(**body).keys()


def test_the_encoder_reads_a_word_that_the_model_lacks(expander, index):
    assert not index.scores(expander(relax=True).expand(match("zzbrew")))
    found = index.scores(expander(relax=True, encoder=shop.encoder).expand(match("zzbrew")))
    assert "kettle teapot spout" in found
    assert not index.scores(
        expander(relax=True, encoder=shop.encoder, approved_only=True).expand(match("zzbrew"))
    )


def test_an_encoder_that_fails_breaks_no_search(expander, index):
    def encoder(texts):
        return 1 / 0 if texts == ["kettle"] else shop.encoder(texts)

    expansion = expander(encoder=encoder).explain(match("kettle"))
    assert "ZeroDivisionError" in expansion.notes[-1] and index.scores(expansion.query)


def test_an_encoder_that_does_not_fit_is_refused(expander, english):
    for options, message in [
        ({"model": english, "encoder": shop.encoder}, "--encoder MODEL"),
        ({"encoder": lambda texts: -shop.encoder(texts)}, "another encoder"),
        ({"encoder": shop.encoder, "ranking": "blend"}, "'relevance'"),
        ({"encoder": 3}, "Give a folder"),
    ]:
        with pytest.raises(RelsimError, match=message):
            expander(**options)


def test_a_new_product_with_only_a_title_is_not_buried(distilled, make_index):
    text = " ".join([*shop.KITCHEN[1:], *(f"feature{n}" for n in range(30))])
    index = make_index(
        [
            {"id": "new", "title": "kettle"},
            *({"title": "kettle pro", "body": text} for _ in range(20)),
            *shop.GARDEN * 9,
        ]
    )
    expander = Expander(
        distilled, client=index.client, index=index.name, fields=["title", "body"], timeout=30
    )
    query = {"multi_match": {"query": "kettle", "fields": ["title", "body"]}}
    assert related(expansion := expander.explain(query))
    assert next(iter(index.scores(query))) == "new" == next(iter(index.scores(expansion.query)))

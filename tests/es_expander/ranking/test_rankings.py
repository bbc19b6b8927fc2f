"""What expanded queries find on a live server, and in what order."""

import random

import live
import pytest

from es_expander import Expander

PINS = {"sofa": ["couch", "settee", "love seat"], "red": ["crimson"], "running shoes": ["trainers"]}
RANKINGS = pytest.mark.parametrize("ranking", ["relevance", "blend", "exact_first"])
WORDS = ["red", "crimson", "grey", "sofa", "couch", "settee", "love", "seat", "running", "shoes", "trainers"]
WORDS += ["wi-fi", "the", "of", "kettle", "12", "😀"]


def expander_for(english, index, client=None, **options):
    options = {"pin": PINS, "max_synonyms": 0, "timeout": 30, "fields": "*", **options}
    return Expander(english, client=client or index.client, index=index.name, **options)


def match(text, field="title", **options):
    return {"match": {field: {"query": text, **options}}}


@pytest.fixture(scope="module")
def shop(make_index):
    titles = ["red sofa", "red couch", "red settee", "grey sofa", "crimson couch", "red kettle", "sofa sofa"]
    titles += ["sofa couch", "couch settee", "grey couch", "love seat", "seat love", "red sofas", "trainers"]
    documents = [{"id": t, **dict.fromkeys(("title", "tags", "whole", "sku"), t)} for t in titles]
    documents += [{"id": f"filler {n}", "title": f"plain{n} sofa"} for n in range(40)]
    return make_index([*documents, {"id": "reviewed", "reviews": [{"text": "a red couch"}]}])


@pytest.fixture(scope="module")
def jumble(make_index, server):
    """On several shards, with an alias and nested children. OpenSearch adds the richer analyzers."""
    draw, is_rich = random.Random(0), not hasattr(server.client, "options")
    rich = live.RICH_FIELDS if is_rich else dict.fromkeys(live.RICH_FIELDS, live.FIELDS["body"])

    def text():
        return " ".join(draw.choices(WORDS, k=draw.randint(1, 5)))

    documents = [
        {field: text() for field in ("title", "summary", "body", "tags", "whole", "sku", *rich)}
        | {"reviews": [{"text": text()} for _ in range(3)]}
        for _ in range(300)
    ]
    fields = live.FIELDS | rich | {"name": {"type": "alias", "path": "title"}}
    return make_index(documents, fields, live.RICH_ANALYSIS if is_rich else live.ANALYSIS, shards=3)


def random_query(draw):
    words = draw.choices([*WORDS, "sofa", "red", "running shoes", "kettle,", "&"], k=draw.randint(1, 5))
    options = {"query": " ".join(words)}
    options |= draw.choice(
        [{}, {"operator": "AND"}, {"minimum_should_match": draw.choice([2, "75%", "2<-25%", -1])}]
    )
    options |= draw.choice([{}, {"boost": 3, "_name": "mine"}])
    kind = draw.choice(["match", "nested", "best_fields", "most_fields", "cross_fields", "combined_fields"])
    if kind == "combined_fields":
        return {kind: {**options, "fields": ["title^2", "summary"]}}
    options |= draw.choice([{}, {"zero_terms_query": "all"}, {"analyzer": "stopping"}])
    if kind != "cross_fields":
        options |= draw.choice([{}, {}, {"fuzziness": "AUTO"}])
    if kind == "match":
        return {kind: {draw.choice(["title", "body", "tags", "whole", "name", *live.RICH_FIELDS]): options}}
    if kind == "nested":
        nested = {"path": "reviews", "score_mode": draw.choice(["avg", "min", "max", "sum"])}
        return {kind: {**nested, "query": {"match": {"reviews.text": options}}, "inner_hits": {"size": 0}}}
    names = ["title^3", "su*", "body^0.5", "tags", "whole", "sku", "name", *live.RICH_FIELDS]
    fields = draw.sample(names, draw.randint(1, 4))
    return {
        "multi_match": {**options, "type": kind, "fields": fields, **draw.choice([{}, {"tie_breaker": 0.3}])}
    }


@pytest.mark.parametrize("access", ["full", "read", "none"])
@RANKINGS
def test_no_hit_is_ever_lost_and_only_synonyms_add_any(english, jumble, ranking, access):
    def expander_with(pins):
        if access == "none":
            types = live.FIELDS | {"whole": "keyword"} | dict.fromkeys(("grams", "start", "pairs"), "ngram")
            return Expander(english, fields="*", pin=pins, max_synonyms=0, field_types=types)
        client = live.as_reader(jumble.client) if access == "read" else None
        return expander_for(english, jumble, client, ranking=ranking, pin=pins)

    real, draw, grown = expander_with(PINS), random.Random(f"{ranking} {access}"), 0
    # A word that is its own synonym makes the slots, and must change nothing.
    idle = expander_with({word: f"{word}," for word in ("sofa", "red")})
    for _ in range(90):
        query = random_query(draw)
        expansion = real.explain(query)
        before, after = jumble.scores(query), jumble.scores(expansion.query)
        assert expansion.error is None
        # No score falls, so no min_score can lose a hit.
        assert all(after.get(key, -1) >= score - 1e-4 for key, score in before.items()), query
        assert jumble.scores(idle.expand(query)).keys() == before.keys(), query
        added = [score for key, score in after.items() if key not in before]
        if added and before and real.ranking == "exact_first" and "nested" not in query:
            assert min(after[key] for key in before) > max(added), query
        grown += bool(added)
    assert grown >= 15


@pytest.mark.parametrize("access", ["full", "read"])
def test_feedback_only_orders_the_hits(english, jumble, access):
    client = live.as_reader(jumble.client) if access == "read" else None
    blend, feedback = (expander_for(english, jumble, client, ranking=name) for name in ("blend", "feedback"))
    draw, reordered = random.Random(access), 0
    for _ in range(50):
        body = {"query": random_query(draw), **draw.choice([{}, {"min_score": 0.8}])}
        expansion = feedback.explain(body)
        before, after = jumble.scores(**blend.expand(body)), jumble.scores(**expansion.query)
        assert expansion.error is None and before.keys() == after.keys(), body
        reordered += list(before) != list(after)
    assert reordered >= 15


@pytest.mark.parametrize("score_mode", ["avg", "min"])
@RANKINGS
def test_a_child_with_a_synonym_does_not_sink_its_parent(english, make_index, ranking, score_mode):
    children = {"both": ["red sofa", "red couch"], "couch": ["old couch"]}
    index = make_index(
        [{"id": key, "reviews": [{"text": text} for text in own]} for key, own in children.items()]
    )
    query = {
        "nested": {
            "path": "reviews",
            "score_mode": score_mode,
            "query": match("sofa", "reviews.text"),
            "inner_hits": {},
        }
    }
    expanded = expander_for(english, index, ranking=ranking).expand(query)
    assert "both" in index.scores(expanded, min_score=index.scores(query)["both"] - 1e-4)
    shown = {
        hit["_id"]: hit["inner_hits"]["reviews"]["hits"]["total"]["value"] for hit in index.hits(expanded)
    }
    assert shown == {"both": 2, "couch": 1}


def test_the_packaged_model_finds_the_red_couch(english, shop):
    query = match("the red sofa", operator="and")
    found = list(
        shop.scores(
            Expander(english, fields="*", client=shop.client, index=shop.name, timeout=30).expand(query)
        )
    )
    assert found[0] == "red sofa" and "red couch" in found and "red kettle" not in found


@RANKINGS
@pytest.mark.parametrize("options", [{}, {"fuzziness": 2}, {"operator": "and"}])
def test_the_typed_word_beats_a_rare_synonym(english, shop, ranking, options):
    scores = shop.scores(expander_for(english, shop, ranking=ranking).expand(match("sofa", **options)))
    assert scores["red sofa"] > max(scores["red couch"], scores["red settee"], scores["love seat"])


@RANKINGS
def test_only_the_best_synonym_counts(english, shop, ranking):
    scores = shop.scores(expander_for(english, shop, ranking=ranking).expand(match("sofa")))
    assert scores["couch settee"] == max(scores["red couch"], scores["red settee"])
    assert scores["sofa couch"] == scores["grey sofa"] < scores["sofa sofa"]


@RANKINGS
def test_minimum_should_match_counts_what_was_typed(english, shop, ranking):
    expander = expander_for(english, shop, ranking=ranking)
    found = shop.scores(expander.expand(match("the red sofa", minimum_should_match=2)))
    assert found.keys() == {"red sofa", "red couch", "red settee", "crimson couch"}
    assert "grey couch" in shop.scores(expander.expand(match("the sofa", minimum_should_match=2)))


@RANKINGS
def test_multiword_synonyms_match_as_phrases_and_phrases_have_synonyms(english, shop, ranking):
    expander = expander_for(english, shop, ranking=ranking)
    found = shop.scores(expander.expand(match("sofa")))
    assert "love seat" in found and "seat love" not in found
    assert shop.scores(expander.expand(match("running shoes", operator="and"))).keys() == {"trainers"}


@RANKINGS
def test_fuzziness_stays_on_typed_words_and_only_there(english, shop, ranking):
    expander = expander_for(english, shop, ranking=ranking, pin={"sofa": ["couch", "settle"]})
    found = shop.scores(expander.expand(match("rad sofa", operator="and", fuzziness=1)))
    assert found.keys() == {"red sofa", "red sofas", "red couch"}


@RANKINGS
def test_boost_name_and_highlights(english, shop, ranking):
    expander = expander_for(english, shop, ranking=ranking)
    single = shop.scores(expander.expand(match("sofa")))
    hits = shop.hits(
        expander.expand(match("sofa", boost=3, _name="mine")), highlight={"fields": {"title": {}}}
    )
    assert {hit["_id"]: hit["_score"] / 3 for hit in hits} == pytest.approx(single, rel=1e-4)
    assert all(hit["matched_queries"] == ["mine"] for hit in hits)
    marked = {hit["_id"]: hit["highlight"]["title"][0] for hit in hits}
    assert (marked["red couch"], marked["red sofa"]) == ("red <em>couch</em>", "red <em>sofa</em>")


def test_blend_keeps_the_score_of_a_document_without_synonyms(english, shop):
    before, after = (
        shop.scores(q)
        for q in (match("red sofa"), expander_for(english, shop, ranking="blend").expand(match("red sofa")))
    )
    assert (after["red sofa"], after["red kettle"]) == pytest.approx(
        (before["red sofa"], before["red kettle"])
    )


@RANKINGS
@pytest.mark.parametrize("words", [30, 200, 900])
def test_long_queries_stay_within_the_clause_limit(english, jumble, ranking, words):
    text = " ".join(f"sofa word{number}" for number in range(words // 2))
    expansion = expander_for(english, jumble, ranking=ranking).explain(match(text))
    assert jumble.scores(match(text)).keys() <= jumble.scores(expansion.query).keys()
    assert bool(expansion.added) == (words < 900)


@RANKINGS
def test_text_is_never_query_syntax(english, shop, ranking):
    expander = expander_for(english, shop, ranking=ranking, pin={"sofa": ["couch", "kettle OR *:*", '/a"(']})
    found = shop.scores(expander.expand(match('sofa / AND (title:"')))
    assert "red couch" in found and "red kettle" not in found


@pytest.mark.parametrize("access", [lambda client: client, live.as_reader])
def test_nested_keyword_and_positionless_fields(english, shop, access):
    expander = expander_for(english, shop, access(shop.client))
    nested = {"nested": {"path": "reviews", "query": match("red sofa", "reviews.text", operator="and")}}
    assert shop.scores(expander.expand(nested)).keys() == {"reviewed"}
    assert not expander.explain(match("trainers sofa", "whole")).added
    for field in ("sku", "price", "misspelt"):
        assert expander.expand(match("trainers sofa", field)) == match("trainers sofa", field)
    found = shop.scores(expander.expand(match("sofa", "tags")))
    assert "red couch" in found and "love seat" not in found


def test_a_reader_expands_less_where_the_split_is_unknown(english, jumble):
    query = match("😀 wi-fi red sofa", minimum_should_match="75%")
    assert expander_for(english, jumble).explain(query).added
    assert not expander_for(english, jumble, live.as_reader(jumble.client)).explain(query).added


def test_a_stemmer_and_a_search_analyzer(english, make_index, opensearch_only):
    fields = {"title": {"type": "text", "analyzer": "standard", "search_analyzer": "english"}}
    index = make_index(["red couch", "the kettle"], fields)
    query = match("the red sofas", minimum_should_match="100%")
    assert index.scores(expander_for(english, index).expand(query)).keys() == {"red couch"}


def test_the_default_rewards_all_words_and_neighbours_but_adds_no_hit(english, make_index):
    titles = ["steel pipe and brass cap", "steel cap and brass pipe", "pipe pipe", "steel bar", "steel rod"]
    index = make_index([*titles, *(f"steel part{number}" for number in range(3))])
    blend, default = (
        index.scores(expander_for(english, index, ranking=name).expand(match("steel pipe")))
        for name in ("blend", None)
    )
    assert blend.keys() == default.keys() and blend[titles[0]] == blend[titles[1]]
    gains = [default[title] - blend[title] for title in titles[:3]]
    assert gains[0] > gains[1] > gains[2] > 0
    question = match("which steel pipe fits under old garden sheds near cold northern lakes best")
    assert expander_for(english, index).expand(question) == question

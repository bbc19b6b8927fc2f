"""Search boxes, search as you type, wrappers and retrievers."""

import json
import random
import re
from itertools import islice, product

import live
import pytest

from es_expander import Expander
from es_expander.backend.transport import RequestError

PINS = {"sofa": ["couch"], "red": ["crimson"], "leather": ["hide"], "acme": ["apex"], "eater": ["trimmer"]}
TITLES = ["red sofa", "red couch", "crimson couch", "red leather couch", "red hide couch", "couch cover"]
TITLES += ["sofa cover", "couch red", "red kettle", "the couch"]
SOFA = {"match": {"title": "sofa"}}
STRINGS = ["simple_query_string", "query_string"]


@pytest.fixture(scope="module")
def shop(make_index):
    rows = [{"id": t, "title": t, "tenant": "apex" if "crimson" in t else "acme", "price": 5} for t in TITLES]
    return make_index(rows, live.FIELDS | {"tenant": {"type": "text"}})


@pytest.fixture(scope="module")
def pinned(expander_for):
    return lambda index, client=None, **more: expander_for(index, client, pin=PINS, max_synonyms=0, **more)


@pytest.fixture(scope="module")
def offline(english):
    return Expander(english, fields="*", pin=PINS, max_synonyms=0)


def gained(index, expander, query):
    expansion = expander.explain(query)
    before, after = index.scores(query).keys(), index.scores(expansion.query).keys()
    assert expansion.error is None and before <= after
    return after - before


@pytest.mark.parametrize("kind", STRINGS)
@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("sofa cover", {"couch cover"}),
        ("the sofa cov*", {"couch cover"}),
        ("red sofa -leather", {"red couch", "crimson couch", "red hide couch", "couch red"}),
        ('sofa "red leather"', {"red leather couch"}),
        ('"red sofa"', set()),
        ("sofa -(red)", {"crimson couch", "couch cover", "the couch"}),
        ("-sofa", set()),
        ("(sofa) (leather)", {"red leather couch", "red hide couch"}),
    ],
)
def test_a_search_box_keeps_its_syntax(shop, pinned, kind, text, added):
    query = {kind: {"query": text, "fields": ["title"], "default_operator": "and"}}
    assert gained(shop, pinned(shop), query) == added


def test_a_fielded_part_is_a_condition(shop, pinned):
    query = {"query_string": {"query": "tenant:acme AND price:[1 TO 9] AND sofa"}}
    assert gained(shop, pinned(shop), query) == {t for t in TITLES if "couch" in t} - {"crimson couch"}
    assert "tenant:acme" in pinned(shop).explain(query).notes[0]


def random_string(draw, kind, depth=0):
    words = ["red", "sofa", "sofa", "leather", "kettle", "cover", "the", "wi-fi"]
    others = ['"red sofa"', '"the"', "sof*", "rad~1", "-red", "-the", '-"red sofa"', "+sofa", "+cover", "- "]
    others += [
        "*",
        "&",
        "couch*",
        "cou*",
        "coach~1",
        "-red\u00a0leather",
        "red\u2009cover",
        "\\-red",
        "\u3000",
    ]
    operators = ["+", "|"]
    if kind == "query_string":
        others += ["title:red", "body:(red sofa)", "NOT cover", "!sofa", "red^2", "/co.*/", "price:[1 TO 2]"]
        others += ["title:couch", "c?uch"]
        operators = ["AND", "OR", "&&", "||"]
    else:
        others += ['27"', "--red", "red\\-sofa"]
    text = ""
    for number in range(draw.randint(1, 4)):
        text += f" {draw.choice(operators)} " if number and draw.random() < 0.3 else " " * bool(number)
        if depth < 2 and draw.random() < 0.15:
            text += f"{draw.choice(['', '', '-', '+'])}({random_string(draw, kind, depth + 1)})"
        else:
            text += draw.choice(words if draw.random() < 0.7 else others)
    return text


def random_query(draw):
    kind = draw.choice([*STRINGS, *STRINGS, "bool_prefix", "match_bool_prefix", "multi_match"])
    fields = draw.choice(
        [{"fields": ["title"]}, {"fields": ["title^2", "body"], "lenient": True}, {}, {"fields": ["body.*"]}]
    )
    least = draw.choice([{}, {}, {}, {}, {"minimum_should_match": draw.choice([2, "75%"])}])
    operator = draw.choice(["and", "or"])
    if kind in STRINGS:
        text = random_string(draw, kind)
        return {kind: {"query": text, "default_operator": operator, "lenient": True, **fields, **least}}
    text = " ".join(draw.choices(["red", "sofa", "the", "wi-fi"], k=draw.randint(1, 3)))
    options = {"query": f"{text} {draw.choice(['cov', 'sofa', 'le', 'red '])}", "operator": operator, **least}
    if kind == "match_bool_prefix":
        return {kind: {draw.choice(["title", "body"]): options}}
    return {"multi_match": options | ({"type": kind, **fields} if kind == "bool_prefix" else {})}


@pytest.fixture(scope="module")
def jumble(make_index, server):
    draw = random.Random(0)
    words = ["red", "crimson", "sofa", "couch", "leather", "hide", "kettle", "cover", "the", "wi-fi", "27"]
    rows = [
        {name: " ".join(draw.choices(words, k=draw.randint(2, 5))) for name in ("title", "body")}
        | {"price": draw.randint(1, 4)}
        for _ in range(300)
    ]
    if hasattr(server.client, "options"):
        return make_index(rows, shards=2), rows
    rich = {name: live.RICH_FIELDS[name] for name in ("parts", "english", "start")}
    fields = live.FIELDS | {"body": {"type": "text", "fields": rich}}
    return make_index(rows, fields, live.RICH_ANALYSIS, shards=2), rows


def with_synonyms_typed(query):
    """The query with each choice of its plain words replaced by their pins, as one search."""
    pieces = re.split(r"(?<![-:!\w])(red|sofa|leather)(?![*~\w])", json.dumps(query, ensure_ascii=False))
    choices = [[piece, *PINS.get(piece, ())] for piece in pieces]
    return [json.loads("".join(chosen)) for chosen in islice(product(*choices), 64)]


@pytest.mark.parametrize(
    ("kind", "text", "added"),
    [
        ("simple_query_string", "kettle * sofa", set()),
        ("simple_query_string", "cover * sofa", {"couch cover"}),
        ("simple_query_string", "cover \\-red sofa", set()),
        (
            "query_string",
            "red sofa -red\u00a0leather",
            {"red couch", "crimson couch", "red hide couch", "couch red"},
        ),
        *(
            ("query_string", f"sofa AND {other}", set())
            for other in ("couch*", "title:couch", "coach~1", "/cou.h/")
        ),
    ],
)
def test_odd_signs_add_only_what_a_term_explains(shop, pinned, kind, text, added):
    query = {kind: {"query": text, "fields": ["title"], "default_operator": "and"}}
    assert gained(shop, pinned(shop), query) == added


@pytest.mark.parametrize(
    ("script", "added"), [("_score * 2", True), ("Math.log(_score / params.least)", False)]
)
def test_a_script_is_tried_and_never_guessed(shop, pinned, opensearch_only, script, added):
    source = {"source": script, "params": {"least": min(shop.scores(SOFA).values()) * 0.99}}
    assert bool(gained(shop, pinned(shop), {"script_score": {"query": SOFA, "script": source}})) == added


@pytest.mark.parametrize("ranking", ["blend", "exact_first", "feedback"])
def test_no_hit_is_lost_and_only_a_synonym_adds_one(jumble, pinned, ranking):
    (index, rows), draw, grown = jumble, random.Random(ranking), 0
    expander = pinned(index, ranking=ranking, fields=["title", "body"])
    for _ in range(100):
        query = search = random_query(draw)
        query = draw.choice(
            [
                query,
                query,
                {"boosting": {"positive": query, "negative": SOFA, "negative_boost": 0.5}},
                {
                    "script_score": {
                        "query": query,
                        "script": draw.choice(["_score * 2", "Math.log(20 * _score)"]),
                    }
                },
            ][: 3 if hasattr(index.client, "options") else 4]
        )
        try:
            before = index.scores(query)
        except RequestError:  # not every random string is valid syntax
            continue
        expansion = expander.explain(query)
        after = index.scores(expansion.query)
        assert expansion.error is None
        assert all(after.get(key, -1) >= score - 1e-4 for key, score in before.items()), query
        explained = (
            set().union(*(index.scores(one) for one in with_synonyms_typed(search)))
            if after != before
            else before
        )
        assert after.keys() <= {*explained, *before}, query
        terms = {addition.term for addition in expansion.added}
        for key in after.keys() - before.keys():
            row = rows[int(key)]
            assert terms & set(f"{row['title']} {row['body']}".split()), (query, row)
        grown += len(after) > len(before)
    assert grown >= 20


@pytest.mark.parametrize("access", [lambda client: client, live.as_reader])
def test_search_as_you_type(make_index, pinned, opensearch_only, access):
    index = make_index([*TITLES, "couch lid"], {"title": {"type": "search_as_you_type"}})
    expander = pinned(index, access(index.client))
    fields = ["title", "title._2gram", "title._3gram"]
    for query in (
        {"multi_match": {"query": "sofa cov", "type": "bool_prefix", "operator": "and", "fields": fields}},
        {"match_bool_prefix": {"title": {"query": "sofa cov", "operator": "and"}}},
        {"match": {"title": {"query": "sofa cover", "operator": "and"}}},
    ):
        assert gained(index, expander, query) == {"couch cover"}


def test_the_last_word_is_expanded_only_once_it_is_finished(offline):
    def added(text):
        return [one.term for one in offline.explain({"match_bool_prefix": {"title": text}}).added]

    assert (added("red sofa"), added("red sofa "), added("sofa")) == (["crimson"], ["crimson", "couch"], [])


def test_a_query_that_names_no_field_searches_the_default_fields(make_index, pinned):
    index = make_index([{"id": "title", "title": "red couch"}, {"id": "body", "body": "red couch"}])
    query = {"multi_match": {"query": "sofa"}}
    assert gained(index, pinned(index), query) == {"title", "body"}
    index.server.ask("indices.put_settings", index=index.name, body={"index.query.default_field": ["title"]})
    assert gained(index, pinned(index), query) == {"title"}
    assert gained(index, pinned(index, live.as_reader(index.client), fields=["title"]), query) == {"title"}


@pytest.mark.parametrize("least", [{"operator": "and"}, {"minimum_should_match": "100%"}])
@pytest.mark.parametrize(
    "stage",
    [
        {"type": "word_delimiter_graph", "catenate_all": True, "preserve_original": True},
        {"type": "synonym_graph", "synonyms": ["18-volt weed, cordless grass"]},
    ],
)
def test_token_graphs_leave_the_other_words_to_expand(make_index, pinned, opensearch_only, stage, least):
    analyzers = {
        "plain": {"tokenizer": "whitespace", "filter": ["lowercase"]},
        "graph": {"tokenizer": "whitespace", "filter": ["lowercase", "stage"]},
    }
    index = make_index(
        ["18-volt weed eater", "18-volt weed trimmer", "weed trimmer", "18-volt hedge trimmer"],
        {"title": {"type": "text", "analyzer": "plain", "search_analyzer": "graph"}},
        {"filter": {"stage": stage}, "analyzer": analyzers},
    )
    query = {"match": {"title": {"query": "18-volt weed eater", **least}}}
    assert gained(index, pinned(index), query) == {"18-volt weed trimmer"}


def standard(query, **options):
    return {"standard": {"query": query, **options}}


KNN = {"knn": {"field": "vector", "query_vector": [1, 2], "k": 5}}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda query: {"boosting": {"positive": query, "negative": SOFA, "negative_boost": 0.2}},
        lambda query: {"script_score": {"query": query, "script": {"source": "doc['a'].value"}}},
        lambda query: {"pinned": {"ids": ["1"], "organic": query}},
        lambda query: {"rule": {"organic": query, "ruleset_ids": ["a"], "match_criteria": {"q": "sofa"}}},
        lambda query: {"query": {"hybrid": {"queries": [query, {"neural": {"v": {"query_text": "sofa"}}}]}}},
        lambda query: {"retriever": standard(query, filter=SOFA, min_score=1)},
        lambda query: {"retriever": {"rrf": {"retrievers": [KNN, standard(query)]}}},
        lambda query: {
            "retriever": {"linear": {"retrievers": [{"retriever": standard(query), "weight": 2}]}}
        },
        lambda query: {
            "retriever": {"text_similarity_reranker": {"retriever": standard(query), "field": "a"}}
        },
    ],
)
def test_wrappers_keep_their_shape(offline, wrap):
    assert offline.expand(wrap(SOFA)) == wrap(offline.expand(SOFA)) != wrap(SOFA)


@pytest.mark.parametrize("ranking", ["blend", "feedback"])
def test_a_standard_retriever_runs(shop, pinned, elasticsearch_only, ranking):
    body = {"retriever": standard(SOFA, filter={"match": {"title": "cover"}}, min_score=0.01)}
    reply = shop.server.ask("search", index=shop.name, body=pinned(shop, ranking=ranking).expand(body))
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == ["sofa cover", "couch cover"]


def test_a_script_that_turns_the_score_round_loses_no_hit(make_index, pinned, opensearch_only):
    index = make_index(["red couch", "red sofa", "red kettle"])
    scored = {"query": {"match": {"title": "red sofa"}}, "script_score": {"script": "1/(1+_score)"}}
    query = {"function_score": scored | {"boost_mode": "replace"}}
    body = {"query": query, "min_score": index.scores(query)["red couch"] - 1e-4}
    assert "red couch" in index.scores(**pinned(index).expand(body))


def test_feedback_under_a_retriever_keeps_to_its_filters(make_index, expander_for):
    rows = [{"title": f"sofa {word} no{n}", "sku": word} for word in ("velvet", "wicker") for n in range(4)]
    index, only = make_index(rows), {"term": {"sku": "velvet"}}
    expander = expander_for(index, ranking="feedback")
    for body in (
        {"retriever": {"rrf": {"retrievers": [standard(SOFA), KNN], "filter": only}}},
        {"query": {"hybrid": {"queries": [SOFA, KNN], "filter": only}}},
    ):
        expanded = json.dumps(expander.expand(body)).replace(json.dumps(only), "")
        assert "velvet" in expanded and "wicker" not in expanded


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ({"match_phrase": {"title": "red sofa"}}, "phrase"),
        ({"match": {"title": {"query": "sofa", "new_option": 1}}}, "options"),
        ({"constant_score": {"filter": SOFA}}, "under filter"),
        ({"has_child": {"type": "a", "query": SOFA}}, "inside has_child"),
        ({"intervals": {"title": {"match": {"query": "sofa"}}}}, "intervals"),
        ({"multi_match": {"query": "sofa"}}, "names no field"),
        ({"query_string": {"query": "sofa (red", "fields": ["title"]}}, "brackets"),
        ({"query_string": {"query": "red the AND sofa", "fields": ["title"]}}, "may drop"),
        ({"simple_query_string": {"query": "red -sofa", "fields": ["a"], "flags": "WHITESPACE"}}, "flags"),
        ({"simple_query_string": {"query": "sofa " + "x+y|" * 490, "fields": ["a"]}}, "too often"),
        ({"query": {"hybrid": {"queries": [SOFA]}}, "min_score": 0.5}, "min_score"),
        ({"retriever": {"linear": {"retrievers": [{"retriever": standard(SOFA)}], "min_score": 1}}}, "fused"),
        ({"retriever": {"rrf": {"query": "sofa", "fields": ["title"]}}}, "rrf"),
        ({"query": SOFA, "terminate_after": 5}, "terminate_after"),
        (
            {
                "multi_match": {
                    "query": "a b",
                    "type": "bool_prefix",
                    "fields": [f"f{n}" for n in range(1000)],
                }
            },
            "fields",
        ),
        ({"bool": {"should": [{"query_string": {"query": "sofa OR " * 200 + "a"}}] * 600}}, "characters"),
        ({"script_score": {"query": SOFA, "script": "1 / _score", "min_score": 1}}, "script"),
    ],
)
def test_text_that_is_left_alone_gets_a_note(offline, query, note):
    expansion = offline.explain(query)
    assert expansion.query == query and note in " ".join(expansion.notes)

"""Mappings as people really write them, on a live server."""

import json

import live
import pytest

from es_expander import Expander, index_texts
from es_expander.source import IndexSource
from spacy_relsim import RelsimError

ACCESS = pytest.mark.parametrize("access", [lambda client: client, live.as_reader], ids=["full", "read"])
GRAMS = {"type": "text", "fields": {"grams": {"type": "text", "analyzer": "grams"}}}
LONG = (
    "sofa comfortable beautiful traditional inexpensive upholstered "
    "automobile physician magnificent extraordinary rectangular contemporary"
)


@ACCESS
@pytest.mark.parametrize("ranking", ["blend", "exact_first", "feedback"])
def test_no_synonym_matches_as_a_prefix(make_index, expander_for, opensearch_only, access, ranking):
    title = {"type": "text", "fields": {"start": live.RICH_FIELDS["start"]}}
    index = make_index(["automatic kettle", "red car", "red auto"], {"title": title}, live.RICH_ANALYSIS)
    expander = expander_for(index, access(index.client), ranking=ranking, pin={"car": "auto"})
    assert index.scores(expander.expand({"match": {"title.start": "car"}})).keys() == {"red car"}
    both = {"multi_match": {"query": "car", "fields": ["title*"]}}
    assert index.scores(expander.expand(both)).keys() == {"red car", "red auto"}


@pytest.mark.parametrize("access", ["full", "read", "none", "underestimated"])
@pytest.mark.parametrize("ranking", ["blend", "exact_first", "feedback"])
def test_ngrams_count_as_the_server_counts_them(
    english, make_index, expander_for, opensearch_only, access, ranking
):
    documents = [dict.fromkeys("abc", text) for text in (LONG, "cheap couch car doctor")]
    index = make_index(documents, dict.fromkeys("abc", GRAMS), live.RICH_ANALYSIS)
    expander = {
        "full": lambda: expander_for(index, ranking=ranking),
        "read": lambda: expander_for(index, live.as_reader(index.client), ranking=ranking),
        "none": lambda: Expander(english, fields="*"),
        "underestimated": lambda: expander_for(index, ranking=ranking, max_clauses=3000),
    }[access]()
    for length in (3, 8, 12):
        text = " ".join(LONG.split()[:length])
        query = {"multi_match": {"query": text, "fields": [*"abc", "a.grams", "b.grams", "c.grams"]}}
        expansion = expander.explain(query)
        assert index.scores(query).keys() <= index.scores(expansion.query).keys()
        assert expansion.error is None and (expansion.added or length > 3)


@ACCESS
def test_an_alias_does_not_double_a_score(make_index, expander_for, access):
    fields = {"title": {"type": "text"}, "name": {"type": "alias", "path": "title"}}
    index = make_index(["red sofa", "red couch"], fields)
    query = {"multi_match": {"query": "sofa", "fields": ["*"], "type": "most_fields"}}
    scores = index.scores(expander_for(index, access(index.client)).expand(query))
    assert scores["red sofa"] == pytest.approx(index.scores(query)["red sofa"]) and "red couch" in scores


@pytest.mark.parametrize(
    "named", [{}, {"analyzer": "standard"}, {"analyzer": "standard", "search_analyzer": "simple"}]
)
def test_default_search_has_the_server_s_precedence(make_index, expander_for, named):
    analysis = {"analyzer": {"default_search": live.ANALYSIS["analyzer"]["stopping"]}}
    index = make_index(["red sofa", "red couch"], {"title": {"type": "text", **named}}, analysis)
    query = {"match": {"title": {"query": "the red sofa", "minimum_should_match": "100%"}}}
    found = index.scores(expander_for(index).expand(query))
    assert ("red couch" in found) == ("red sofa" in index.scores(query))


def test_a_copy_to_target_has_the_text_that_is_copied_to_it(make_index, expander_for):
    fields = {"title": {"type": "text", "copy_to": "all"}, "all": {"type": "text"}}
    index = make_index(["a sofa or couch", "red couch"], fields)
    assert sorted(index_texts(index.client, index.name, ["all"])) == ["a sofa or couch", "red couch"]
    assert IndexSource(index.client, index.name, ["all"]).pair_snippets([("sofa", "couch")], 3, 5)[0]
    assert "red couch" in index.scores(expander_for(index).expand({"match": {"all": "sofa"}}))


def test_a_reader_is_told_of_copy_to(make_index, opensearch_only):
    index = make_index(["a sofa"], {"title": {"type": "text", "copy_to": "all"}, "all": {"type": "text"}})
    client = live.as_reader(index.client)
    with pytest.raises(RelsimError, match="copy_to"):
        list(index_texts(client, index.name, ["all"]))
    with pytest.raises(RelsimError, match="copy_to"):
        IndexSource(client, index.name, ["all"]).term_snippets("sofa", 5)


def test_match_only_text_gives_the_snippets_of_text(make_index, opensearch_only):
    titles = ["a love seat or big couch", "couch is not any love seat", "couch a b c d e f g h love seat"]
    found = [
        IndexSource(index.client, index.name).pair_snippets([("love seat", "couch")], 3, 5)[0]
        for index in (make_index(titles, {"title": {"type": kind}}) for kind in ("text", "match_only_text"))
    ]
    assert len(found[0]) == 2 and sorted(found[0]) == sorted(found[1])


def test_the_export_reads_the_word_fields(relsim, make_index, server_options, opensearch_only):
    index = make_index(["red couch"], {"title": GRAMS}, live.RICH_ANALYSIS)
    arguments = ["synonyms", *server_options, "--index", index.name]
    assert "sofa => sofa, couch" in json.loads(relsim(*arguments, "--json").stdout)["rules"]
    assert "field of words" in relsim(*arguments, "--field", "title.grams").stderr

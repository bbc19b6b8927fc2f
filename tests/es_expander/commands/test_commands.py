import json
from itertools import product

import live
import pytest
import shop

from es_expander.evaluation.beir import read_collection
from es_expander.synonyms.solr_rules import Rule
from spacy_relsim import RelsimError

TITLES = ["red sofa", "red couch", "red kettle \x1b[2J", "blue automobile", "physician"]


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(TITLES)


@pytest.fixture(scope="module")
def at_index(index, server_options):
    return [*server_options, "--index", index.name, "--field", "title"]


@pytest.fixture
def collection(tmp_path):
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text(
        "query-id\tcorpus-id\tscore\nq0\t1\t1\nq1\t3\t2\nq2\t2\t1\nq3\t0\t1\n"
    )
    documents = [{"_id": number, "title": title, "text": ""} for number, title in enumerate(TITLES)]
    queries = [
        {"_id": f"q{n}", "text": text} for n, text in enumerate(["sofa", "car", "kettle", "qzx", "unjudged"])
    ]
    for name, records in (("corpus", documents), ("queries", queries)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path


def test_expand_needs_no_server(relsim):
    assert "sofa -> couch" in relsim("expand", "red sofa").stdout
    assert "couch" not in relsim("expand", "sofa", "--block", "sofa=couch", "--pin", "sofa=divan").stdout
    piped = relsim(
        "expand", "--field", "name", input='\ufeff{"match": {"name": {"query": "sofa", "operator": "or"}}}'
    ).stdout
    assert json.loads(piped) == json.loads(relsim("expand", "sofa", "--field", "name", "--dsl").stdout)


@pytest.mark.parametrize(
    ("arguments", "piped", "message"),
    [
        (["expand"], "", "Standard input is empty"),
        (["expand"], "{", "not JSON"),
        (["expand"], '{"a":' * 400 + "1" + "}" * 400, "levels deep"),
        (["expand"], "[]", "not a JSON object"),
        (["expand", "sofa", "--pin", "sofa"], "", "lacks a term"),
        (["search", "sofa"], "", "--url"),
        (["expand", "sofa", "--insecure"], "", "Add --url"),
        (["expand", "sofa", "--ca-file", "ca.pem"], "", "Add --url"),
        (["expand", "--operator", "and"], '{"match": {"a": "b"}}', "for plain text"),
        (["synonyms", "--insecure"], "", "Add --url"),
        (["synonyms", "--table", "never.csv", "--threshold", "0.94"], "", "--threshold is for rules"),
        (["synonyms", "--table", "never.csv", "--block", "sofa"], "", "--block is for rules"),
        (["synonyms", "--index", "products"], "", "need a server"),
    ],
)
def test_faulty_input(relsim, arguments, piped, message):
    result = relsim(*arguments, input=piped)
    assert result.exit_code == 1 and message in result.stderr


def test_search_tells_terms_that_add_hits_from_those_that_only_order_them(relsim, at_index):
    assert relsim("search", "red sofa", *at_index).stdout.endswith("Added: couch.\n")
    summary = relsim("search", "red sofa", "--approved-only", *at_index).stdout
    assert summary.endswith("Added: nothing. Only to order the hits: couch.\n")


def test_search_marks_what_expansion_found(relsim, at_index):
    hits = json.loads(relsim("search", "red sofa", "--operator", "and", "--json", *at_index).stdout)["hits"]
    assert [(hit["id"], hit["by_expansion"]) for hit in hits] == [("red sofa", False), ("red couch", True)]
    assert "\x1b" not in relsim("search", "kettle", *at_index, color=True).stdout
    assert "no text field 'titel'" in relsim("search", "sofa", *at_index, "--field", "titel").stderr


def test_tls_is_verified_and_a_wrong_password_is_not_shown(relsim, url, index, at_index, monkeypatch):
    if not live.ca_file(url):
        pytest.skip("this server has no certificate of its own")
    assert "TLS connection failed" in relsim("search", "sofa", "--url", url, "--index", index.name).stderr
    assert relsim("search", "sofa", "--url", url, "--index", index.name, "--insecure").exit_code == 0
    monkeypatch.setenv("RELSIM_PASSWORD", "hunter2")
    result = relsim("search", "sofa", *at_index)
    assert "401" in result.stderr and "hunter2" not in result.output


def test_rules_keep_the_typed_word_and_escape_syntax():
    assert str(Rule("#a", ("b, c", "d=>e\\", "f\ng"))) == r"\#a => \#a, b\, c, d\=>e\\, f g"


def test_no_exported_rule_loses_a_hit(relsim, make_index, opensearch_only):
    pins = ["string trimmer=weed eater", "wi-fi=wireless", "strimmer=string trimmer"]
    result = relsim("synonyms", "--limit", 50, *(part for pin in pins for part in ("--pin", pin)))
    analysis = {
        "filter": {"rules": {"type": "synonym_graph", "synonyms": result.stdout.splitlines()}},
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": ["lowercase", "rules"]}},
    }
    index = make_index(
        ["string trimmer", "trimmer string", "hedge trimmer", "hi fi"], {"title": {"type": "text"}}, analysis
    )
    for text, operator in product(("string trimmer", "wi-fi"), ("or", "and")):
        plain = {"query": text, "operator": operator}
        found = index.scores({"match": {"title": plain | {"analyzer": "expanding"}}})
        assert found.keys() == index.scores({"match": {"title": plain}}).keys()
    assert "string trimmer" in index.scores(
        {"match": {"title": {"query": "strimmer", "analyzer": "expanding"}}}
    )
    assert "string trimmer => " in result.stderr


PINS_THAT_BREAK = ["big=++", "tv=a, b => c", "lamp=the", "cpp=c++", "modern=state of the art"]


def test_without_an_index_no_pin_makes_a_rule_that_blocks_one(relsim, make_index, opensearch_only):
    pins = [part for pin in [*PINS_THAT_BREAK, "wlan=wi-fi"] for part in ("--pin", pin)]
    result = relsim("synonyms", "--limit", 20, *pins)
    exported = result.stdout.splitlines()
    assert len(exported) == 20 and all(pin.partition("=")[2] in result.stderr for pin in PINS_THAT_BREAK)
    analysis = {
        "filter": {"rules": {"type": "synonym_graph", "synonyms": exported, "lenient": False}},
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": ["lowercase", "stop", "rules"]}},
    }
    index = make_index(["wi-fi", "vitamin c"], {"title": {"type": "text"}}, analysis)
    assert index.scores({"match": {"title": {"query": "wlan cpp", "analyzer": "expanding"}}}).keys() == {
        "wi-fi"
    }


def test_rules_that_rescue_a_word_come_first_and_stemming_makes_none(
    relsim, make_index, server_options, opensearch_only
):
    titles = [*(f"sofa no{n}" for n in range(30)), "couch", "raven", "automobile"]
    index = make_index(titles, {"title": {"type": "text", "analyzer": "english"}})
    exported = relsim("synonyms", *server_options, "--index", index.name).stdout
    assert exported.startswith("couch => couch, sofa\n")
    assert "car => car, automobile" in exported and "ravenously" not in exported


def test_rules_go_to_a_file_that_is_not_overwritten_unasked(relsim, tmp_path):
    path = tmp_path / "synonyms.txt"
    assert relsim("synonyms", "--output", path).exit_code == 0
    assert "sofa => sofa, couch, settee" in path.read_text().splitlines()
    assert "--overwrite" in relsim("synonyms", "--output", path).stderr


def test_rules_are_limited_to_an_index_and_work_in_it(relsim, at_index, make_index, opensearch_only):
    exported = relsim("synonyms", *at_index).stdout.splitlines()
    assert "car => car, automobile" in exported and len(exported) < 20
    analysis = {
        "filter": {"rules": {"type": "synonym_graph", "synonyms": exported, "lenient": False}},
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": ["lowercase", "rules"]}},
    }
    fields = {"title": {"type": "text", "analyzer": "standard", "search_analyzer": "expanding"}}
    assert make_index(TITLES, fields, analysis).scores({"match": {"title": "car"}}).keys() == {
        "blue automobile"
    }


def test_rules_that_the_analyzer_breaks_are_listed_and_left_out(relsim, make_index, server_options):
    index = make_index(
        ["couch"], analysis={"analyzer": {"stopping": {"type": "standard", "stopwords": ["sofa"]}}}
    )
    result = relsim("synonyms", *server_options, "--index", index.name, "--field", "title")
    assert "sofa => sofa, couch" in result.stderr and "sofa" not in result.stdout


def test_opensearch_has_no_synonym_sets(relsim, at_index, opensearch_only):
    assert "--output" in relsim("synonyms", *at_index, "--upload", "set").stderr


def test_evaluate_search_counts_every_judged_query_and_cleans_up(relsim, collection, server, server_options):
    arguments = ["evaluate-search", collection, *server_options, "--analyzer", "standard", "--json"]
    indices = server.ask("indices.get", index="relsim-scratch-*").keys()
    result = json.loads(relsim(*arguments).stdout)
    recall = result["recall@100"]
    assert (result["queries"], recall["plain"], recall["expanded"]) == (4, 0.25, 0.75)
    assert (recall["helped"], recall["hurt"], recall["p_value"]) == (2, 0, pytest.approx(0.1817, abs=1e-4))
    with (collection / "corpus.jsonl").open("a") as corpus:
        corpus.write("\n{")
    assert "line 6" in relsim(*arguments).stderr
    assert server.ask("indices.get", index="relsim-scratch-*").keys() <= indices


def test_evaluate_search_compares_every_setup(relsim, collection, server_options, monkeypatch):
    monkeypatch.setattr("spacy_relsim.readers.encoder.read_encoder", lambda *_: shop.encoder)
    arguments = ["evaluate-search", collection, *server_options, "--analyzer", "standard", "--all"]
    setups = json.loads(relsim(*arguments, "--model", "en", "--encoder", "stand-in", "--json").stdout)[
        "setups"
    ]
    assert {"packaged, feedback", "packaged, relax", "trained", "distilled, encoder, relax"} <= setups.keys()
    assert setups["packaged, blend"]["recall@100"]["expanded"] == 0.75
    assert "Leave out --ranking" in relsim(*arguments, "--relax").stderr
    assert "trained with it" in relsim(*arguments[:-1], "--encoder", "stand-in").stderr


@pytest.mark.parametrize(
    "judgements", ["q0,1,2\n", "q0 0 1 2\n", "\ufeffMine\r\n\r\nScore;Query-ID;Corpus-ID\r\n2,0;q0;1\r\n"]
)
def test_judgements_as_people_save_them(collection, judgements):
    (collection / "qrels/test.tsv").write_text(judgements)
    assert read_collection(collection).judgements == {"q0": {"1": 2}}


@pytest.mark.parametrize(
    ("judgements", "message"),
    [("q0,1,high", "line 1"), ("q9,1,1", "'q9'"), ("q0,1,0", "no document relevant")],
)
def test_faulty_judgements(collection, judgements, message):
    (collection / "qrels/test.tsv").write_text(judgements)
    with pytest.raises(RelsimError, match=message):
        read_collection(collection)

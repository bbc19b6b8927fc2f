"""A typo's readings are weighed against "as typed", by the index and the other typed words."""

import random

import pytest
from rapidfuzz.distance import OSA
from store import TITLES

from es_expander import Expander
from es_expander.synonyms.slips import cost, slips

STOCK = [
    *(
        f"{brand} {thing} {n}"
        for brand in ("Whirlpool", "Cuisinart")
        for thing in ("oven", "mixer")
        for n in range(30)
    ),
    *(f"Ridgid {thing} {n}" for thing in ("wet dry vac", "drill") for n in range(40)),
    *(
        f"{thing} {n}"
        for thing in ("galvanized nails", "fluorescent tube", "portable hard disk", "vinyl flooring")
        for n in range(20)
    ),
    *(f"Fitbit Charge tracker {n}" for n in range(27)),
    *(
        "Cusinart toaster",
        "rigid conduit",
        "Demon Slayer poster",
        "The Hardest Puzzle",
        "crack filler",
        "love songs",
    ),
]


@pytest.fixture(scope="module")
def index(make_index):
    return make_index([*TITLES, *STOCK], shards=2)


def match(text):
    return {"match": {"title": {"query": text, "operator": "and"}}}


def repairs(expander, text):
    return [one.term for one in expander.explain(match(text)).added if one.relation == "repair"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cusinart", "cuisinart"),
        ("whirpool", "whirlpool"),
        ("vynal", "vinyl"),
        ("flourescent", "fluorescent"),
        ("galvinized", "galvanized"),
        ("dhower", "shower"),
        ("rigid wet dry vac", "ridgid"),
        ("hardisk", "hard disk"),
        ("demin jacket", "denim"),
        ("alrm", "alarm"),
    ],
)
def test_the_likely_word_is_added(expander_for, index, typed, meant):
    assert repairs(expander_for(index, fields="title"), typed) == [meant]


@pytest.mark.parametrize("typed", ["crock pot", "rigid conduit", "demon slayer", "fit bit charge"])
def test_what_may_be_meant_is_no_typo(expander_for, index, typed):
    assert not repairs(expander_for(index, fields="title"), typed)


def test_a_brand_that_is_not_stocked_is_not_called_a_typo(expander_for, index):
    assert expander_for(index, fields="title").explain(match("sonos")).corrected is None


def test_no_word_is_mended_into_one_that_a_field_drops(expander_for, make_index):
    query = {"multi_match": {"query": "sofa tv", "fields": ["title", "body"]}}
    index = make_index([{"title": "sofa"}, *({"title": f"tv {n}", "body": "made of"} for n in range(40))])
    assert not expander_for(index).explain(query).added


def test_training_loses_no_spelling(adapted, expander_for, index):
    trained = Expander(adapted, client=index.client, index=index.name, fields="title", timeout=30)
    for expander in (expander_for(index, fields="title"), trained):
        assert len(index.scores(expander.expand(match("fit bit charge")))) >= 27


def test_the_user_is_told_only_of_a_sure_repair(expander_for, make_index):
    expander = expander_for(
        make_index(["red bear", "red beer", "ceiling fan", "2 in. x 4 in. stud"]), fields="title"
    )
    assert repairs(expander, "red beqr") and expander.explain(match("red beqr")).corrected is None
    assert expander.explain(match("celing fan")).corrected == "ceiling fan"
    assert expander.explain(match("2x4 stud")).corrected is None


def test_a_brand_that_arrives_later_is_no_typo(expander_for, make_index, server):
    index = make_index([f"kettle {n}" for n in range(20)])
    expander = expander_for(index, fields="title")
    assert repairs(expander, "ketle") == ["kettle"]
    server.ask("index", index=index.name, body={"title": "Ketle lamp"}, refresh=True)
    assert not repairs(expander, "ketle lamp")


@pytest.mark.parametrize("source", [{"enabled": False}, {"excludes": ["title"]}])
def test_a_field_that_cannot_be_read_is_counted(make_index, expander_for, server, source):
    index = make_index(["placeholder"])
    server.ask("indices.delete", index=index.name)
    mappings = {"_source": source, "properties": {"title": {"type": "text"}}}
    server.ask("indices.create", index=index.name, body={"mappings": mappings})
    server.ask("index", index=index.name, id="couch", body={"title": "red couch"}, refresh=True)
    for typed in ("sofa", "red couuch", "sofa red"):
        expansion = expander_for(index, fields="title").explain(match(typed))
        assert expansion.error is None and index.scores(expansion.query).keys() == {"couch"}


def test_there_are_as_many_slips_as_edits():
    draw = random.Random(0)
    for _ in range(500):
        meant = "".join(draw.sample("abcdefghij", draw.randint(4, 9)))
        at = draw.randrange(len(meant) - 1)
        start, rest = meant[:at], meant[at:]
        typed = start + draw.choice(
            [rest[1:], "x" + rest, "x" + rest[1:], rest[1::-1] + rest[2:], rest[0] + rest]
        )
        ((right, wrong),) = slips(meant, typed)
        assert OSA.distance(meant, typed) == 1 and len(typed) - len(meant) == len(wrong) - len(right)
        assert right in meant and wrong in typed


def test_a_usual_slip_costs_less(english):
    language = english.vocabulary.language
    assert cost("coffee", "cofee", language) < cost("coffee", "coffez", language)
    assert cost("ceiling", "cieling", language) < cost("ceiling", "cxiling", language)

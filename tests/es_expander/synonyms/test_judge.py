"""A synonym adds hits only in the sense that is meant."""

from itertools import product

import pytest
from memory_index import MemoryIndex
from store import TITLES

from es_expander import Expander
from es_expander.backend.steps import advance
from es_expander.synonyms.judge import Case, Judge
from es_expander.synonyms.thesaurus import Concept, Thesaurus
from spacy_relsim import train
from spacy_relsim.lang.words import find_words
from spacy_relsim.readers.pairs import LabelledPair


def match(text):
    return {"match": {"title": {"query": text, "operator": "and"}}}


def titles(noun, before, after):
    return [f"{one} {noun} {other}" for one, other in product(before.split(), after.split())]


SEATS = "leather velvet linen tufted sectional sleeper", "cushion armrest slipcover upholstery ottoman"
SHOP = MemoryIndex(
    [
        *titles("sofa", *SEATS),
        *titles("couch", *SEATS),
        *titles("tire", "pneumatic tubeless rubber mower tractor trailer", "tread rim valve inflator gauge"),
        *titles("toilet", "elongated round porcelain flush piece comfort", "seat tank bowl flapper plunger"),
        *titles(
            "lavatory", "chrome nickel bronze widespread centerset brass", "faucet spout handle drain basin"
        ),
        "exhaust fan",
        "bathroom mirror",
        "electric oven",
        "stone fireplace",
        "pottery kiln",
        "hand plane",
        "hand jet sprayer",
        "hand airplane toy",
        "daily dose",
        "overdose risk",
        "pregnancy test",
        "abortion law",
    ]
)


@pytest.mark.parametrize("typed", ["tire", "toilet", "oven", "hand plane", "dose", "pregnancy"])
def test_another_sense_and_a_near_term_add_no_hit(expander_for, typed):
    found = SHOP.scores(expander_for(SHOP).expand(match(typed)))
    assert found and found.keys() == SHOP.scores(match(typed)).keys()


def test_a_doubtful_term_is_related_and_orders_the_hits(expander_for, make_index):
    index = make_index(["rug pad", "rug carpet", "carpet tile"])
    expansion = expander_for(index).explain(match("rug"))
    assert [(one.term, one.relation) for one in expansion.added] == [("carpet", "related")]
    assert list(index.scores(expansion.query)) == ["rug carpet", "rug pad"]


@pytest.mark.parametrize(
    ("typed", "other"), [("sofa", "couch"), ("couch", "sofa"), ("fridge", "refrigerator")]
)
@pytest.mark.parametrize("text", ["{}", "red {}"])
@pytest.mark.parametrize("has_typed", [False, True])
def test_a_plain_synonym_needs_no_large_index(expander_for, typed, other, text, has_typed):
    others = [
        "oak table",
        "red kettle",
        "floor lamp",
        "wool rug",
        f"grey {typed}" if has_typed else "grey bed",
    ]
    index = MemoryIndex([f"red {other}", *others])
    assert f"red {other}" in index.scores(expander_for(index).expand(match(text.format(typed))))


@pytest.mark.parametrize(("typed", "other"), [("sofa", "couch"), ("couch", "sofa")])
def test_words_in_like_company_stand_for_each_other(expander_for, typed, other):
    assert f"velvet {other} cushion" in SHOP.scores(expander_for(SHOP).expand(match(typed)))


def test_the_other_typed_words_choose_the_sense(english):
    def chance(text):
        (word,) = (word for word in find_words(text) if word.text == "plane")
        (synonym,) = (one for one in Thesaurus(english).synonyms_of("plane") if one.text == "airplane")
        return advance(
            Judge(english).chances([Case(find_words(text), Concept(*word), "plane", synonym)], None, [])
        )[0]

    assert chance("carpenter wood chisel plane blade") < 0.5 < chance("plane pilot")


@pytest.mark.parametrize(
    ("typed", "title"), [("garbage can", "kitchen trash can"), ("back pack", "laptop backpack")]
)
def test_a_noun_may_hold_a_stop_word(english, typed, title):
    shop = MemoryIndex([title, "oak table"])
    assert title in shop.scores(Expander(english, fields="*", client=shop, index="shop").expand(match(typed)))


@pytest.fixture(scope="module")
def store(make_index):
    others = [
        "Tulip bulbs, 20 pack",
        "Daffodil bulbs",
        "Metal shaper tool",
        "Gospel of Matthew",
        "Round spectacles",
    ]
    return make_index([*TITLES, *others, "Levi jeans", "Cocoa butter lotion", "Chocolate butter biscuits"])


@pytest.mark.parametrize(
    ("typed", "unwanted"),
    [
        ("light bulb", "Tulip"),
        ("cocoa butter", "Chocolate butter"),
        ("coffee maker", "shaper"),
        ("levi", "Matthew"),
        ("wine glasses", "spectacles"),
    ],
)
def test_a_set_phrase_or_a_name_is_one_thing(expander_for, store, typed, unwanted):
    found = store.scores(expander_for(store, fields="title").expand({"match": {"title": typed}}))
    added = found.keys() - store.scores({"match": {"title": typed}}).keys()
    assert found and not any(unwanted in title for title in added)


def test_a_pair_of_the_user_s_lexicon_adds_hits(english):
    model = train(
        ["The gizmo is on the table."], base=english, lexicon=[LabelledPair("table", "gizmo")], workers=1
    )
    added = Expander(model, fields="title").explain(match("table")).added
    assert [one.term.lower() for one in added if one.relation == "synonym"] == ["gizmo"]

"""Typed words are mended against the index's own, and nothing else is."""

import live
import pytest
from memory_index import MemoryIndex

from es_expander import Expander

TITLES = [
    "sofa cover",
    "couch cover",
    "ceiling fan",
    "wifi router",
    "wi-fi extender",
    "e-book reader",
    "ebook light",
    "t-shirt red",
    "tshirt blue",
    "bath tub drain",
    "bathtub mat",
    "18-volt drill",
    "4 ft. ladder",
    "5 gal. bucket",
    "2 in. x 4 in. stud",
    "2 in. x 6 in. stud 4 pack",
    "140x200 mattress",
    "car pet barrier",
    "wool carpet",
    "tumbler glass",
    "tumblr sticker",
    "dw058 blade",
    "coolaroo shade",
    "deck and fence paint",
    *(
        "1,500-watt heater",
        "500-watt heater",
        "5 l bottle",
        "steel kitchen sink",
        "QX7700 card",
        "KB-A1 keyboard",
    ),
    *("vitamin c tablets", "vitamin d drops", "0.5 mm pencil", "5 mm bit", "2.5 mm cable", "café curtains"),
    "men's shoes",
    *("iphone 6 case", "phone 6 stand", "ZT-B-42 valve", "हिन्दी किताबें", "İstanbul guide"),
]


@pytest.fixture(scope="module")
def shop(make_index):
    return make_index(TITLES)


def match(text):
    return {"match": {"title": {"query": text, "operator": "and"}}}


@pytest.mark.parametrize(
    ("typed", "titles"),
    [
        ("celing fan", {"ceiling fan"}),
        ("sealing fan", {"ceiling fan"}),
        ("colaroo shade", {"coolaroo shade"}),
        ("soffa cover", {"sofa cover", "couch cover"}),
        ("sofa-cover", {"sofa cover", "couch cover"}),
        ("cover,sofa", {"sofa cover", "couch cover"}),
        *((typed, {"wifi router", "wi-fi extender"}) for typed in ("wifi", "wi-fi")),
        *((typed, {"e-book reader", "ebook light"}) for typed in ("ebook", "e-book")),
        *((typed, {"t-shirt red", "tshirt blue"}) for typed in ("tshirt", "t-shirt")),
        *((typed, {"bath tub drain", "bathtub mat"}) for typed in ("bathtub", "bath tub")),
        ("deckpaint", {"deck and fence paint"}),
        *((f"heater {watts}", {"1,500-watt heater"}) for watts in ("1,500w", "1500w", "1500 watt")),
        ("1,5l", set()),
        (".5mm", {"0.5 mm pencil"}),
        ("2,5 mm", {"2.5 mm cable"}),
        ("vitamind", {"vitamin d drops"}),
        ("vitaminb", set()),
        ("cafe curtains", {"café curtains"}),
        *((typed, {"men's shoes"}) for typed in ("mens shoes", "men’s shoes")),
        ("ＱＸ７７００", {"QX7700 card"}),
        ("steelkitchensink", {"steel kitchen sink"}),
        *((typed, {"QX7700 card"}) for typed in ("QX 7700", "qx-7700")),
        *((typed, {"KB-A1 keyboard"}) for typed in ("KBA1", "KBA-1")),
        ("ztb42", {"ZT-B-42 valve"}),
        ("i phone 6", {"iphone 6 case"}),
        ("किताबे", {"हिन्दी किताबें"}),
        ("İstanbol", {"İstanbul guide"}),
        ("18v drill", {"18-volt drill"}),
        ("4ft ladder", {"4 ft. ladder"}),
        ("5 gallon bucket", {"5 gal. bucket"}),
        ("140 x 200 mattress", {"140x200 mattress"}),
        ("2x4 stud", {"2 in. x 4 in. stud"}),
    ],
)
@pytest.mark.parametrize("access", [lambda client: client, live.as_reader])
def test_another_spelling_is_found(expander_for, shop, access, typed, titles):
    assert shop.scores(expander_for(shop, access(shop.client)).expand(match(typed))).keys() == titles


@pytest.mark.parametrize("typed", ["carpet", "tumblr", "dw059 blade", "Coolio"])
def test_a_word_a_brand_and_a_code_are_taken_as_meant(expander_for, shop, typed):
    expansion = expander_for(shop).explain(match(typed))
    assert shop.scores(expansion.query).keys() == shop.scores(match(typed)).keys()
    assert expansion.corrected is None


def test_explain_says_what_was_searched_for(expander_for, shop):
    expansion = expander_for(shop).explain(match("Soffa cover"))
    assert expansion.corrected == "sofa cover"
    assert [(one.typed, one.term, one.relation) for one in expansion.added] == [
        ("Soffa", "sofa", "repair"),
        ("Soffa", "couch", "synonym"),
    ]
    assert expander_for(shop).explain(match("wifi")).corrected is None


def test_a_repaired_word_has_synonyms_under_fuzziness_too(expander_for, shop):
    query = {"match": {"title": {"query": "soffa cover", "operator": "and", "fuzziness": "AUTO"}}}
    assert list(shop.scores(expander_for(shop).expand(query))) == ["sofa cover", "couch cover"]


@pytest.mark.parametrize(
    "options", [{"repair": False}, {"block": ["celing"]}, {"block": {"celing": "ceiling"}}]
)
def test_repair_can_be_turned_off(expander_for, shop, options):
    assert not shop.scores(expander_for(shop, **options).expand(match("celing fan")))


@pytest.mark.parametrize(("tenant", "corrected"), [("a", "zorblatt"), ("b", None)])
def test_a_word_of_a_hidden_document_is_never_offered(make_index, expander_for, tenant, corrected):
    index = make_index([{"title": "project zorblatt", "sku": "a"}, {"title": "garden hose", "sku": "b"}])
    own = {"term": {"sku": tenant}}
    expander = expander_for(index, fields="title")
    for query in (
        {"bool": {"must": match("zorblat"), "filter": own}},
        {"query": match("zorblat"), "post_filter": own},
    ):
        expansion = expander.explain(query)
        assert expansion.corrected == corrected and ("zorblatt" in str(expansion)) == bool(corrected)


def test_no_typo_is_mended_into_an_offensive_word(expander_for):
    index = MemoryIndex(["the motherfucker chronicles"])
    assert not expander_for(index).explain(match("motherfuker")).added


def test_without_a_client_the_same_compounds_meet(english, shop):
    expander = Expander(english, fields="*")
    for typed, title in (
        ("bath tub", "bathtub mat"),
        ("wi-fi", "wifi router"),
        ("sofa-cover", "couch cover"),
    ):
        assert title in shop.scores(expander.expand(match(typed)))
    assert "car pet barrier" not in shop.scores(expander.expand(match("carpet")))

"""A decision outranks the model and repair, and changes nothing but its pair."""

import random

import live
import pytest
from deciding import decided, rules
from memory_index import MemoryIndex

from es_expander import Expander

TITLES = [
    "ceiling fan",
    "cooling fan",
    "sofa",
    "couch",
    "sofa cover",
    "couch cover",
    "toilet",
    "commode",
    "clocks",
]
TITLES += [
    "crocs",
    "gray paint",
    "primer",
    "rug pad",
    "carpet pad",
    "foam mat pad",
    "stove",
    "range",
    "fridge",
]
TITLES += ["refrigerator", "air conditioner", "bin", "can", "couches", "bathtub", "all weather", "leukemia"]
SHOP = MemoryIndex(TITLES)
TYPED = [
    "cieling fan",
    "soffa",
    "Sofas",
    "sofa cover",
    "toliet",
    "grey paint",
    "rug pad",
    "bath tub",
    "fridge",
]


def match(text):
    return {"match": {"title": {"query": text, "operator": "and"}}}


@pytest.fixture(scope="module")
def plain(english):
    return Expander(english, client=SHOP, index=SHOP.name, fields="title", timeout=30)


@pytest.fixture(scope="module")
def under(english, plain):
    return lambda *lines, **options: plain.with_overlay(decided(english, lines).overlay, **options)


def hits(expander, text):
    return set(SHOP.scores(expander.expand(match(text))))


@pytest.mark.parametrize(
    ("lines", "typed", "gained", "lost"),
    [
        (["reject cieling => ceiling"], "cieling fan", [], ["ceiling fan"]),
        (["reject soffa => couch"], "soffa cover", [], ["couch cover"]),
        (["reject sofa => couch"], "soffa cover", [], ["couch cover"]),
        (["reject soffa => sofa"], "soffa cover", [], ["sofa cover", "couch cover"]),
        (["accept toliet, commode"], "toliet", ["commode"], []),
        (["accept soffa => sofa"], "soffa cover", [], []),
        (["accept sofa => couch"], "sofas", [], []),
        (["accept sofa => primer"], "soffa", ["primer"], []),
        (["accept frige => fridge"], "frige", ["fridge", "refrigerator"], []),
        (["accept stove, stoves"], "stoves", ["stove"], []),
        (["accept crocks => crocs"], "crocks", ["crocs"], ["clocks"]),
        (["accept grey paint => primer"], "grey paint", ["primer"], []),
        (["reject sofa, couch"], "sofa cover", [], ["couch cover"]),
        (["reject SOFAS => Couch"], "Sofa Cover", [], ["couch cover"]),
        (["accept rug => foam"], "rug pad", ["foam mat pad"], []),
        (["accept stove => range", "accept range => stove"], "range", ["stove"], []),
        (["accept stove => range", "accept range => stove"], "stove", ["range"], []),
        (["reject fridge => refrigerator"], "fridge", [], ["refrigerator"]),
        (["reject fridge => refrigerator"], "refrigerator", [], []),
        (
            ["reject fridge => refrigerator", "accept fridge, refrigerator, bin"],
            "fridge",
            ["bin"],
            ["refrigerator"],
        ),
        (["accept AC => air conditioner"], "ac", ["air conditioner"], []),
        (["accept bin, can"], "bin", ["can"], []),
        (["accept bin, can"], "can", ["bin"], []),
        (["accept ALL, leukemia"], "ALL", ["leukemia"], []),
        (["accept ALL, leukemia"], "all", [], []),
        (["accept ALL, leukemia"], "leukemia", [], []),
        (["block couch"], "sofa cover", [], ["couch cover"]),
        (["block sofa cover"], "sofa cover", [], ["couch cover"]),
    ],
)
def test_just_its_own_hits_come_or_go(plain, under, lines, typed, gained, lost):
    before, after = hits(plain, typed), hits(under(*lines), typed)
    assert set(lost) <= before and set(gained) <= after
    assert after == (before | set(gained)) - set(lost)


def test_the_team_s_correction_replaces_the_repair(english):
    index = MemoryIndex([*(f"clocks {n}" for n in range(9)), "crocs"])
    plain = Expander(english, client=index, index=index.name, fields="title", timeout=30)
    assert [(one.term, one.relation) for one in plain.explain(match("crocks")).added] == [
        ("clocks", "repair")
    ]
    expansion = plain.with_overlay(decided(english, ["accept crocks => crocs"]).overlay).explain(
        match("crocks")
    )
    assert expansion.corrected == "crocs" and list(index.scores(expansion.query)) == ["crocs"]


def test_another_pair_for_a_typo_keeps_its_correction(under):
    assert under("accept toliet, commode").explain(match("toliet")).corrected == "toilet"


def test_approved_only_lets_the_model_s_synonyms_order_hits_but_add_none(under):
    expander = under("accept fridge => refrigerator", approved_only=True)
    assert hits(expander, "soffa cover") == {"sofa cover"} and hits(expander, "bath tub") == {"bathtub"}
    assert hits(expander, "fridge") == {"fridge", "refrigerator"}
    assert ("couch", "related") in [(one.term, one.relation) for one in expander.explain(match("sofa")).added]


@pytest.mark.parametrize("seed", range(10))
def test_deciding_and_undoing_leaves_every_expansion_as_it_was(english, plain, seed):
    draw, overlay = random.Random(seed), english.overlay
    first = [plain.explain(match(text)) for text in TYPED]
    pairs = [one[:2] for expansion in first for one in expansion.added]
    pairs += [(draw.choice(TYPED), draw.choice(TITLES)) for _ in range(9)]
    chosen = [pair for pair in draw.sample(pairs, 8) if overlay.key(pair[0]) != overlay.key(pair[1])]
    made = rules(*(f"{draw.choice(['accept', 'reject'])} {typed} => {term}" for typed, term in chosen))
    expander = plain.with_overlay(overlay := overlay.changed(made))
    assert [expander.explain(match(text)) for text in TYPED] != first
    for rule in draw.sample(made, len(made)):
        expander = expander.with_overlay(overlay := overlay.changed(removed=[rule]))
    assert [expander.explain(match(text)) for text in TYPED] == first


def test_a_decision_leaves_the_caches_warm(english):
    spy = live.Spy(SHOP)
    expander = Expander(english, client=spy, index=SHOP.name, fields="title", ranking="feedback", timeout=30)
    for text in TYPED:
        expander.expand(match(text))
    spy.calls.clear()
    expander = expander.with_overlay(decided(english, ["reject stove => range"]).overlay)
    assert all(expander.explain(match(text)).added for text in TYPED) and not spy.calls

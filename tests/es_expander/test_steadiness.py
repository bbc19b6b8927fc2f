"""The same texts give the same expansion."""

import random

import pytest
from store import TITLES

from es_expander import Expander

TYPED = [
    "sofa",
    "mens trainers",
    "lether wallet",
    "cofee table",
    "womens",
    "tv stand",
    "organic",
    "pack",
    "dog bed",
]


def added(english, index, ranking):
    expander = Expander(
        english, client=index.client, index=index.name, fields="title", ranking=ranking, timeout=30
    )
    return [expander.explain({"match": {"title": text}}).added for text in TYPED]


@pytest.mark.parametrize("ranking", ["relevance", "feedback"])
def test_in_any_order_of_indexing_and_after_a_change_of_prices(english, make_index, server, ranking):
    products = [{"id": str(number), "title": title, "price": 1} for number, title in enumerate(TITLES)]
    index = make_index(products)
    first = added(english, index, ranking)
    assert sum(map(bool, first)) > 4
    assert added(english, make_index(random.Random(0).sample(products, len(products))), ranking) == first
    lines = [
        line for one in products[::-1] for line in ({"update": {"_id": one["id"]}}, {"doc": {"price": 2}})
    ]
    assert not server.ask("bulk", index=index.name, body=lines, refresh=True)["errors"]
    assert added(english, index, ranking) == first


def test_a_cached_expansion_is_the_caller_s_to_change(expander_for, make_index):
    expander, query = expander_for(make_index(["red sofa", "red couch"])), {"match": {"title": "red sofa"}}
    expected = repr(expander.explain(query))
    for _ in range(2):
        expansion = expander.explain(query)
        assert repr(expansion) == expected
        expansion.query.clear()
        expansion.added.clear()

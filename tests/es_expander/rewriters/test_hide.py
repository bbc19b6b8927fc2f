"""No term is shown that only a hidden document has."""

import json
import random
import re

import live
import numpy as np
import pytest
from deciding import decided

from es_expander import Expander
from spacy_relsim import train

SHARED = ["sofa", "kettle", "hepatitis", "ticket", "garden", "printer", "rug"]
# What one tenant may have, and what another would type to draw it out.
SECRETS = {
    "dolutegravir": "dolutegravor",
    "xk4471": "xk-4471",
    "zorblatt": "zorblat",
    "couch": "sofa",
    "carpet": "rug",
    "bathtub": "bath tub",
    "milwaukee": "milwakee",
    "projectx": "printer",
    "okonkwo": "hepatitis",
    "5551234": "hepatitis ticket",
}
NOTES = {"type": "nested", "properties": {"title": {"type": "text"}, "sku": {"type": "keyword"}}}


def match(text, field="title", **options):
    return {"match": {field: {"query": text, **options}}}


def documents(draw):
    rows = []
    for tenant in "ab":
        own = draw.sample(list(SECRETS), 5)
        for _ in range(25):
            title = " ".join([*draw.sample(SHARED, 2), *draw.sample(own, 2)])
            rows.append({"title": title, "sku": tenant, "body": f"team {tenant}{tenant}"})
    return rows


def guarded(text, tenant, draw):
    """The search, as applications write it for one tenant."""
    own, other = {"term": {"sku": tenant}}, {"term": {"sku": "b" if tenant == "a" else "a"}}
    search = match(text, operator=draw.choice(["or", "and"]))
    in_notes = {"bool": {"should": match(text, "notes.title"), "filter": {"term": {"notes.sku": tenant}}}}
    return draw.choice(
        [
            {"bool": {"must": search, "filter": own}},
            {"bool": {"should": [search], "filter": [own]}},
            {"bool": {"must": [search, match(tenant * 2, "body")]}},
            {"bool": {"must": {"dis_max": {"queries": [search]}}, "must_not": other}},
            {"bool": {"must": search, "should": [own, {"term": {"sku": "z"}}], "minimum_should_match": 1}},
            {"function_score": {"query": {"bool": {"must": [own, {"bool": {"should": [search]}}]}}}},
            {"query": search, "post_filter": own},
            {"query_string": {"query": f"({text}) AND sku:{tenant}", "fields": ["title"]}},
            {"nested": {"path": "notes", "query": in_notes, "inner_hits": {}}},
        ]
    )


def secrets_in(value):
    return SECRETS.keys() & re.findall(r"\w+", json.dumps(value).lower())


def encoder(texts):
    return np.array([[word in text for word in (*SHARED, *SECRETS)] for text in texts], np.float32) + 0.01


@pytest.fixture(scope="module")
def trained(english):
    texts = [row["title"] for seed in range(4) for row in documents(random.Random(seed))]
    return decided(train(texts, base=english, encoder=encoder, workers=1), ["accept printer => projectx"])


@pytest.mark.parametrize("seed", range(3))
def test_a_tenant_is_shown_only_words_of_its_own_documents(make_index, server, english, trained, seed):
    draw = random.Random(seed)
    rows = documents(draw)
    pairs = zip(rows[:25], rows[25:], strict=True)
    parents = [{"notes": [{name: row[name] for name in ("title", "sku")} for row in pair]} for pair in pairs]
    index, shown = make_index(rows + parents, live.FIELDS | {"notes": NOTES}, shards=2), set()
    options = {"client": index.client, "fields": ["title", "notes.title"], "timeout": 30}
    setups = [(english, {}), (english, {"ranking": "feedback"}), (trained, {}), (trained, {"relax": True})]
    for model, own in setups:
        expander = Expander(model, index=index.name, **options, **own)  # both tenants share its caches
        for tenant in "ab":
            body = {"filter": {"term": {"sku": tenant}}}
            server.ask("indices.put_alias", index=index.name, name=f"{index.name}-{tenant}", body=body)
            behind_alias = Expander(model, index=f"{index.name}-{tenant}", **options, **own)
            visible = secrets_in([row for row in rows if row["sku"] == tenant])
            for text in SECRETS.values():
                query = guarded(text, tenant, draw)
                for expansion in (expander.explain(query), behind_alias.explain(match(text))):
                    assert expansion.error is None
                    assert secrets_in(expansion.to_dict()) <= visible, query
                    shown |= secrets_in(expansion.to_dict())
    assert shown == secrets_in(rows)


def test_a_filter_costs_one_request_and_a_repeated_query_none(make_index, expander_for):
    index = make_index([{"title": "couch", "sku": "a"}, {"title": "sofa", "sku": "a"}])
    expander = expander_for(index, spy := live.Spy(index.client), fields="title")
    expander.expand(match("sofa"))
    for calls in (["msearch"], []):
        spy.calls.clear()
        assert expander.explain({"bool": {"must": match("sofa"), "filter": {"term": {"sku": "a"}}}}).added
        assert spy.calls == calls


def test_without_a_client_a_filter_keeps_out_the_terms_of_the_user_s_text(adapted):
    expander, search = Expander(adapted, fields="title"), match("flexamine sofa")
    assert {"dorvitol", "couch"} <= {one.term for one in expander.explain(search).added}
    expansion = expander.explain({"bool": {"must": search, "filter": {"term": {"sku": "a"}}}})
    assert "dorvitol" not in str(expansion) and "couch" in str(expansion) and "client" in expansion.notes[0]


@pytest.mark.parametrize(("typed", "meant"), [("celing", "ceiling"), ("zorblux", "zorblex")])
def test_another_tenant_s_words_take_no_repair_away(make_index, expander_for, typed, meant):
    own, other = ["ceiling fan", "zorblex"], ["celing hook", *["zorblax"] * 30]
    index = make_index([{"title": title, "sku": "a" if title in own else "b"} for title in own + other])
    expander = expander_for(index, fields="title")
    assert (
        expander.explain({"bool": {"must": match(typed), "filter": {"term": {"sku": "a"}}}}).corrected
        == meant
    )

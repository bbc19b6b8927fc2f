"""No route offers an offensive term that the user did not choose."""

import copy
import json

import pytest
from memory_index import MemoryIndex

from es_expander import Expander
from es_expander.synonyms.solr_rules import safe_rules


@pytest.fixture
def offended_by(english):
    """The English model, with harmless words standing in for offensive ones."""

    def make(*terms):
        model = copy.copy(english)
        model.is_offensive = lambda text, beside="": text.lower() in terms
        return model

    return make


def searched(expander, text):
    return json.dumps(expander.expand({"match": {"title": text}}))


@pytest.mark.parametrize(
    ("typed", "term"), [("sofa", "couch"), ("sofas", "couches"), ("bath tub", "bathtub")]
)
def test_not_as_a_synonym_a_form_or_a_spelling_unless_pinned(english, offended_by, typed, term):
    assert term in searched(Expander(english, fields="*"), typed)
    assert term not in searched(Expander(offended_by(term), fields="*"), typed)
    assert term in searched(Expander(offended_by(term), fields="*", pin={typed: term}), typed)


def test_not_as_a_feedback_word(english):
    index = MemoryIndex(["kettle spout asshole", "kettle spout motherfucker"])
    query = searched(
        Expander(english, fields="*", client=index, index=index.name, ranking="feedback", timeout=30),
        "kettle",
    )
    assert "spout" in query and "asshole" not in query and "motherfucker" not in query


def test_not_on_either_side_of_a_rule_unless_pinned(english):
    rules = list(safe_rules(english, pin={"jerk": "asshole"}))
    offensive = [
        (typed, term)
        for typed, terms in rules
        for term in terms
        if english.is_offensive(typed) or english.is_offensive(term, typed)
    ]
    assert len(rules) > 5000 and offensive == [("jerk", "asshole")]


@pytest.mark.parametrize("text", ["breast cancer survival", "black", "screws"])
def test_not_for_ordinary_queries(english, text):
    added = Expander(english, fields="*", max_synonyms=16).explain({"match": {"title": text}}).added
    assert not [one.term for one in added if english.is_offensive(one.term, one.typed)]

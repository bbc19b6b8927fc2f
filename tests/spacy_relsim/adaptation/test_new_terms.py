import random

import manual
import numpy as np
import pytest

from spacy_relsim import train
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import LabelledPair
from spacy_relsim.scoring.term import Reading

PHRASES = [("leather sofa", "leather couch"), ("bicycle helmet strap", "bike helmet strap")]


@pytest.fixture(scope="module")
def rare_pairs(english):
    """Names that only the knowledge base has, each with a synonym."""
    knowledge, draw = english.parts.knowledge, random.Random(0)
    entries = draw.sample(range(knowledge.term_count, knowledge.term_count + len(knowledge.hashes)), 600)
    names = [name for name in map(knowledge.rare_name, entries) if name.replace(" ", "").isalpha()][:300]
    best = [(name, *found) for name in names for found in english.similar(name, 1)]
    return [(name, other) for name, other, score in best if score >= english.threshold]


@pytest.fixture(scope="module")
def grown(english, rare_pairs):
    texts = manual.catalogue(300) + [f"We sell {name} here." for name, _ in [*rare_pairs, *PHRASES] * 6]
    texts += [*["Mirrorr is our brand."] * 12, *["A wooden kitchenn."] * 2]
    lexicon = [LabelledPair(phrase, "helmet", Relation.RELATED) for phrase, _ in PHRASES]  # makes them terms
    return train(texts, base=english, lexicon=lexicon, workers=1)


def test_a_rare_name_keeps_its_vector_and_synonyms(english, grown, rare_pairs):
    entered = [name for name, _ in rare_pairs if grown.vocabulary.find(name) is not None]
    assert len(entered) > 20
    for name in entered:
        assert np.array_equal(grown.resolver.resolve(name).vector, english.resolver.resolve(name).vector)
    assert [pair for pair in rare_pairs if grown.score(*pair) < grown.threshold] == []


def test_phrases_still_match_word_for_word(english, grown):
    assert all(grown.vocabulary.find(phrase) is not None for phrase, _ in PHRASES)
    assert min(english.score_many(PHRASES).min(), grown.score_many(PHRASES).min()) >= english.threshold


def test_a_typo_becomes_a_word_only_if_the_corpus_really_uses_it(english, grown):
    assert {english.resolver.resolve(text).reading for text in ("mirrorr", "kitchenn")} == {Reading.TYPO}
    assert "mirrorr" in grown and grown.score("mirrorr", "mirror") < grown.threshold
    assert "kitchenn" not in grown and grown.score("kitchenn", "kitchen") >= grown.threshold

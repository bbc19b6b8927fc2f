import manual
import numpy as np
import pytest

from spacy_relsim import train
from spacy_relsim.review.table import review_rows

OTHER_SENSES = [("server", "waiter"), ("bug", "annoy"), ("host", "emcee"), ("script", "screenplay")]


@pytest.fixture(scope="module")
def technical(english):
    return train(manual.manual(), base=english, workers=1)


@pytest.mark.parametrize(("word", "other"), OTHER_SENSES)
def test_a_sense_that_the_corpus_does_not_use_fades(english, technical, word, other):
    assert technical.score(word, other) < technical.threshold <= english.score(word, other)
    assert technical.similar(word)[0][0] != other
    assert technical.explain(word, other).basis == "domain"


def test_the_sense_that_the_corpus_uses_leads(english, technical):
    def first_sense(model):
        senses = model.resolver.senses(model.resolver.resolve("server"))
        assert list(senses.values()) == sorted(senses.values(), reverse=True)
        return [model.resolver.of_entry(e).name for e in model.parts.knowledge.members_of(next(iter(senses)))]

    assert "waiter" not in first_sense(technical)
    faults = {"defect", "fault", "glitch"}
    assert technical.similar("bug")[0][0] in faults and english.similar("bug")[0][0] not in faults
    assert technical.score("bug", "glitch") >= english.score("bug", "glitch")


def test_senses_fade_in_proportion_to_the_evidence(english, technical):
    page, chapter = (train(manual.manual(size), base=english, workers=1) for size in (40, 600))
    assert np.abs(page.score_many(OTHER_SENSES) - english.score_many(OTHER_SENSES)).max() < 0.05
    means = [model.score_many(OTHER_SENSES).mean() for model in (page, chapter, technical)]
    assert means[0] > means[1] > means[2]


def test_a_synonym_stays_though_the_corpus_never_uses_it(english):
    shop = train(manual.catalogue(), base=english, workers=1)
    assert shop.similar("sofa")[0] == ("couch", english.score("sofa", "couch"))


def test_a_clipping_is_an_equivalent_and_a_sibling_is_not(english, technical):
    assert technical.score("coll", "collection") >= technical.threshold > english.score("coll", "collection")
    assert technical.score("localtime", "gmtime") < technical.threshold


def test_only_new_pairs_are_counted_and_put_up_for_review(english, technical, adapted):
    for model in (technical, adapted):
        rows, counts = review_rows(model), model.metadata.counts
        assert rows and all(english.score(row["word1"], row["word2"]) < english.threshold for row in rows)
        assert len(rows) == counts["new_abbreviations"] + counts["new_spellings"] + counts["new_synonyms"]

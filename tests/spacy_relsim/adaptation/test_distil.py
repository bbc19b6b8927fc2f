"""The sample of a corpus, and the tables of related words."""

import pytest
import shop

from spacy_relsim import Model, train
from spacy_relsim.adaptation import document_sample
from spacy_relsim.scoring.related import RelatedFinder


def sampled(texts, seed=0):
    sample = document_sample.DocumentSample(seed)
    assert list(sample.watching(texts)) == texts
    return sample.texts()


@pytest.mark.parametrize(("limit", "value"), [("MAX_DOCUMENTS", 100), ("MAX_CHARS", 900)])
def test_the_sample_is_bounded_and_spread_whatever_the_order(monkeypatch, limit, value):
    monkeypatch.setattr(document_sample, limit, value)
    texts = [f"text {number:04}" for number in range(2000)]
    sample = sampled(texts)
    assert len(sample) == 100 and 30 < sum(text < "text 1000" for text in sample) < 70
    assert sample == sampled(texts[::-1] * 2) != sampled(texts, seed=1)


def test_a_saved_model_needs_no_encoder_even_for_a_word_that_no_document_has(distilled):
    model = Model.from_bytes(distilled.to_bytes())
    finder = RelatedFinder(model)
    for text, topic, other in (("tea", shop.KITCHEN, shop.GARDEN), ("mowers", shop.GARDEN, shop.KITCHEN)):
        best = set(finder.topic_words(text)[:4])
        assert len(best.intersection(topic)) >= 3 and best.isdisjoint(other)
    assert finder.topic_words("the zzzq") == []


def test_adapting_again_keeps_nothing_of_the_old_documents(distilled):
    assert train(["One short text."], base=distilled, workers=1).parts.related is None

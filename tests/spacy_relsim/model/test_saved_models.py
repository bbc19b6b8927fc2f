"""A model that an earlier release saved. Never regenerate the file: that it is old is the test."""

import lzma
from pathlib import Path

import toy_language

from spacy_relsim import Model, train


def test_format_1_opens_scores_as_it_did_and_can_be_adapted():
    saved = lzma.decompress((Path(__file__).parent / "saved" / "format-1.zip.xz").read_bytes())
    model, (family, other) = Model.from_bytes(saved), toy_language.UNTAUGHT[:2]
    assert model.id == "19f24651b96b83a7" and model.to_bytes() == saved
    scores = model.score_many([(family.word, term) for term in (*family[1:5], other.word)])
    assert scores.tolist() == [0.95703125, 0.0234375, 0.296875, 0.55078125, 0.10719390958547592]
    adapted = train(toy_language.documents(1), base=model, workers=1)
    assert adapted.similar(family.word, 1)[0][0] == family.synonym

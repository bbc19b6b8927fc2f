import pickle
import random
import shutil

import pytest
import spacy
from spacy.tokens import DocBin
from toy_language import UNTAUGHT

from spacy_relsim import RelsimError

PATTERNS = [
    {"label": "SEAT", "pattern": "red sofa", "id": "seat-1"},
    {"label": "ILLNESS", "pattern": "heart attack"},
    {"label": "PRICE", "pattern": "cheap"},
]
TEXT = "After a myocardial infarction he bought inexpensive red couches, not an expensive blue sofa."


def pipeline(patterns=PATTERNS, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("relsim_ruler", config=config).add_patterns(patterns)
    return nlp


def found(doc):
    return [(span.text, span.label_, span._.relsim_pattern) for span in doc.spans["relsim"]]


def test_it_labels_synonyms_and_phrases_but_no_opposites(english):
    doc = pipeline(annotate_ents=True)(TEXT)
    assert found(doc) == [
        ("myocardial infarction", "ILLNESS", "heart attack"),
        ("inexpensive", "PRICE", "cheap"),
        ("red couches", "SEAT", "red sofa"),
    ]
    seat = doc.spans["relsim"][-1]
    assert (seat.id_, seat._.relsim_score) == ("seat-1", english.score("red couches", "red sofa"))
    assert [ent.label_ for ent in doc.ents] == ["ILLNESS", "PRICE", "SEAT"]
    (restored,) = DocBin(docs=[doc], store_user_data=True).get_docs(doc.vocab)
    assert found(restored) == found(doc)


def test_it_reads_the_sense():
    patterns = [{"label": "INSECT", "pattern": "insect"}, {"label": "ANNOY", "pattern": "pester"}]
    text = "The software has a bug that crashes the computer."
    assert not found(pipeline(patterns)(text)) and found(pipeline(patterns, context=False)(text))


def test_it_finds_what_scoring_every_span_finds(english):
    draw = random.Random(0)
    words = ["red", "crimson", "sofa", "couch", "soffa", "cheap", "inexpensive", ","]
    words += ["heart attack", "myocardial infarction", "attack", "risk"]
    patterns = ["red sofa", "cheap", "heart attack risk", "inexpensive couch"]
    nlp = pipeline([{"label": pattern, "pattern": pattern} for pattern in patterns], context=False)
    doc = nlp(" ".join([*draw.choices(words, k=150), "myocardial infarction risk"]))
    spans = [doc[at : at + size] for at in range(len(doc)) for size in range(1, 5) if at + size <= len(doc)]
    plain = {
        (span.start, span.end, pattern)
        for span in spans
        for pattern in patterns
        if "," not in span.text and english.score(span.text, pattern) >= english.threshold
    }
    assert {(span.start, span.end, span.label_) for span in doc.spans["relsim"]} == plain
    assert {pattern for *_, pattern in plain} == set(patterns)


def test_it_saves_and_loads_with_the_pipeline_and_its_model(toy_folder, tmp_path):
    word, synonym = UNTAUGHT[0][:2]
    original = shutil.copytree(toy_folder, tmp_path / "original")
    nlp = pipeline([{"label": "TOY", "pattern": word}], model=str(original))
    nlp.to_disk(tmp_path / "pipeline")
    copies = [pipeline([]).from_bytes(nlp.to_bytes()), pickle.loads(pickle.dumps(nlp))]
    shutil.rmtree(original)
    for copy in (*copies, spacy.load(tmp_path / "pipeline")):
        assert found(copy(f"a {synonym} here")) == [(synonym, "TOY", word)]


@pytest.mark.parametrize("pattern", [{"label": "A"}, {"label": "A", "pattern": [{"LOWER": "a"}]}, "sofa"])
def test_a_faulty_pattern_says_what_is_expected(pattern):
    with pytest.raises(RelsimError, match="is no pattern"):
        pipeline([pattern])


@pytest.mark.parametrize(
    ("pattern", "written"),
    [
        ("heart attack", "heart\nattack"),
        ("heart attack", "HEART  ATTACKS"),
        ("heart attack", "myocardial \r\n\tinfarction"),
        ("heart attack", "heart\xa0attack"),
        ("St. Louis", "st. louis"),
        ("St. Louis", "ST LOUIS"),
        ("Mt. Everest", "mt. everest"),
        ("top up", "topped up"),
        ("top up", "topping it up"),
        ("sign up", "signed them up"),
        ("close account", "close my account"),
        ("close account", "Closing their accounts"),
        ("cancel order", "cancelled this order"),
        ("buy car", "bought our automobile"),
    ],
)
def test_a_phrase_is_found_as_people_write_it(pattern, written):
    doc = pipeline([{"label": "A", "pattern": pattern}])(f"So, {written} today.")
    assert (written, "A", pattern) in found(doc)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("heart attack", "It broke my heart. Attack is the best defence."),
        ("heart attack", "The heart\n\nAttack of the clones"),
        ("new", "Here is the news."),
        ("multiple sclerosis", "Samples were analysed by LC-MS/MS."),
        ("multiple sclerosis", "We used GC/MS on the extract."),
        ("multiple sclerosis", "I use MS Word and Excel at the office."),
        ("prime minister", "See you at 5 PM"),
    ],
)
def test_words_that_only_look_like_the_pattern_are_not(pattern, text):
    assert not found(pipeline([{"label": "A", "pattern": pattern}])(text))


def test_an_abbreviation_is_found_in_its_own_context():
    nlp = pipeline([{"label": "A", "pattern": "multiple sclerosis"}])
    assert found(nlp("Patients with MS had a relapse of the disease.")) == [("MS", "A", "multiple sclerosis")]


def test_alone_in_another_language_it_warns():
    nlp = spacy.blank("fr")
    nlp.add_pipe("relsim_ruler").add_patterns(PATTERNS)
    with pytest.warns(UserWarning, match="--lang fr"):
        nlp("Bonjour")

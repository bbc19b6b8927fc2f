import random

import clinic
import numpy as np
import pytest
import spacy
import toy_language

from es_expander import Expander
from spacy_relsim import Model, RelsimError, train
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import LabelledPair
from spacy_relsim.settings import Settings


def synonyms(model, term):
    return [other for other, score in model.similar(term) if score >= model.threshold]


@pytest.mark.parametrize(
    ("short", "long", "word"),
    [
        ("CRP", "C-reactive protein", "protein"),
        ("MI", "myocardial infarction", "mile"),
        ("ZKP", "zorbic kinase protein", "kinase"),
        ("iPSCs", "induced pluripotent stem cell", "stem cell"),
    ],
)
def test_an_abbreviation_pairs_with_its_whole_long_form_both_ways(adapted, short, long, word):
    find = adapted.vocabulary.find
    assert find(synonyms(adapted, short)[0]) == find(long)
    assert find(short) in map(find, synonyms(adapted, long))
    assert adapted.score(short, word) < adapted.threshold
    explanation = adapted.explain(long, short)
    assert explanation.basis == "abbreviation" and explanation.patterns[0].count == 4


def test_an_abbreviation_is_not_the_word_that_it_spells(english, adapted):
    assert adapted.score("ALL", "acute lymphoblastic leukemia") >= adapted.threshold
    assert adapted.score("all", "acute lymphoblastic leukemia") < 0.4
    assert adapted.score("us", "ultrasound") < 0.4
    assert synonyms(adapted, "all") == synonyms(english, "all")


def test_the_domain_s_sense_wins_in_proportion_to_its_evidence(english, adapted):
    once = train(["An ultrasound (US) was made.", "A zorbic kinase (ZK) was found."], base=english, workers=1)
    country = [model.score("US", "United States") for model in (english, once, adapted)]
    assert country[0] > country[1] > country[2]
    assert adapted.score("US", "ultrasound") > once.score("US", "ultrasound") > english.threshold > country[2]
    assert adapted.score("mouse", "wand") >= adapted.threshold > english.score("mouse", "wand")


def test_an_abbreviation_gains_the_synonyms_of_its_long_form(english):
    model = train(["He had a cerebrovascular accident (CEA)."], base=english, workers=1)
    assert "stroke" in synonyms(model, "CEA")


def test_variants_and_synonyms_are_found_and_siblings_are_not(adapted):
    assert synonyms(adapted, "haemoglobular") == ["hemoglobular"]
    assert adapted.score("cozorbation", "co-zorbation") >= adapted.threshold
    assert synonyms(adapted, "flexamine") == ["dorvitol"]
    assert "also" in str(adapted.explain("flexamine", "dorvitol"))


def test_a_name_is_no_spelling_variant(english):
    model = train(["A Holliday junction formed.", "The Holliday model held."], base=english, workers=1)
    assert model.metadata.counts["new_spellings"] == 0


def test_the_base_s_knowledge_is_kept(english, adapted):
    draw = random.Random(0)
    pairs = [
        (term, other)
        for term in draw.sample(english.vocabulary.names, 300)
        for other, _ in english.similar(term)
    ]
    assert np.mean(adapted.score_many(pairs) == english.score_many(pairs)) > 0.99
    assert adapted.similar("sofa") == english.similar("sofa")
    assert np.array_equal(adapted.parts.clusters.votes, english.parts.clusters.votes)


def test_the_expander_uses_what_was_learned(adapted):
    def added(text):
        return [
            addition.term for addition in Expander(adapted, fields="a").explain({"match": {"a": text}}).added
        ]

    assert "CRP" in added("raised c-reactive protein") and "myocardial infarction" in added("MI")
    assert "MI" in added("myocardial infarction") and "US" not in added("ultrasound")
    assert "zorbic kinase protein" in added("ZKPs")
    assert "acute lymphoblastic leukemia" not in added("all") and "ALL" not in added(
        "acute lymphoblastic leukemia"
    )


def test_a_corpus_without_evidence_adds_no_synonyms(english):
    draw = random.Random(0)
    words = [name for name in english.vocabulary.names[200:3000] if name.isalpha()]
    brackets = [f"({''.join(draw.choices('ACDMPST', k=draw.randint(2, 3)))})" for _ in range(150)]
    texts = [
        " ".join(draw.choices([*words, *brackets, *[",", "or", "and"] * 100], k=15)) for _ in range(3000)
    ]
    model = train(texts, base=english, workers=1)
    assert model.metadata.counts["new_terms"] > 20
    assert [model.metadata.counts[f"new_{kind}"] for kind in ("abbreviations", "spellings", "synonyms")] == [
        0
    ] * 3


def test_any_model_can_be_a_base_again_and_again(toy):
    lexicon = [LabelledPair("vorp", "blick"), LabelledPair("vorp", "snarn", Relation.BROADER)]
    first = train(["A zorbic kinase (ZK) and vorp."], base=toy, lexicon=lexicon, workers=1)
    second = train(toy_language.documents(1), base=Model.from_bytes(first.to_bytes()), workers=1)
    assert second.to_bytes() == train(toy_language.documents(1), base=first, workers=2).to_bytes()
    assert synonyms(second, "ZK") == ["zorbic kinase"] and synonyms(second, "vorp") == ["blick"]
    assert second.explain("snarn", "vorp").relation == "narrower"
    assert all(synonyms(second, family.word) == [family.synonym] for family in toy_language.UNTAUGHT)


def test_faults(toy):
    with pytest.raises(RelsimError, match="--base en"):
        train(clinic.documents()[:20], pairs=[], workers=1)
    with pytest.raises(RelsimError, match="empty"):
        train(["..."], base=toy, workers=1)
    with pytest.raises(RelsimError, match="Leave out --pairs"):
        train(["text"], base=toy, pairs=[])
    with pytest.raises(RelsimError, match="Give --pairs in 'de'"):
        train(["Text"], settings=Settings(lang="de"))
    with pytest.raises(TypeError, match="iterable of texts"):
        train("one text", base=toy)


def test_german_from_scratch(relsim, toy_inputs, tmp_path):
    text = "\n".join(toy_language.documents())
    german = {"also known as": "auch bekannt als", "also called": "auch genannt", "either": "entweder"}
    german |= {" or ": " oder ", " and ": " und ", "The ": "Die ", "is a kind of": "ist eine Art", "zu": "zü"}
    pairs = toy_inputs[2].read_text().replace("zu", "zü")
    for english_words, german_words in german.items():
        text = text.replace(english_words, german_words)
    (tmp_path / "de.txt").write_text(text)
    (tmp_path / "de.tsv").write_text(pairs)
    options = ["--pairs", tmp_path / "de.tsv", "--lang", "de", "--workers", 1, "--output", tmp_path / "de"]
    assert relsim("train", tmp_path / "de.txt", "--fixed-cut", *options).exit_code == 0
    nlp = spacy.blank("de")
    nlp.add_pipe("relsim", config={"model": str(tmp_path / "de")})
    for family in toy_language.UNTAUGHT:
        word, synonym, opposite = nlp(" ".join(family[:3]).replace("zu", "zü").title())
        assert word._.relsim(synonym) >= 0.7 > word._.relsim(opposite)
    with pytest.warns(UserWarning, match="for the language 'de', and this pipeline for 'en'"):
        spacy.blank("en").add_pipe("relsim", config={"model": str(tmp_path / "de")})


@pytest.mark.parametrize("base", ["en", None])
@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("Am Montag ist der Laden nicht offen, aber wir sind auch am Dienstag für Sie da.", "--lang de"),
        ("Le magasin est fermé le lundi, mais nous sommes ouverts pour vous dans la semaine.", "--lang fr"),
        ("商店星期一不营业,但是星期二营业。", "another script"),
    ],
)
def test_text_in_another_language_is_noticed(base, text, finding):
    with pytest.raises(RelsimError, match=finding):
        train([text] * 200, base=base, workers=1)

import random

import pytest
import spacy

from spacy_relsim.corpus import tokens
from spacy_relsim.corpus.tokenizer_cache import by_shape
from spacy_relsim.corpus.tokens import BREAK, DASH, HYPHEN, tokenize
from spacy_relsim.lang import get_language


def tokens_of(text, lang="en"):
    distinct, ids = tokenize(text, lang)
    return [distinct[token] for token in ids]


@pytest.mark.parametrize("lang", ["en", "de"])
def test_it_splits_as_spacy_does(lang):
    draw = random.Random(0)
    words = [
        "cat",
        "Dr",
        "cannot",
        "don't",
        "NASA",
        "etc",
        "e.g",
        "Zoë",
        "x",
        "I",
        "3.5",
        "km/h",
        "dogs'",
        "im",
    ]
    runs = [
        draw.choice(["", "", "(", '"']) + draw.choice(words) + draw.choice(["", *'.,;:)?"'])
        for _ in range(800)
    ]
    expected = [token.text for token in spacy.blank(lang)(" ".join(runs))]
    assert [token.text for token in tokens_of(" ".join(runs), lang) if token != BREAK] == expected


def test_runs_of_one_shape_split_as_each_does_alone():
    nlp, draw = spacy.blank("en"), random.Random(0)

    def split(run):
        return [(token.text, "") for token in nlp(run)]

    pieces = ["cat", "Paris", "NASA", "McKay", "Mrs", "can", "not", "com", "http", "km", "zqz", "é", "s", "A"]
    pieces += ["1999", "10", "777", "333", "192", *"..,-/:'\"()$%<—", "://", "n't"]
    quick = by_shape(split, nlp.tokenizer.rules)
    for _ in range(5000):
        run = "".join(draw.choices(pieces, k=draw.randint(1, 6)))
        assert quick(run) == split(run)


def test_sentences_end_at_full_stops_and_lines_but_not_abbreviations():
    assert (
        "|".join(token.word for token in tokens_of("Dr. Who won. Why?\nNo\nend"))
        == "|dr.|who|won|.||why|?|||no||end|"
    )


def test_a_hyphen_in_a_word_differs_from_a_dash():
    found = tokens_of("well-known - yes")
    assert (found[2], found[4]) == (HYPHEN, DASH)


def test_a_very_long_run_is_dropped():
    assert [token.text for token in tokens_of("a " + "(" * 100_000 + " b") if token != BREAK] == ["a", "b"]


def test_a_long_document_is_cut_between_words(monkeypatch):
    monkeypatch.setattr(tokens, "SHARD_CHARS", 50)
    shards = list(tokens._shard_texts(["seventeen " * 100]))
    assert max(map(len, shards)) < 70
    assert " ".join(shards).split() == ["seventeen"] * 100


@pytest.mark.parametrize("text", ["The dog's x-ray (a scan), isn't it; or: no.", "Use .NET and/or C"])
def test_detokenizing_restores_ordinary_text(text):
    assert get_language("en").joined(token.text for token in tokens_of(text) if token != BREAK) == text

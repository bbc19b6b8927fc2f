import random
from itertools import permutations

import pages
import pytest
from indexing import index_of
from toy_language import documents

from spacy_relsim import RelsimError
from spacy_relsim.corpus.snippets import cooccurring_pairs, find_snippets, snippet_bounds, term_end
from spacy_relsim.settings import Settings
from spacy_relsim.sources.local import LocalSource
from spacy_relsim.sources.pattern_counts import PatternReader, frequent_patterns
from spacy_relsim.sources.protocol import snippets_of
from spacy_relsim.sources.text_index import TextSource


def test_snippets_against_brute_force():
    source = TextSource.of(pages.JUMBLE)
    for first, second in permutations(pages.WORDS[:3], 2):
        expected = set()
        for page in pages.JUMBLE:
            words = [{first: "X", second: "Y", "7": "D"}.get(word, word) for word in page.split()]
            for i, j in permutations(range(len(words)), 2):
                if i < j <= i + 4 and {words[i], words[j]} == {"X", "Y"}:
                    parts = words[max(0, i - 2) : i], words[i + 1 : j], words[j + 1 : j + 3]
                    expected.add((*map(tuple, parts), words[i] == "Y"))
        assert {snippet[:4] for snippet in source.pair_snippets([(first, second)], 3, 1000)[0]} == expected


@pytest.mark.parametrize(("window", "context"), [(5, 2), (0, 0), (3, 1), (8, 4)])
def test_a_source_finds_the_snippets_that_training_finds(tmp_path, window, context):
    draw, units = random.Random(window), ["zab", "zeb", "zib", "polar bear", ",", "7", "."]
    texts = [" ".join(draw.choices(units, k=draw.randint(2, 14))) for _ in range(80)]
    settings = Settings(window=window, context=context, max_snippets=10_000)
    index, vocabulary = index_of(texts, tmp_path, named=["polar bear"])
    pairs, _ = cooccurring_pairs(index, range(len(index)), window)
    snippets = find_snippets(index, pairs, settings)
    names = [(vocabulary.keys[a], vocabulary.keys[b]) for a, b in zip(*pairs, strict=True)]
    assert len(names) == 6
    for row, (pair, found) in enumerate(
        zip(names, snippets_of(TextSource.of(texts), names, settings), strict=True)
    ):
        variables, expected = dict(zip(pair, "XY", strict=True)), set()
        for is_reversed in (False, True):
            rows = slice(*snippets.starts[2 * row + is_reversed :][:2])
            for first, second in snippets.spans[rows]:
                start, stop = snippet_bounds.py_func(index.tokens, index.terms, first, second, context)
                gap, end = term_end(index.terms, first), term_end(index.terms, second)
                parts = (
                    index.word_of_token[index.tokens[a:b]]
                    for a, b in ((start, first), (gap, second), (end, stop))
                )
                words = ([index.words[word] for word in part] for part in parts)
                expected.add((*(tuple(variables.get(w, w) for w in part) for part in words), is_reversed))
        assert {snippet[:4] for snippet in found} == expected


def test_inflections_and_hyphens():
    texts = ["Two heart-attacks.", "Mice ran."]
    assert TextSource.of(texts).page_counts([("heart attack",), ("mouse", "running")]) == [1, 1]
    assert TextSource.of(texts, inflected=False).page_counts([("heart attack",), ("mice",)]) == [0, 1]


def test_the_paper_s_patterns_come_from_a_source_s_snippet():
    found = TextSource.of(pages.PAGES[:1]).pair_snippets([("ostrich", "bird")], 5, 10)
    texts = frequent_patterns(found, Settings(min_pattern_count=0))
    assert {"X , a large Y", "X a flightless Y", "X , large Y lives"} <= set(texts)
    reader = PatternReader(["X or Y", "X a flightless Y", "X unheard Y"], Settings())
    assert reader.frequencies(found).toarray().tolist() == [[0, 1, 0]]


def test_an_index_replaces_only_an_index_and_damage_is_named(relsim, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(documents()[:50]))
    for _ in range(2):
        assert "50 pages" in relsim("index", corpus, "-o", tmp_path / "index", "--workers", 1).stdout
    assert "left alone" in relsim("index", corpus, "-o", tmp_path).stderr
    (tmp_path / "index/tokens.npy").write_bytes((tmp_path / "index/tokens.npy").read_bytes()[:200])
    with pytest.raises(RelsimError, match="damaged"):
        LocalSource(tmp_path / "index")

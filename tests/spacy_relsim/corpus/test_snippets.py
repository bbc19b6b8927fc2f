import random
from collections import Counter
from itertools import combinations

import pytest
from indexing import index_of

from spacy_relsim.corpus.snippets import cooccurring_pairs, find_snippets
from spacy_relsim.settings import Settings

UNITS = ["cat", "dog", "fox", "polar bear", ","]


def random_sentences(seed):
    draw = random.Random(seed)
    return [draw.choices(UNITS, k=draw.randint(1, 10)) for _ in range(60)]


@pytest.mark.parametrize("seed", range(8))
def test_pairs_are_counted_within_the_window_of_one_sentence(seed, tmp_path):
    sentences = random_sentences(seed)
    index, vocabulary = index_of([" . ".join(map(" ".join, sentences))], tmp_path, named=["polar bear"])
    expected = Counter(
        frozenset((units[x], units[y]))
        for units in sentences
        for x, y in combinations(range(len(units)), 2)
        if len({units[x], units[y], ","}) == 3 and len(" ".join(units[x + 1 : y]).split()) <= seed % 6
    )
    pairs, counts = cooccurring_pairs(index, range(len(index)), seed % 6)
    assert {
        frozenset((vocabulary.keys[a], vocabulary.keys[b])): n for a, b, n in zip(*pairs, counts, strict=True)
    } == expected


def sampled(texts, folder, settings):
    folder.mkdir()
    index, _ = index_of(texts, folder)
    snippets = find_snippets(index, cooccurring_pairs(index, range(len(index)), 5)[0], settings)
    words = [tuple(index.word_of_token[index.tokens[first : second + 1]]) for first, second in snippets.spans]
    return words, snippets.starts.tolist(), snippets.counts.tolist()


def test_the_sample_is_capped_and_the_same_in_any_order_or_with_duplicates(tmp_path):
    texts, settings = list(map(" ".join, random_sentences(0))), Settings(max_snippets=4)
    words, starts, counts = sampled(texts, tmp_path / "plain", settings)
    assert len(words) == 4 * len(counts) < sum(counts)
    assert sampled(texts[::-1] * 2, tmp_path / "twice", settings) == (words, starts, counts)

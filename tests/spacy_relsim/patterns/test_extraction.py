import random
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from indexing import index_of

from spacy_relsim.corpus.snippets import find_snippets
from spacy_relsim.model.pair_keys import Pairs, pair_keys
from spacy_relsim.patterns.extraction import PatternSet, tally_patterns
from spacy_relsim.settings import Settings


def extracted(texts, first, second, folder, settings=Settings(), named=(), gap=None):  # noqa: B008
    """The patterns in which `first` comes before `second`, by the compiled path."""
    index, vocabulary = index_of(texts, folder, named)
    a, b = vocabulary.find(first), vocabulary.find(second)
    snippets = find_snippets(index, Pairs.from_keys(pair_keys(np.array([a]), np.array([b]))), settings)
    keys, tallies = tally_patterns(index, snippets, settings)
    patterns = PatternSet(keys, index.words, settings)
    frequencies = patterns.frequencies(index, snippets).toarray()
    assert frequencies.sum(axis=0).tolist() == tallies[:, 0].tolist()
    assert (tallies[:, 1] == 1).all()
    frequencies = patterns.frequencies(index, snippets, gap).toarray()
    return +Counter(dict(zip(patterns.texts, frequencies[int(a < b)].tolist(), strict=True)))


def brute_force(sentences, first, second, settings):
    snippets = set()
    for words in sentences:
        for x, y in combinations(range(len(words)), 2):
            if (words[x], words[y]) == (first, second) and y - x - 1 <= settings.window:
                start = max(0, x - settings.context)
                snippets.add((tuple(words[start : y + settings.context + 1]), x - start, y - start))
    counts = Counter()
    for snippet, x, y in snippets:
        words = [{first: "X", second: "Y"}.get(word, "D" if word.isdigit() else word) for word in snippet]
        for length in range(2, settings.max_length + 1):
            for places in combinations(range(len(words)), length):
                chosen = [words[place] for place in places]
                gaps = [words[left + 1 : right] for left, right in pairwise(places)]
                if (
                    {x, y} <= set(places)
                    and chosen.count("X") == chosen.count("Y") == 1
                    and max(map(len, gaps)) <= settings.max_gap
                    and sum(map(len, gaps)) <= settings.max_total_gap
                    and not any("not" in gap for gap in gaps)
                ):
                    counts[" ".join(chosen)] += 1
    return counts


@pytest.mark.parametrize("seed", range(25))
def test_the_compiled_path_equals_brute_force(seed, tmp_path):
    draw = random.Random(seed)
    settings = Settings(
        window=draw.randint(0, 6),
        context=draw.randint(0, 4),
        max_length=draw.randint(3, 6),
        max_gap=draw.randint(0, 3),
        max_total_gap=draw.randint(0, 5),
    )
    words = ["cat", "dog", "not", "7", ",", "red", "big", "or"]
    sentences = [["cat", "dog"]] + [draw.choices(words, k=draw.randint(1, 13)) for _ in range(30)]
    expected = brute_force(sentences, "cat", "dog", settings)
    assert extracted(map(" ".join, sentences), "cat", "dog", tmp_path, settings) == expected


@pytest.mark.parametrize(
    ("gap", "expected"),
    [(0, {"X or big Y"}), (1, {"X Y", "X big Y"}), (2, {"X or Y"}), (3, set()), (4, set())],
)
def test_patterns_can_be_counted_with_their_gap_in_one_place(gap, expected, tmp_path):
    assert set(extracted(["cat or big dog"], "cat", "dog", tmp_path, gap=gap)) == expected


def test_the_ostrich_snippet_of_the_paper(tmp_path):
    snippet = "Ostrich, a large, flightless bird that lives in the dry grasslands of Africa."
    patterns = extracted([snippet], "ostrich", "bird", tmp_path)
    assert {"X , a large Y", "X a flightless Y", "X , large Y lives"} <= set(patterns)
    assert "X Y" not in patterns  # a gap of five


@pytest.mark.parametrize("negated", ["is not", "isn't", "isn’t"])
def test_not_is_expanded_and_never_skipped(negated, tmp_path):
    patterns = extracted([f"whale {negated} a fish"], "whale", "fish", tmp_path)
    assert set(patterns) == {"X is not a Y", "X is not Y", "X not a Y", "X not Y"}


def test_numbers_become_d_and_other_words_keep_their_inflection(tmp_path):
    assert "X weighed D Y" in extracted(["Whales weighed 30.5 tons"], "whale", "ton", tmp_path)


def test_a_phrase_is_one_variable(tmp_path):
    patterns = extracted(
        ["heart attacks or infarction"], "heart attack", "infarction", tmp_path, named=["heart attack"]
    )
    assert set(patterns) == {"X or Y", "X Y"}

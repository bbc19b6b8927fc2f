import random
from dataclasses import replace

import numpy as np
import pytest
from indexing import index_of

from spacy_relsim.corpus import index as indexing
from spacy_relsim.corpus import tokens
from spacy_relsim.corpus.snippets import cooccurring_pairs, read_snippets
from spacy_relsim.embeddings.ppmi import count_contexts
from spacy_relsim.patterns.extraction import tally_patterns
from spacy_relsim.settings import Settings

pytestmark = pytest.mark.parametrize("seed", range(4))
PHRASES = ["polar bear", "great white shark"]
UNITS = ["cat", "dog", "fox", "hen", ",", "polar-bear", *PHRASES]


def random_index(seed, folder, monkeypatch):
    monkeypatch.setattr(tokens, "SHARD_CHARS", 300)
    draw = random.Random(seed)
    return index_of(
        [" ".join(draw.choices(UNITS, k=draw.randint(1, 25))) for _ in range(40)], folder, PHRASES
    )[0]


def test_a_common_term_keeps_an_even_sample_of_its_positions(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "MAX_POSITIONS", cap := 20 + 20 * seed)
    monkeypatch.setattr(indexing, "_POSITIONS_PER_TASK", 50)
    index = random_index(seed, tmp_path, monkeypatch)
    for term in range(len(index)):
        everywhere = np.flatnonzero(index.terms == term)
        kept = index.positions[index.starts[term] : index.starts[term + 1]]
        assert index.counts[term] == len(everywhere)
        assert kept.tolist() == everywhere[:: -(-len(everywhere) // cap)].tolist()
    assert index.costs.max() <= cap < index.counts.max()


def test_an_excerpt_answers_as_the_whole_index_does(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "_TOKENS_PER_STRETCH", 100)
    whole, settings = random_index(seed, tmp_path, monkeypatch), Settings(window=2 * seed, context=3 - seed)

    def answers(index, terms=range(2, 5)):
        pairs, counts = cooccurring_pairs(index, terms, settings.window)
        patterns = tally_patterns(*read_snippets(index, pairs, settings), settings)
        contexts = [matrix.toarray() for matrix in count_contexts(index, terms)]
        return [*pairs, counts, *patterns, *contexts]

    spilled = replace(whole, fits_in_memory=False)
    assert spilled.around(range(2, 5), 1).tokens is not whole.tokens
    for ours, expected in zip(answers(spilled), answers(whole), strict=True):
        assert expected.size and np.array_equal(ours, expected)

import numpy as np
import pytest
from scipy import sparse

from spacy_relsim.model.pair_keys import Pairs
from spacy_relsim.training.find_cues import readability
from spacy_relsim.training.mine_patterns import general_patterns


def test_a_pattern_of_one_topic_gives_way_to_rarer_ones_of_many():
    topics = np.random.default_rng(0).normal(size=(200, 30))
    topics[:80, 0] += 10
    pairs = Pairs(np.arange(1, 200, 2), np.arange(0, 200, 2))
    counts = np.zeros((200, 4), np.float32)
    counts[:80:2, 0], counts[80:120:2, 1], counts[120:180:2, 2], counts[180::2, 3] = 1, 1, 1, 50
    blocks = [sparse.csr_array(counts[:100]), sparse.csr_array(counts[100:])]
    halves = [pairs.take(slice(50)), pairs.take(slice(50, None))]
    assert general_patterns(blocks, halves, topics, 4).tolist() == [1, 2, 3]
    assert general_patterns(blocks, halves, topics, 2).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        ("X Y )", 0),
        ("X ( Y", 0),
        ("X Y", 0),
        ("X or Y is", 0),
        ("X D Y", 0),
        ("X ( Y )", 2),
        ("a X is a Y", 1),
    ],
)
def test_a_fragment_is_not_readable(text, gap):
    assert readability(text, gap) == 0


def test_a_whole_phrase_is_the_most_readable():
    assert readability("X ( Y )", 0) > readability("X , also as Y", 3) > readability("either X or Y", 0) > 0

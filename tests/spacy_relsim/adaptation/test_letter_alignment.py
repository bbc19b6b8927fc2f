import math
import random
from itertools import combinations

import pytest

from spacy_relsim.adaptation.letter_alignment import costs_by_start


@pytest.mark.parametrize(
    ("letters", "words", "cost"),
    [
        ("crp", "c reactive protein", 0),
        ("fda", "food and drug administration", 0.1),
        ("hcb", "hexachlorobenzene", 0.6),
        ("crp", "c reactive protein levels", 2),
        ("crp", "reactive protein", math.inf),
    ],
)
def test_costs_worked_by_hand(letters, words, cost):
    assert costs_by_start(letters, words.split(), {"and"})[0] == pytest.approx(cost)


def test_a_cost_is_finite_just_where_the_letters_occur_in_order():
    draw = random.Random(0)
    for _ in range(300):
        words = ["".join(draw.choices("abc", k=draw.randint(1, 3))) for _ in range(3)]
        letters = "".join(draw.choices("abc", k=3))
        for start, cost in enumerate(costs_by_start(letters, words, ())):
            first, *rest = "".join(words[start:])
            assert (cost < math.inf) == (tuple(letters) in {(first, *more) for more in combinations(rest, 2)})

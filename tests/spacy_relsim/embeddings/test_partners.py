import random

import numpy as np
import pytest

from spacy_relsim.embeddings.partners import partners

BREAK, COLON, LINK, GLUE = range(4)  # any other token is the term of its number
MARKS = np.array([(token == COLON, token == LINK) for token in range(10)])


def plain(sentence):
    places = [place for place, token in enumerate(sentence) if token > GLUE]
    if places and sentence[places[0] + 1 :][:1] == [COLON]:
        yield from ([0, sentence[places[0]], sentence[place]] for place in places[1:13])
    for one, other in zip(places, places[1:], strict=False):  # noqa: RUF007
        if sentence[one + 1 : other] in ([LINK], [LINK, LINK]):
            yield [1, sentence[one], sentence[other]]


@pytest.mark.parametrize("seed", range(5))
def test_definitions_and_alternatives_are_found_as_a_plain_reading_finds_them(seed):
    draw = random.Random(seed)
    sentences = [
        draw.choices([COLON, LINK, LINK, *range(GLUE, 10)], k=draw.randrange(30)) for _ in range(200)
    ]
    tokens = np.array([token for sentence in sentences for token in (BREAK, *sentence)], np.int32)
    found = partners(tokens, np.where(tokens >= GLUE, tokens, -1), np.arange(10) == GLUE, MARKS)
    assert sorted(found.tolist()) == sorted(row for sentence in sentences for row in plain(sentence))

"""Learns which terms fit between the two words on each side: CBOW by position (Ling et al. 2015)."""

from typing import NamedTuple

import numpy as np

from ..corpus.index import Index
from ..corpus.snippets import term_end
from ..model.context_tables import SLOT_OFFSETS
from ..util.compiled import compiled

TERMS_WITH_CONTEXT = 40_000
# Not tuned.
_SLOT_WORDS, _DIMENSIONS = 8000, 80
_FULLY_KEPT_COUNT = 2000  # of a commoner term's occurrences, a share that falls as the root is kept
_EPOCHS, _NEGATIVES, _RATE = 3, 5, 0.06


class SlotVectors(NamedTuple):
    words: list[str]
    slots: np.ndarray  # by offset and word
    fillers: np.ndarray  # by term


def learn_slots(index: Index) -> SlotVectors:
    terms, words = min(len(index), TERMS_WITH_CONTEXT), index.words[:_SLOT_WORDS]
    random, costs = np.random.default_rng(0), index.costs[:terms]
    owners = np.repeat(np.arange(terms, dtype=np.int32), costs)
    chosen = np.flatnonzero(
        random.random(len(owners), np.float32) < (_FULLY_KEPT_COUNT / costs[owners]) ** 0.5
    )
    examples = _examples(index.tokens, index.terms, index.word_of_token, np.sort(index.positions[chosen]))
    random.shuffle(examples.view(f"V{examples.strides[0]}").ravel())
    slots = (random.random((len(SLOT_OFFSETS) * _SLOT_WORDS, _DIMENSIONS), np.float32) - 0.5) / 20
    fillers = np.zeros((terms, _DIMENSIONS), np.float32)
    _descend(examples, slots, fillers, np.zeros(terms, np.float32))
    return SlotVectors(words, slots.reshape(len(SLOT_OFFSETS), _SLOT_WORDS, -1)[:, : len(words)], fillers)


@compiled
def _examples(
    tokens: np.ndarray, terms: np.ndarray, word_of_token: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """A row of the term and its slots' rows, with -1 for a rare word or the end of the sentence."""
    examples = np.full((len(positions), 1 + len(SLOT_OFFSETS)), -1, np.int32)
    for row, position in enumerate(positions):
        examples[row, 0], end = terms[position], term_end(terms, position)
        for number, offset in enumerate(SLOT_OFFSETS):
            nearest, place = (position - 1, position + offset) if offset < 0 else (end, end + offset - 1)
            if tokens[nearest] and tokens[place] and word_of_token[tokens[place]] < _SLOT_WORDS:
                examples[row, 1 + number] = number * _SLOT_WORDS + word_of_token[tokens[place]]
    return examples


@compiled(fastmath=True)
def _descend(examples: np.ndarray, slots: np.ndarray, fillers: np.ndarray, biases: np.ndarray) -> None:
    """Negatives are the terms of the examples before, so a dot product comes near the PMI."""
    context, slope = np.zeros(_DIMENSIONS, np.float32), np.zeros(_DIMENSIONS, np.float32)
    steps = _EPOCHS * len(examples)
    for step in range(steps):
        row, rate = step % len(examples), np.float32(_RATE * (1 - step / steps))
        context[:], slope[:] = 0, 0
        for slot in examples[row, 1:]:
            for axis in range(_DIMENSIONS if slot >= 0 else 0):
                context[axis] += slots[slot, axis]
        for draw in range(_NEGATIVES + 1):
            term = examples[(row - draw * (1 + step // len(examples))) % len(examples), 0]
            odds = biases[term] - np.float32(np.log(_NEGATIVES))
            for axis in range(_DIMENSIONS):
                odds += context[axis] * fillers[term, axis]
            error = rate * np.float32((draw == 0) - 1 / (1 + np.exp(-odds)))
            biases[term] += error
            for axis in range(_DIMENSIONS):
                slope[axis] += error * fillers[term, axis]
                fillers[term, axis] += error * context[axis]
        for slot in examples[row, 1:]:
            for axis in range(_DIMENSIONS if slot >= 0 else 0):
                slots[slot, axis] += slope[axis]

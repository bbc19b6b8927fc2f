"""What a model needs to read a sentence. The term vectors leave out relatedness, so these hold it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .packed_vectors import PackedVectors
from .storage import unpack_strings

SLOT_OFFSETS = (-2, -1, 1, 2)
NUMBER = "D"  # the slot word for any number
PARTS_OF_SPEECH = 4  # the first kinds of concept


class ContextWeights(NamedTuple):
    """Of a sense's probability. CoInCo hardly tells them apart, so they were set by reading sentences."""

    prior_power: float = 0.55
    topic_fit: float = 12.0
    slot_fit: float = 0.3
    kind_fit: float = 1.1
    unshared: float = 0.05  # the chance that two terms agree in a sense that is not listed


@dataclass(frozen=True)
class ContextTables:
    topics: np.ndarray  # int8: what each common term is about
    fillers: np.ndarray  # int8: each common term as the filler of a slot
    slots: (
        np.ndarray
    )  # int8, by offset and slot word. Summed, their dot product with a filler is about its PMI
    slot_words: np.ndarray
    slot_unit: np.ndarray  # the length of one step of `slots`
    pos_fillers: np.ndarray  # the mean filler of each part of speech
    verb_forms: np.ndarray  # forms that are terms of their own, such as "saw"
    verbs: np.ndarray  # the term that each is also a form of
    sense_codes: np.ndarray  # of the first concepts: a term vector, a topic and a filler, end to end
    sense_scales: np.ndarray

    @cached_property
    def slot_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(unpack_strings(self.slot_words))}

    @cached_property
    def verb_of_form(self) -> dict[str, int]:
        return dict(zip(unpack_strings(self.verb_forms), self.verbs.tolist(), strict=True))

    @property
    def senses(self) -> PackedVectors:
        return PackedVectors(self.sense_codes, self.sense_scales)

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
    """A model saves its own. Those of a substitute are fitted on CoInCo's development part."""

    # Of a sense's probability. CoInCo hardly tells them from others, so they were set by reading sentences.
    prior_power: float = 0.55
    topic_fit: float = 12.0
    slot_fit: float = 0.3
    kind_fit: float = 1.1
    unshared: float = 0.05  # the chance that two terms agree in a sense that is not listed
    # Of a substitute's log-odds.
    meaning: float = 3.0  # its cosine with the likely senses, less that with the usual ones
    cosine: float = 2.0
    topic: float = 2.0
    slot: float = 0.2
    like_filler: float = 1.0  # it fills the same slots as the term
    frequency: float = 0.2
    phrase: float = -1.0
    rare: float = 0.0
    shared: float = 0.1
    same_stem: float = -0.5
    bias: float = 0.0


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

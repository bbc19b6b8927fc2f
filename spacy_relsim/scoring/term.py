"""A text, as a model reads it."""

from dataclasses import dataclass
from enum import Enum

import numpy as np


class Reading(Enum):
    """Each value completes "read as", given the name of the term."""

    KNOWN = "a known term"
    VARIANT = "another spelling of {!r}"
    TYPO = "a typo of {!r}"
    ACCENTS = "{!r} with other accents"
    PHRASE = "its words"
    SUBWORDS = "a word placed by its spelling"
    MARK = "a number, letter, sign or negation"  # equal to nothing but itself
    UNKNOWN = "nothing that the model knows"


@dataclass(slots=True, eq=False)
class Term:
    reading: Reading
    name: str
    key: str  # of what it was read as
    vector: np.ndarray  # int8, of length 127 at most
    id: int = -1  # in the vocabulary
    entry: int = -1  # in the knowledge base
    words: tuple["Term", ...] | None = None  # see `Resolver.words`
    senses: dict[int, float] | None = None  # see `Resolver.senses`
    typed_key: str = ""  # differs from `key` if the text was mended
    text: str = ""  # that was read
    spellings: frozenset[str] | None = None  # see `Resolver.spellings`

    def __post_init__(self) -> None:
        self.typed_key = self.typed_key or self.key
        self.text = self.text or self.name

    @property
    def texts(self) -> tuple[str, ...]:
        """As it was typed, and then as it was read."""
        return (self.text,) if self.text == self.name else (self.text, self.name)

    @property
    def is_known(self) -> bool:
        return self.reading in (Reading.KNOWN, Reading.VARIANT)

    @property
    def is_whole(self) -> bool:
        """Whether it stands for a term that the model lists."""
        return self.id >= 0 or self.entry >= 0

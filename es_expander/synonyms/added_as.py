"""The kinds of added term."""

from enum import StrEnum


class AddedAs(StrEnum):
    REPAIR = "repair"  # what a typo was meant as
    SPELLING = "spelling"
    COMPOUND = "compound"  # a word that holds the typed one, or a part of it
    PINNED = "pinned"
    ACCEPTED = "accepted"
    SYNONYM = "synonym"
    RELATED = "related"  # a doubtful synonym, or a word of the best hits
    FEEDBACK = "feedback"  # a word of the best hits, under the ranking of that name

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def adds_hits(self) -> bool:
        return self not in ("related", "feedback")

    @property
    def is_spelling(self) -> bool:
        """Whether it is the typed word as the index writes it."""
        return self in ("repair", "spelling")

    @property
    def is_decided(self) -> bool:
        return self in ("pinned", "accepted")

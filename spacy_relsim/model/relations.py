"""The relations that two terms can stand in."""

from enum import IntEnum

RELATED_FROM = 0.2  # the score that parts "related" from "unrelated"


class Relation(IntEnum):
    """What the second term is to the first. Saved models hold these numbers."""

    UNRELATED = 0
    RELATED = 1
    SIBLING = 2
    ANTONYM = 3
    BROADER = 4
    NARROWER = 5
    NEAR_SYNONYM = 6
    SYNONYM = 7

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def inverse(self) -> "Relation":
        """What the first term is to the second."""
        opposites = {Relation.BROADER: Relation.NARROWER, Relation.NARROWER: Relation.BROADER}
        return opposites.get(self, self)


INVERSES = tuple(relation.inverse for relation in Relation)

"""The constants of the relation classifier. A model saves them, so retuning never changes an old one."""

from dataclasses import dataclass

from ..embeddings.attract_repel import AttractRepel
from ..model.metadata import Metadata


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """A tuple of eight has a value for each `Relation`, in order: unrelated, related, sibling, antonym,
    broader, narrower, near-synonym, synonym.
    """

    # Tuned on SimVerb, MEN, BLESS and antsyn's train and validation rows.
    first_network_share: float = 0.35  # its power in the product of the two networks
    leanings: tuple[float, ...] = (1, 1, 3, 3, 1.5, 1.5, 1.5, 1.5)  # a missed opposite or sibling costs most
    sharpening: float = 1.4  # the power of the probabilities
    grades: tuple[float, ...] = (0, 0, -0.02, -0.15, 0.42, 0.42, 0.54, 0.66)  # what a relation is worth
    cosine_shares: tuple[float, ...] = (1, 1, 1.05, 0.45, 0.55, 0.55, 0.85, 0.75)  # and what nearness adds
    sibling_odds: float = 0.1  # against "related", from which a near pair counts as siblings
    sibling_cosine: float = 0.4
    attract_repel: AttractRepel = AttractRepel()  # noqa: RUF009 (it is immutable)
    # Not tuned.
    raw_range: tuple[float, float] = (-0.4, 1.25)  # the raw scores that become 0 and 0.99
    score_at_zero: float = 0.06
    # In new text, the patterns' log-odds for a synonym over a sibling or opposite. This margin lets half of
    # the reserved synonyms through, and 4% of the siblings.
    min_margin: float = 2.0
    prior_snippets: float = 1.0  # what a model's own score counts as, against new text

    @classmethod
    def of(cls, metadata: Metadata) -> "Tuning":
        """Returns the constants with which a model was trained."""
        saved = metadata.classifier.get("tuning", {})
        return cls(**saved | {"attract_repel": AttractRepel(**saved.get("attract_repel", {}))})

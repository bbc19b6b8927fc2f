"""What can be set in training. A model keeps these, so that new evidence is read as the old was."""

from dataclasses import dataclass, replace
from typing import Any

from .errors import RelsimError


@dataclass(frozen=True, kw_only=True)
class Settings:
    lang: str = "en"
    seed: int = 0
    min_count: int | None = None  # of a term; None grows with the corpus
    max_terms: int = 200_000
    window: int = 5  # words between the two terms of a snippet
    context: int = 2  # words of a snippet before its first term, and after its second
    max_snippets: int = 200  # of a pair
    max_length: int = 5  # L: words in a pattern, X and Y included
    max_gap: int = 2  # g: words skipped in a row
    max_total_gap: int = 4  # G: words skipped in all
    min_pattern_count: int = 9  # N: a pattern must occur more often than this
    min_pattern_pairs: int = 6
    max_patterns: int = 36_000  # those with the most pairs are kept
    max_pattern_chars: int | None = None  # the paper's length filter, which was about 20
    theta: float | None = None  # θ: the cosine at which a pattern joins a cluster; None for the default
    use_clusters: bool = True  # off, no pattern counts at all: only to measure what they add
    merge_patterns: bool = True  # off, each pattern is its own cluster: only to measure clustering
    dimensions: int = 192  # of the vectors that the model keeps
    repulsion: float = 0.65  # of opposites' vectors. More suits a model that has no dictionary to list them
    max_pairs: int = 700_000  # whose evidence the model stores
    min_cue_share: float = 0.55  # of a pattern's uses that are of one relation, if it is to be shown
    rare_names_from: float = 0.3  # the usualness from which a build takes a rare name for a synonym
    fixed_cut: bool = False  # a model that cannot be calibrated still calls pairs synonyms

    def changed(self, **values: Any) -> "Settings":
        return replace(self, **values)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise RelsimError(f"{name} is {value}. Choose a value from {low:,} to {high:,}.")


_RANGES = {
    "seed": (0, 2**31 - 1),
    "min_count": (1, 10**9),
    "max_terms": (100, 2_000_000),
    "window": (0, 8),
    "context": (0, 7),
    "max_snippets": (1, 10_000),
    "max_length": (3, 6),
    "max_gap": (0, 8),
    "max_total_gap": (0, 16),
    "min_pattern_count": (0, 10**9),
    "min_pattern_pairs": (1, 10**9),
    "max_patterns": (1, 10**9),
    "max_pattern_chars": (3, 1000),
    "theta": (0, 1),
    "dimensions": (16, 512),
    "repulsion": (0, 2),
    "min_cue_share": (0, 1),
    "rare_names_from": (0.1, 0.9),
    "max_pairs": (1, 10**9),
}

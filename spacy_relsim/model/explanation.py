"""Why two terms score as they do."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

Basis = Literal[
    "same term",
    "decision",
    "abbreviation",
    "spelling",
    "lexicon",
    "patterns",
    "source",
    "vectors",
    "words",
    "unknown",
]

_REASONS: dict[Basis, str] = {
    "same term": "They are forms of one term.",
    "decision": "A review decided this pair.",
    "abbreviation": "The text defines one as short for the other, or for a synonym of it.",
    "spelling": "They are two spellings of one term.",
    "lexicon": "The lexicon lists this pair.",
    "patterns": "The text connects them.",
    "source": "The model holds no evidence for this pair, so the source was asked.",
    "vectors": "The model holds no patterns for this pair, so the score rests on vectors and spelling.",
    "words": "Not in the model as a whole, so scored from the vectors of its words: {unknown}.",
    "unknown": "Not in the model: {unknown}. The score of 0 does not mean that they differ.",
}


class PatternCount(NamedTuple):
    pattern: str  # X is the first term asked about, Y the second, D a number
    count: int  # type: ignore[assignment]


@dataclass(frozen=True)
class Explanation:
    first: str
    second: str
    score: float
    relation: str  # what the second term is to the first
    basis: Basis
    patterns: tuple[PatternCount, ...] = ()
    snippets: int = 0
    relational_score: float | None = None  # Eq. 3 of Bollegala et al., on its own scale
    unknown: tuple[str, ...] = ()
    is_learned: bool = False  # from the corpus that the model was adapted to
    quotes: tuple[str, ...] = ()  # snippets from a source

    def to_dict(self) -> dict[str, Any]:
        patterns = [pattern._asdict() for pattern in self.patterns]
        return {
            **asdict(self),
            "patterns": patterns,
            "unknown": list(self.unknown),
            "quotes": list(self.quotes),
        }

    def __str__(self) -> str:
        relation = self.relation
        if relation in ("broader", "narrower"):
            relation = f"{self.second} is {relation}"
        lines = [
            f"{self.first} / {self.second}: {self.score:.3f}, {relation}",
            _REASONS[self.basis].format(unknown=", ".join(map(repr, self.unknown))),
        ]
        if self.patterns:
            snippets = f"{self.snippets:,} snippet{'s' * (self.snippets != 1)}"
            lines.append(f"Leading patterns in {snippets} (X = {self.first}, Y = {self.second}):")
            lines += [f"{count:6}  {pattern}" for pattern, count in self.patterns]
        if self.relational_score is not None:
            lines.append(f"Eq. 3 score: {self.relational_score:.3g}")
        # A quote is a stranger's text, which could hold terminal codes.
        lines += ["> " + "".join(filter(str.isprintable, quote)) for quote in self.quotes]
        return "\n".join(lines)

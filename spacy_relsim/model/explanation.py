"""Why two terms score as they do."""

from dataclasses import asdict, dataclass, field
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
    "subwords",
    "domain",
    "contexts",
    "unknown",
]

_REASONS: dict[Basis, str] = {
    "same term": "They are forms of one term.",
    "decision": "Your team decided this pair.",
    "abbreviation": "The text defines one as short for the other, or for a synonym of it.",
    "spelling": "They are two spellings of one term.",
    "lexicon": "The lexicon lists this pair.",
    "patterns": "The text connects them.",
    "source": "The model holds no evidence for this pair, so the source was asked.",
    "vectors": "The model holds no patterns for this pair, so the score rests on vectors and spelling.",
    "words": "The score rests on their words, which must all match for synonyms.",
    "subwords": "The score rests on a vector that was guessed from the spelling.",
    "domain": "The corpus that the model was adapted to uses one of them in another sense.",
    "contexts": "The corpus uses them alike, and one is short for the other or near to it in meaning.",
    "unknown": "The model cannot read {unknown}. The score of 0 does not mean that they differ.",
}
_SWAPPED = {"X": "Y", "Y": "X"}


def swapped(pattern: str) -> str:
    """The pattern for the two terms in the other order."""
    return " ".join(_SWAPPED.get(word, word) for word in pattern.split(" "))


class PatternCount(NamedTuple):
    pattern: str  # X is the first term asked about, Y the second, D a number
    count: int  # type: ignore[assignment]


class Sense(NamedTuple):
    """A meaning that two terms share."""

    pos: str  # noun, verb, adjective, adverb or name
    synonyms: tuple[str, ...]
    broader: str | None

    def __str__(self) -> str:
        return (
            f"{', '.join(self.synonyms)} ({self.pos}{f'; broader: {self.broader}' if self.broader else ''})"
        )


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
    sense: Sense | None = None
    readings: dict[str, str] = field(default_factory=dict, hash=False)  # how each unknown term was read
    score_without_context: float | None = None  # if a context moved the score

    def to_dict(self) -> dict[str, Any]:
        patterns = [pattern._asdict() for pattern in self.patterns]
        return {
            **asdict(self),
            "patterns": patterns,
            "unknown": list(self.unknown),
            "quotes": list(self.quotes),
            "sense": self.sense and self.sense._asdict() | {"synonyms": list(self.sense.synonyms)},
        }

    def __str__(self) -> str:
        relation = self.relation
        if relation in ("broader", "narrower"):
            relation = f"{self.second} is {relation}"
        lines = [
            f"{self.first} / {self.second}: {self.score:.3f}, {relation}",
            _REASONS[self.basis].format(unknown=", ".join(map(repr, self.unknown))),
        ]
        if self.basis == "same term" and self.relation != "synonym":
            lines.append("Their sentences use it in different senses.")
        lines += [f"{text!r} was read as {reading}." for text, reading in self.readings.items()]
        if self.sense:
            lines.append(f"The sense that they share: {self.sense}.")
        if self.score_without_context is not None:
            lines.append(f"Without the context they score {self.score_without_context:.3f}.")
        if self.patterns:
            snippets = f"{self.snippets:,} snippet{'s' * (self.snippets != 1)}"
            lines.append(f"Leading patterns in {snippets} (X = {self.first}, Y = {self.second}):")
            lines += [f"{count:6}  {pattern}" for pattern, count in self.patterns]
        # A quote is a stranger's text, which could hold terminal codes.
        lines += ["> " + "".join(filter(str.isprintable, quote)) for quote in self.quotes]
        return "\n".join(lines)

"""What a model's manifest says of it."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ..settings import Settings


class Decision(NamedTuple):
    first: str
    second: str
    is_accepted: bool  # as synonyms

    @property
    def is_one_way(self) -> bool:
        return False


class OneWay(Decision):
    """An accepted pair of which the first term finds the second, but not the reverse."""

    @property
    def is_one_way(self) -> bool:
        return self.is_accepted


class SavedDecision(NamedTuple):
    decision: Decision
    revision: int = 0  # how often it was changed, so that a stale copy cannot bring the old one back
    is_undone: bool = False
    before: tuple[float, int, int] | None = None  # the score, relation and origin that it replaced

    @property
    def state(self) -> object:
        """Equal for two decisions on one pair that say the same."""
        return self.is_undone or (self.decision.is_accepted, self.decision.is_one_way and self.decision.first)

    @classmethod
    def from_json(cls, row: list[Any]) -> "SavedDecision":
        details = row[3] if row[3:] else {}
        decision = (OneWay if details.get("one_way") else Decision)(*row[:3])
        before = details.get("before")
        return cls(
            decision, details.get("revision", 0), details.get("undone", False), before and tuple(before)
        )

    def to_json(self) -> list[Any]:
        details = {
            "one_way": self.decision.is_one_way,
            "revision": self.revision,
            "undone": self.is_undone,
            "before": self.before,
        }
        return [*self.decision, {name: value for name, value in details.items() if value}]


@dataclass(frozen=True, kw_only=True)
class Metadata:
    settings: Settings
    sources: dict[str, Any]  # the names of the inputs, the `notice` of credits, and the `base` model's id
    counts: dict[str, int]
    threshold: float
    calibration: dict[str, Any]
    common_terms: int  # only the terms below this id are offered on their vectors alone
    spaces: list[str]  # whose cosines the classifier was trained on
    classifier: dict[str, Any] = field(default_factory=dict)  # its constants; empty in format 1
    context: dict[str, float] = field(default_factory=dict)  # its `ContextWeights`, if it knows senses
    trained_terms: int = 0  # the later ones were added by adapting or by decisions; 0 in format 1
    decisions: list[SavedDecision] = field(default_factory=list)

    @classmethod
    def from_json(cls, meta: dict[str, Any]) -> "Metadata":
        typed: dict[str, Any] = {"settings": Settings(**meta["settings"]), "decisions": decisions_in(meta)}
        return cls(**meta | typed)

    def to_json(self) -> dict[str, Any]:
        meta = {**vars(self), "settings": asdict(self.settings)}
        meta["decisions"] = [row.to_json() for row in self.decisions]
        return {name: value for name, value in meta.items() if value or name not in _OPTIONAL}


_OPTIONAL = ("classifier", "context", "trained_terms", "decisions")


def decisions_in(meta: dict[str, Any]) -> list[SavedDecision]:
    return [SavedDecision.from_json(row) for row in meta.get("decisions", ())]

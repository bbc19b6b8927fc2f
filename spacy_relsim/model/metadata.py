"""What a model's manifest says of it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ..settings import Settings


@dataclass(frozen=True, kw_only=True)
class Metadata:
    settings: Settings
    sources: dict[str, Any]  # the names of the inputs, the `notice` of credits, and the `base` model's id
    counts: dict[str, int]
    threshold: float
    calibration: dict[str, Any]
    common_terms: int  # only the terms below this id are offered on their vectors alone
    spaces: list[str]  # whose cosines the classifier was trained on
    classifier: dict[str, Any]  # its constants
    context: dict[str, float] = field(default_factory=dict)  # its `ContextWeights`, if it knows senses
    substitutes: dict[str, Any] = field(default_factory=dict)  # the weights of its `SubstituteRanker`
    trained_terms: int  # the later ones were added by adapting
    # The first so many came from no private text. None in a model from before anyone could build knowledge.
    public_terms: int | None = None

    @property
    def is_adapted(self) -> bool:
        return "base" in self.sources

    @classmethod
    def from_json(cls, meta: dict[str, Any]) -> "Metadata":
        own = {name: value for name, value in meta.items() if name not in ("id", "settings")}
        return cls(settings=Settings(**meta["settings"]), **own)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "settings": asdict(self.settings)}

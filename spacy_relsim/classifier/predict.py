"""The relation classifier, which training, adapting and live sources share."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..model.format import Layers
from ..model.relations import RELATED_FROM, Relation
from ..scoring.model import StoredModel
from .calibration import THRESHOLD, Calibration
from .features import CLUSTER_VOTES, JOINT_COSINE, RELATIONAL, Features, feature_names
from .networks import forward
from .tuning import Tuning


@dataclass(frozen=True)
class RelationClassifier:
    networks: Mapping[str, Layers]  # "first" and "second"
    features: Sequence[str]  # the names of their inputs
    tuning: Tuning = Tuning()  # noqa: RUF009 (it is immutable)
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float = THRESHOLD

    @classmethod
    def from_model(cls, model: StoredModel) -> "RelationClassifier":
        """Returns the classifier that a model saved, with the model's own constants."""
        saved = model.metadata
        of_format_1 = [name for name in feature_names([*saved.spaces, "joint"]) if name != RELATIONAL]
        features = saved.classifier.get("features") or of_format_1
        networks, calibration = model.parts.classifier.networks, Calibration(**saved.calibration)
        return cls(networks, features, Tuning.of(saved), calibration, saved.threshold)

    def to_json(self) -> dict[str, Any]:
        """Returns what goes in `Metadata.classifier`."""
        return {"features": list(self.features), "tuning": asdict(self.tuning)}

    def predict(self, features: Features, *, is_new_text: bool = True) -> np.ndarray:
        """Returns a row for each pair, with the probability of each relation.

        In text that it was not trained on, two rare terms in a list look much like synonyms. So there
        the patterns alone must agree.
        """
        # The networks of format 1 ask for cosines in spaces that a model does not keep.
        absent = {name for name in self.features if name.endswith(" cosine")} - set(features.names)
        rows = features.columns([JOINT_COSINE if name in absent else name for name in self.features])
        share = self.tuning.first_network_share
        odds = (forward(self.networks["first"], rows) + 1e-4) ** share
        odds *= np.array(self.tuning.leanings, np.float32)
        odds *= (forward(self.networks["second"], rows) + 1e-5) ** (1 - share)
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        if is_new_text:
            votes, alike = features.columns(CLUSTER_VOTES), slice(Relation.NEAR_SYNONYM, None)
            rival = votes[:, [Relation.SIBLING, Relation.ANTONYM]].max(axis=1)
            is_doubtful = votes[:, alike].max(axis=1) - rival < self.tuning.min_margin
            probabilities[is_doubtful, Relation.RELATED] += probabilities[is_doubtful, alike].sum(axis=1)
            probabilities[is_doubtful, alike] = 0
        return probabilities

    def raw_scores(self, probabilities: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        """Returns each pair's mean grade over its relations, plus their share of its cosine."""
        shares = probabilities.astype(np.float32) ** self.tuning.sharpening
        grades, cosine_shares = np.array([self.tuning.grades, self.tuning.cosine_shares], np.float32)
        return (shares @ grades + np.tanh(cosines) * (shares @ cosine_shares)) / shares.sum(axis=1)

    def scores(self, probabilities: np.ndarray | None, cosines: np.ndarray) -> np.ndarray:
        """Returns calibrated scores from 0 to 1. Without `probabilities` they rest on the cosines alone."""
        raw = np.tanh(cosines) if probabilities is None else self.raw_scores(probabilities, cosines)
        lowest, highest = self.tuning.raw_range
        knots = [lowest, 0, self.calibration.cut, highest]
        return np.interp(raw, knots, [0, self.tuning.score_at_zero, self.threshold, 0.99]).astype(np.float32)

    def relations(self, probabilities: np.ndarray, scores: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        """Returns the likeliest relation that fits each score: a synonym is what reaches the threshold."""
        pooled = probabilities.astype(np.float32)
        pooled[:, Relation.NEAR_SYNONYM] += pooled[:, Relation.SYNONYM]
        pooled[:, Relation.RELATED] += pooled[:, Relation.UNRELATED]
        pooled[:, [Relation.SYNONYM, Relation.UNRELATED]] = 0
        relations = pooled.argmax(axis=1).astype(np.uint8)
        # Lists name few of the siblings that there are, so the networks take most for merely related.
        is_sibling = pooled[:, Relation.SIBLING] > self.tuning.sibling_odds * pooled[:, Relation.RELATED]
        is_sibling &= cosines > self.tuning.sibling_cosine
        relations[(relations == Relation.RELATED) & is_sibling] = Relation.SIBLING
        relations[(relations == Relation.RELATED) & (scores < RELATED_FROM)] = Relation.UNRELATED
        relations[scores >= self.threshold] = Relation.SYNONYM
        return relations

    def weight_of_text(
        self, snippets: np.ndarray, confidence: np.ndarray, prior: np.ndarray | float = 0
    ) -> np.ndarray:
        """Returns the share of a pair's score that new text decides, against `prior` earlier snippets."""
        strength = snippets * confidence**2
        return strength / (strength + self.tuning.prior_snippets + prior)


def confidence_of(probabilities: np.ndarray) -> np.ndarray:
    """Returns each pair's probability of some relation closer than "related"."""
    return probabilities[:, Relation.SIBLING :].sum(axis=1)

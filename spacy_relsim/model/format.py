"""The sections of a model, each as a typed class. docs/model-format.md describes their arrays."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..lang import get_language
from .context_tables import ContextTables
from .knowledge import Knowledge
from .metadata import Metadata
from .pair_table import PairTable
from .related_tables import RelatedTables
from .storage import Contents, Section, unpack_strings
from .subwords import Subwords
from .vectors import Vectors
from .vocabulary import Vocabulary

_OPTIONAL: dict[str, Any] = {
    "subwords": Subwords,
    "knowledge": Knowledge,
    "context": ContextTables,
    "related": RelatedTables,
}


@dataclass(frozen=True)
class PatternSection:
    packed_texts: np.ndarray
    clusters: np.ndarray  # of each pattern
    mu: np.ndarray  # Eq. 5
    # For each pattern: the relation of Y to X that it shows, how strongly (0 for none), and the place of
    # the word that follows its gap (0 for none). Format 1 lacks it.
    cues: np.ndarray | None = None

    @cached_property
    def texts(self) -> list[str]:
        return unpack_strings(self.packed_texts)

    @cached_property
    def shown(self) -> list[str]:
        """The texts for people to read, with "…" where words are skipped."""
        if self.cues is None:
            return self.texts
        shown = list(self.texts)
        for pattern in np.flatnonzero(self.cues[:, 2]).tolist():
            words = shown[pattern].split(" ")
            words.insert(self.cues[pattern, 2], "…")
            shown[pattern] = " ".join(words)
        return shown

    @classmethod
    def from_section(cls, section: Section) -> "PatternSection":
        return cls(section["texts"], section["clusters"], section["mu"], section.get("cues"))

    def to_section(self) -> Section:
        section = {"texts": self.packed_texts, "clusters": self.clusters, "mu": self.mu}
        return section if self.cues is None else section | {"cues": self.cues}


class ClusterSection(NamedTuple):
    relational_weights: np.ndarray  # Λσ of Eq. 3
    votes: np.ndarray  # each cluster's log-odds for each relation
    direction_votes: np.ndarray  # and for broader against narrower
    halfway: np.ndarray | None = (
        None  # the rate for which Eq. 3 gives one half. Without it, Eq. 3 takes counts
    )


class Layers(NamedTuple):
    weights: list[np.ndarray]
    biases: list[np.ndarray]


@dataclass(frozen=True)
class ClassifierSection:
    networks: dict[str, Layers]
    edit_votes: np.ndarray  # log-odds for each hashed spelling difference
    hubness: np.ndarray  # each term's mean cosine with its nearest terms

    @classmethod
    def from_section(cls, section: Section) -> "ClassifierSection":
        def layers(prefix: str) -> list[np.ndarray]:
            return [section[name] for name in sorted(section) if name.startswith(prefix)]

        names = (name.removesuffix("_weights_0") for name in section if name.endswith("_weights_0"))
        networks = {name: Layers(layers(f"{name}_weights_"), layers(f"{name}_biases_")) for name in names}
        return cls(networks, section["edit_votes"], section["crowding"])

    def to_section(self) -> Section:
        return {"edit_votes": self.edit_votes, "crowding": self.hubness} | {
            f"{name}_{kind}_{layer}": array
            for name, layers in self.networks.items()
            for kind, arrays in layers._asdict().items()
            for layer, array in enumerate(arrays)
        }


@dataclass(frozen=True, kw_only=True)
class Parts:
    """All that a model saves."""

    metadata: Metadata
    vocabulary: Vocabulary
    vectors: Vectors
    pairs: PairTable
    neighbours: np.ndarray  # the best terms of each, and then -1
    patterns: PatternSection
    clusters: ClusterSection
    classifier: ClassifierSection
    subwords: Subwords | None = None
    knowledge: Knowledge | None = None
    context: ContextTables | None = None
    related: RelatedTables | None = None  # only a model that was adapted with an encoder has it

    @classmethod
    def from_contents(cls, contents: Contents) -> "Parts":
        sections, metadata = contents.sections, Metadata.from_json(contents.meta)
        return cls(
            metadata=metadata,
            vocabulary=Vocabulary.from_section(sections["vocabulary"], get_language(metadata.settings.lang)),
            vectors=Vectors(**sections["vectors"]),
            pairs=PairTable(sections["pairs"]),
            neighbours=sections["neighbours"]["terms"],
            patterns=PatternSection.from_section(sections["patterns"]),
            clusters=ClusterSection(**sections["clusters"]),
            classifier=ClassifierSection.from_section(sections["scorer"]),
            **{name: kind(**sections[name]) for name, kind in _OPTIONAL.items() if name in sections},
        )

    def to_contents(self) -> Contents:
        sections = {
            "vocabulary": self.vocabulary.to_section(),
            "vectors": {"values": self.vectors.values, "curve": self.vectors.curve},
            "pairs": self.pairs.section,
            "neighbours": {"terms": self.neighbours},
            "patterns": self.patterns.to_section(),
            "clusters": {name: own for name, own in self.clusters._asdict().items() if own is not None},
            "scorer": self.classifier.to_section(),
        }
        for name in _OPTIONAL:
            if own := getattr(self, name):
                sections[name] = {field.name: getattr(own, field.name) for field in fields(own)}
        # Copies, since the files that some arrays map are about to go.
        copies = {
            name: {key: np.array(array) for key, array in own.items()} for name, own in sections.items()
        }
        return Contents.of(self.metadata.to_json(), copies)

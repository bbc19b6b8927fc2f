"""Trains the measures that learn from pairs, on any source, and stores them as plain arrays."""

import json
import random
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from scipy import sparse

from ..errors import RelsimError
from ..model.relations import Relation
from ..model.storage import Section, pack_strings, unpack_strings
from ..patterns.clusters import Clusters, cluster_patterns
from ..patterns.relational import bounded, rate_weights, relational_similarity, relational_weights
from ..readers.pairs import LabelledPair
from ..scoring.model import StoredModel
from ..settings import Settings
from ..sources.pattern_counts import Found, PatternReader, frequent_patterns
from ..sources.protocol import Source, snippets_of
from ..util.atomic import writing
from . import linear, svm
from .theta import best_theta, try_thetas
from .untrained import Pair, page_count_features, swd_scores, term_pages

_FORMAT = "relsim-measure 1"
_THETA = 0.5  # tuned on MEN and SimVerb. Eq. 8 grows with θ, so it chooses 1 and no clusters
_BOLLEGALA = Settings(max_snippets=1000, max_pattern_chars=20)
_MENAHA = Settings(max_snippets=1000, window=3, min_pattern_count=2)
SETTINGS = {
    "relational": _BOLLEGALA,
    "linear": _BOLLEGALA,
    "svm-2007": Settings(max_snippets=1000, min_pattern_count=2),
    "svm-swd": _MENAHA,
    "svm-counts": _MENAHA,
}


@dataclass(frozen=True)
class Evidence:
    """What a source says of some pairs: their snippets, and any measures that an SVM needs."""

    found: Found
    measures: np.ndarray  # an SVM's features beside the patterns
    pages: np.ndarray | None = None  # of each pair's terms, if rates are wanted

    def take(self, rows: Sequence[int]) -> "Evidence":
        """Returns the evidence of the pairs at `rows`."""
        pages = None if self.pages is None else self.pages[list(rows)]
        return Evidence([self.found[row] for row in rows], self.measures[list(rows)], pages)


def gather(
    name: str, source: Source, pairs: Sequence[Pair], settings: Settings, *, for_rates: bool = False
) -> Evidence:
    """Asks `source` for what the measure `name` needs to know of `pairs`."""
    pages = term_pages(source, pairs) if for_rates else None
    if name == "svm-swd":
        measures = swd_scores(source, pairs)[:, None]
    else:
        measures = page_count_features(source, pairs) if name.startswith("svm") else np.empty((len(pairs), 0))
    return Evidence(snippets_of(source, pairs, settings), measures, pages)


@dataclass(frozen=True)
class TrainedMeasure:
    """One of the papers' measures with what it has learned. It works with any source."""

    name: str
    settings: Settings
    arrays: Section

    @classmethod
    def of_model(cls, model: StoredModel) -> "TrainedMeasure":
        """Eq. 3 with the clusters and Λσ that the model holds."""
        own = model.parts.clusters
        rates = {} if own.halfway is None else {"halfway": own.halfway}
        arrays = {**model.parts.patterns.to_section(), "weights": own.relational_weights, **rates}
        return cls("relational", model.metadata.settings, arrays)

    def scores(self, source: Source, pairs: Sequence[Pair]) -> np.ndarray:
        """Returns a score for each pair, from what `source` says of it."""
        if not pairs:
            return np.empty(0)
        return self.judge(gather(self.name, source, pairs, self.settings, for_rates="halfway" in self.arrays))

    def judge(self, evidence: Evidence) -> np.ndarray:
        """Returns a score for each pair in `evidence`."""
        features = self._reader.frequencies(evidence.found)
        if "clusters" in self.arrays:
            features = self._clusters.features(features)
        if self.name == "linear":
            return linear.linear_similarity(features, self.arrays["weights"])
        if self.name != "relational":
            return svm.svm_probabilities(features, _measures(features, evidence, self.arrays), self.arrays)
        scores = relational_similarity(features, self.arrays["weights"])
        return scores if evidence.pages is None else bounded(scores, evidence.pages, self.arrays["halfway"])

    @cached_property
    def _reader(self) -> PatternReader:
        return PatternReader(unpack_strings(self.arrays["texts"]), self.settings)

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters(self.arrays["clusters"], self.arrays["mu"])

    def to_disk(self, path: str | PathLike[str]) -> None:
        """Saves the measure as one .npz file. An existing file is replaced only if it is a measure."""
        check_replaceable(Path(path))
        about = json.dumps({"format": _FORMAT, "name": self.name, "settings": asdict(self.settings)})
        with writing(Path(path)) as file:
            np.savez_compressed(file, allow_pickle=False, about=np.array(about), **self.arrays)

    @classmethod
    def from_disk(cls, path: str | PathLike[str]) -> "TrainedMeasure":
        """Returns the measure that `to_disk` saved in `path`."""
        try:
            with np.load(path, allow_pickle=False) as file:
                arrays = dict(file)
            about = json.loads(str(arrays.pop("about")))
            if about["format"] == _FORMAT:
                return cls(about["name"], Settings(**about["settings"]), arrays)
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            pass
        raise RelsimError(
            f"{path} is not a whole measure of this version. Make one with `relsim train-measure`."
        )


def check_replaceable(path: Path) -> None:
    """Raises if `path` exists and is not a saved measure."""
    try:
        if path.exists():
            TrainedMeasure.from_disk(path)
    except RelsimError:
        raise RelsimError(
            f"{path} exists and is not a relsim measure, so it was left alone. Name a new file."
        ) from None


def train_measure(
    name: str,
    source: Source,
    synonyms: Sequence[Pair],
    others: Sequence[Pair] = (),
    *,
    theta: float | None = None,
    literal: bool = False,
) -> TrainedMeasure:
    """Returns the measure `name`, trained on what `source` says of `synonyms` and of `others`.

    Without `others`, the synonyms' words are paired anew. `theta` is 0.5 by default. A `literal` measure is
    as published: it takes no rates, and for "relational" Eq. 8 chooses `theta`.
    """
    if name not in SETTINGS:
        raise RelsimError(f"{name!r} is not a trained measure. Choose one of: {', '.join(SETTINGS)}.")
    others = [] if name == "relational" else others or shuffled(synonyms)
    if len(synonyms) < svm.FOLDS or (name != "relational" and len(others) < svm.FOLDS):
        raise RelsimError(f"Training takes {svm.FOLDS} or more synonym pairs, and as many others. Add pairs.")
    is_synonym = np.arange(len(synonyms) + len(others)) < len(synonyms)
    for_rates = name != "linear" and not literal
    evidence = gather(name, source, [*synonyms, *others], SETTINGS[name], for_rates=for_rates)
    return fit(name, evidence, is_synonym, theta)


def fit(name: str, evidence: Evidence, is_synonym: np.ndarray, theta: float | None = None) -> TrainedMeasure:
    """Returns the measure `name`, fitted to `evidence` and to whether each of its pairs is a synonym."""
    settings = SETTINGS[name]
    if not (texts := frequent_patterns(evidence.found, settings)):
        raise RelsimError("No pattern connects these pairs often enough in the source. Add pairs or text.")
    frequencies = PatternReader(texts, settings).frequencies(evidence.found)
    if name == "linear":
        arrays = {"weights": linear.linear_weights(frequencies, is_synonym)}
        return TrainedMeasure(name, settings, {"texts": pack_strings(texts), **arrays})
    if name == "svm-2007":  # it has no clusters, so each of its patterns is one
        best = svm.best_patterns(frequencies, is_synonym)
        texts, frequencies = [texts[n] for n in best], frequencies[:, best]
        clusters = Clusters(np.arange(len(best), dtype=np.int32), np.ones(len(best), np.int64))
    else:
        if theta is None:
            is_literal = name == "relational" and evidence.pages is None
            theta = best_theta(try_thetas(frequencies)) if is_literal else _THETA
        settings, clusters = settings.changed(theta=theta), cluster_patterns(frequencies, theta)
    arrays = {"texts": pack_strings(texts), "clusters": clusters.of_pattern, "mu": clusters.mu}
    return TrainedMeasure(
        name, settings, arrays | _weights(name, clusters, frequencies, evidence, is_synonym)
    )


def _weights(
    name: str, clusters: Clusters, frequencies: sparse.csr_array, evidence: Evidence, is_synonym: np.ndarray
) -> Section:
    features, arrays = clusters.features(frequencies), {}
    if evidence.pages is not None:
        weights, halfway = rate_weights(clusters, frequencies[is_synonym], evidence.pages[is_synonym])
        arrays = {"weights" if name == "relational" else "rate_weights": weights, "halfway": halfway}
    if name == "relational":
        return arrays or {"weights": relational_weights(clusters.centroids(frequencies), features)}
    return arrays | svm.fit_svm(features, _measures(features, evidence, arrays), is_synonym)


def _measures(features: sparse.csr_array, evidence: Evidence, arrays: Section) -> np.ndarray:
    """An SVM sees its patterns at unit length, so Eq. 3 tells it at what rate they occur."""
    if evidence.pages is None:
        return evidence.measures
    scores = relational_similarity(features, arrays["rate_weights"])
    return np.column_stack([evidence.measures, bounded(scores, evidence.pages, arrays["halfway"])])


def shuffled(synonyms: Sequence[Pair]) -> list[Pair]:
    """Pairs that are not synonyms, made as the papers make them."""
    listed = set(map(frozenset, synonyms))
    seconds = random.Random(0).sample([second for _, second in synonyms], len(synonyms))
    pairs = zip((first for first, _ in synonyms), seconds, strict=True)
    return [(a, b) for a, b in pairs if a != b and frozenset((a, b)) not in listed]


def sample_of(pairs: Sequence[LabelledPair], size: int) -> tuple[list[Pair], list[Pair]]:
    """At most `size` synonym pairs, and as many that are neither synonyms nor near-synonyms."""
    synonyms = [pair[:2] for pair in pairs if pair.relation == Relation.SYNONYM]
    others = [pair[:2] for pair in pairs if pair.relation < Relation.NEAR_SYNONYM]
    draw = random.Random(0)
    return draw.sample(synonyms, min(size, len(synonyms))), draw.sample(others, min(size, len(others)))


def common_synonyms(pairs: Sequence[LabelledPair], model: StoredModel) -> list[LabelledPair]:
    """Words in their main sense that a source is likely to have."""

    def is_common(word: str) -> bool:
        term = model.vocabulary.find(word)
        return word.isalpha() and term is not None and term < model.metadata.common_terms // 2

    return [
        p for p in pairs if p.relation == Relation.SYNONYM and p.weight >= 0.7 and all(map(is_common, p[:2]))
    ]

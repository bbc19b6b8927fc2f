"""Turns the judged pairs into a model: overrules, calibrates, prunes, and lays out the sections."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..classifier.features import LinearWeights
from ..corpus.index import Index
from ..embeddings.space import COMMON_TERMS
from ..labels.labelled import Labelled
from ..model.format import ClassifierSection, ClusterSection, Parts, PatternSection
from ..model.metadata import Metadata
from ..model.storage import pack_strings
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair
from ..scoring.model import StoredModel
from ..settings import Settings
from ..work import Work
from .final_scores import final_scores
from .fit_classifier import FittedClassifier
from .fit_subwords import fit_subwords
from .mine_patterns import theta_for
from .neighbours import best_neighbours
from .pruning import build_table, keys_to_keep


def assemble(
    index: Index,
    vocabulary: Vocabulary,
    fitted: FittedClassifier,
    lexicon: Sequence[LabelledPair],
    settings: Settings,
    sources: Mapping[str, Any],
    work: Work,
) -> StoredModel:
    known = Labelled.of(lexicon, vocabulary)
    work = work.scoped("lexicon", known)
    final, vectors, classifier = final_scores(fitted, known, settings.fixed_cut, work)
    with work.step("Pruning"):
        kept = keys_to_keep(final, vocabulary.counts, settings.max_pairs)
        neighbours = best_neighbours(final, kept, vocabulary, index.is_function)
    pattern_model, votes = fitted.pattern_model, fitted.votes
    table = build_table(final, kept, index, pattern_model, votes, settings, work)
    metadata = Metadata(
        settings=settings.changed(theta=theta_for(settings)),
        sources=dict(sources),
        threshold=classifier.threshold,
        calibration=asdict(classifier.calibration),
        classifier=classifier.to_json(),
        common_terms=COMMON_TERMS,
        spaces=fitted.space_kinds,
        trained_terms=len(vocabulary),
        counts={
            "tokens": index.token_count,
            "terms": len(vocabulary),
            "phrases": sum(" " in key for key in vocabulary.keys),
            "examples": fitted.example_count,
            "patterns": len(pattern_model.patterns),
            "clusters": len(pattern_model.clusters),
            "pairs_scored": sum(len(block.scores) for block in final),
            "pairs_stored": len(kept),
            "synonym_pairs": len(table.synonym_pairs()[0]),
            "lexicon_pairs": len(known.keys),
        },
    )
    patterns, clusters = pattern_model.patterns, pattern_model.clusters
    half = LinearWeights(*(weights.astype(np.float16) for weights in votes))
    parts = Parts(
        metadata=metadata,
        vocabulary=vocabulary,
        vectors=vectors,
        pairs=table,
        neighbours=neighbours,
        patterns=PatternSection(
            pack_strings(patterns.texts),
            clusters.of_pattern,
            clusters.mu.astype(np.uint32),
            pattern_model.cues,
        ),
        clusters=ClusterSection(
            pattern_model.relational_weights, half.clusters, half.direction, pattern_model.halfway
        ),
        classifier=ClassifierSection(
            dict(classifier.networks), half.edits, fitted.hubness.astype(np.float16)
        ),
        subwords=fit_subwords(vocabulary.keys, vectors.values, vocabulary),
    )
    return StoredModel(parts.to_contents())

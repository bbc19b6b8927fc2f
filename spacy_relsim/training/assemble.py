"""Turns the judged pairs into a model: overrules, calibrates, prunes, and lays out the sections."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..classifier.calibration import THRESHOLD
from ..corpus.index import Index
from ..embeddings.space import COMMON_TERMS
from ..labels.labelled import Labelled, term_ids
from ..model.base import StoredModel
from ..model.relations import Relation
from ..model.storage import Contents, pack_strings
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair
from ..settings import Settings
from ..work import Work
from .final_scores import decide
from .fit_classifier import Judgement
from .neighbours import best_neighbours
from .pruning import build_table, keys_to_keep

logger = logging.getLogger("spacy_relsim")


def assemble(
    index: Index,
    vocabulary: Vocabulary,
    judgement: Judgement,
    lexicon: Sequence[LabelledPair],
    settings: Settings,
    sources: Mapping[str, Any],
    work: Work,
) -> StoredModel:
    known = Labelled.of(lexicon, vocabulary)
    if unused := int((np.minimum(*term_ids([pair[:2] for pair in lexicon], vocabulary)) < 0).sum()):
        logger.warning(
            "%s of the lexicon's %s rows are left out: the corpus lacks or hardly uses their terms.",
            f"{unused:,}",
            f"{len(lexicon):,}",
        )
    work = work.given("lexicon", known)
    verdicts, vectors, calibration = decide(judgement, known, work)
    with work.step("Pruning"):
        kept = keys_to_keep(verdicts, vocabulary.counts, settings.max_pairs)
        neighbours = best_neighbours(verdicts, kept, vocabulary, index.is_function)
    mined, votes = judgement.mined, judgement.votes
    table = build_table(verdicts, kept, index, mined, votes, settings, work)
    sections = {
        "vocabulary": vocabulary.to_section(),
        "vectors": vectors,
        "pairs": table,
        "neighbours": {"terms": neighbours},
        "patterns": {
            "texts": pack_strings(mined.patterns.texts),
            "clusters": mined.clusters.of_pattern,
            "mu": mined.clusters.mu.astype(np.uint32),
        },
        "clusters": {
            "relational_weights": mined.relational_weights,
            "votes": votes.clusters.astype(np.float16),
            "direction_votes": votes.direction.astype(np.float16),
        },
        "scorer": {
            **judgement.networks.to_section(),
            "edit_votes": votes.edits.astype(np.float16),
            "crowding": judgement.crowding.astype(np.float16),
        },
    }
    # Copies, since the files that some arrays map are about to go.
    sections = {name: {key: np.array(array) for key, array in own.items()} for name, own in sections.items()}
    meta = {
        "settings": asdict(settings),
        "sources": dict(sources),
        "threshold": THRESHOLD,
        "calibration": asdict(calibration),
        "common_terms": COMMON_TERMS,
        "spaces": judgement.space_kinds,
        "counts": {
            "tokens": index.token_count,
            "terms": len(vocabulary),
            "phrases": sum(" " in key for key in vocabulary.keys),
            "examples": judgement.example_count,
            "patterns": len(mined.patterns),
            "clusters": len(mined.clusters),
            "pairs_scored": sum(len(block.scores) for block in verdicts),
            "pairs_stored": len(kept),
            "synonym_pairs": int((table["relations"] == Relation.SYNONYM).sum()),
            "lexicon_pairs": len(known.keys),
        },
    }
    return StoredModel(Contents.of(meta, sections))

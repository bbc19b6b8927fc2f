"""Training from end to end: index the corpus, judge its pairs, and assemble the model."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import Progress

from ..adaptation.pipeline import adapt
from ..corpus.build import index_corpus
from ..corpus.index import Index
from ..corpus.snippets import pair_keys
from ..decisions import apply_decisions
from ..errors import RelsimError
from ..model import Decision, Model, load
from ..readers.pairs import LabelledPair, default_pairs
from ..review_table import read_decisions
from ..settings import Settings
from ..storage import Contents, pack_strings
from ..vocabulary import Vocabulary
from ..work import Work, working
from .candidates import distinct
from .examples import Labelled, term_ids
from .grading import THRESHOLD
from .judging import Judgement, judge
from .neighbours import best_neighbours
from .pruning import build_table, rows_to_keep
from .space import COMMON_TERMS
from .vectors import corpus_vectors, pretrained_vectors
from .verdicts import decide

logger = logging.getLogger("spacy_relsim")


def train(
    texts: Iterable[str],
    *,
    base: Model | str | PathLike[str] | None = None,
    decisions: Sequence[Decision] | str | PathLike[str] = (),
    pairs: Sequence[LabelledPair] | None = None,
    lexicon: Sequence[LabelledPair] = (),
    vectors: Iterable[tuple[str, np.ndarray]] | None = None,
    holdout: Sequence[tuple[str, str]] = (),
    settings: Settings | None = None,
    sources: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Trains from scratch, or adapts `base`. See docs/training.md for the arguments."""
    if isinstance(texts, str):
        raise TypeError("train takes an iterable of texts, not one str. Wrap it in a list.")
    if isinstance(decisions, str | PathLike):
        decisions = read_decisions(Path(decisions))
    if base is not None:
        if pairs is not None or vectors is not None or holdout:
            raise RelsimError("A base keeps what it learned. Leave out --pairs, --vectors and --holdout.")
        base = base if isinstance(base, Model) else load(base)
        own = Settings(**base.meta["settings"])
        if settings:
            own = own.changed(seed=settings.seed, min_count=settings.min_count, max_terms=settings.max_terms)
        with working(workers, progress) as work:
            return apply_decisions(adapt(base, texts, lexicon, own, sources or {}, work), decisions)
    settings = settings or Settings()
    if pairs is None and settings.lang != "en":
        raise RelsimError(f"The default training pairs are English. Give --pairs in {settings.lang!r}.")
    pairs = default_pairs() if pairs is None else pairs
    with working(workers, progress) as work:
        named_terms = {term for pair in (*pairs, *lexicon) for term in pair[:2]}
        index, vocabulary = index_corpus(texts, named_terms, settings, work)
        spaces = corpus_vectors(index, settings.seed, work)
        if vectors is not None:
            with work.step("Adding pretrained vectors"):
                spaces["pretrained"] = pretrained_vectors(vectors, vocabulary, spaces)
        listed, held_out = Labelled.of(pairs, vocabulary), held_out_keys(holdout, vocabulary)
        judgement = judge(index, vocabulary, spaces, listed, held_out, settings, work)
        del spaces
        model = assemble(index, vocabulary, judgement, lexicon, settings, sources or {}, work)
    return apply_decisions(model, decisions)


def held_out_keys(holdout: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> np.ndarray:
    first, second = term_ids(holdout, vocabulary)
    return distinct(pair_keys(first, second)[(first >= 0) & (second >= 0)])


def assemble(
    index: Index,
    vocabulary: Vocabulary,
    judgement: Judgement,
    lexicon: Sequence[LabelledPair],
    settings: Settings,
    sources: Mapping[str, Any],
    work: Work,
) -> Model:
    with work.step("Calibrating"):
        known = Labelled.of(lexicon, vocabulary)
        if unused := sum(
            vocabulary.find(first) is None or vocabulary.find(second) is None for first, second, *_ in lexicon
        ):
            logger.warning(
                "%s of the lexicon's %s rows are left out: the corpus lacks or hardly uses their terms.",
                f"{unused:,}",
                f"{len(lexicon):,}",
            )
        verdicts = decide(judgement, known)
        kept = rows_to_keep(verdicts, vocabulary.counts, settings.max_pairs)
        neighbours = best_neighbours(verdicts, kept, vocabulary, index.is_function)
    mined, votes = judgement.mined, judgement.votes
    sections = {
        "vocabulary": vocabulary.to_section(),
        "vectors": verdicts.vectors,
        "pairs": build_table(verdicts, kept, index, mined, votes, settings, work),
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
    meta = {
        "settings": asdict(settings),
        "sources": dict(sources),
        "threshold": THRESHOLD,
        "calibration": asdict(verdicts.calibration),
        "common_terms": COMMON_TERMS,
        "spaces": judgement.space_kinds,
        "counts": {
            "tokens": int(np.count_nonzero(index.tokens)),
            "terms": len(vocabulary),
            "phrases": sum(" " in key for key in vocabulary.keys),
            "examples": judgement.example_count,
            "patterns": len(mined.patterns),
            "clusters": len(mined.clusters),
            "pairs_scored": len(verdicts.scores),
            "pairs_stored": len(kept),
            "synonym_pairs": int((verdicts.scores[kept] >= THRESHOLD).sum()),
            "lexicon_pairs": len(known.keys),
        },
    }
    return Model(Contents.of(meta, sections))

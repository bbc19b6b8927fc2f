"""Trains a model from scratch, or adapts a base."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import Progress

from .adaptation.pipeline import adapt
from .api import Model, load
from .editing.decisions import apply_decisions
from .editing.review_table import read_decisions
from .embeddings.pretrained import Encoder
from .errors import RelsimError
from .model.base import StoredModel
from .model.metadata import Decision
from .readers.pairs import LabelledPair
from .settings import Settings
from .training.pipeline import Inputs, train_from_scratch
from .work import Work, working
from .work.checkpoint_folder import folder_in


def train(
    texts: Iterable[str],
    *,
    base: Model | str | PathLike[str] | None = None,
    decisions: Sequence[Decision] | str | PathLike[str] = (),
    pairs: Sequence[LabelledPair] | None = None,
    lexicon: Sequence[LabelledPair] = (),
    vectors: Iterable[tuple[str, np.ndarray]] | None = None,
    encoder: Encoder | None = None,
    holdout: Sequence[tuple[str, str]] = (),
    settings: Settings | None = None,
    sources: Mapping[str, Any] | None = None,
    workers: int | None = None,
    memory_limit: int | str | None = None,
    work_dir: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Model:
    """Trains from scratch, or adapts `base`. See docs/training.md for the arguments."""
    if isinstance(texts, str):
        raise TypeError("train takes an iterable of texts, not one str. Wrap it in a list.")
    if isinstance(decisions, str | PathLike):
        decisions = read_decisions(Path(decisions))
    folder = None if work_dir is None else folder_in(Path(work_dir))
    inputs = Inputs(texts, base, pairs, lexicon, vectors, encoder, holdout, settings, sources or {})
    with working(workers, progress, folder=folder, memory_limit=memory_limit, scheduler=scheduler) as work:
        return apply_decisions(train_on(inputs, work), decisions)


def train_on(inputs: Inputs, work: Work) -> Model:
    if inputs.base is None:
        return Model(train_from_scratch(inputs, work).contents)
    base = inputs.base if isinstance(inputs.base, StoredModel) else load(inputs.base)
    return Model(_adapted(base, inputs, work).contents)


def _adapted(base: StoredModel, inputs: Inputs, work: Work) -> StoredModel:
    if inputs.pairs is not None or inputs.vectors is not None or inputs.encoder or inputs.holdout:
        raise RelsimError(
            "A base keeps what it learned. Leave out --pairs, --vectors, --encoder and --holdout."
        )
    own = base.metadata.settings
    if asked := inputs.settings:
        own = own.changed(seed=asked.seed, min_count=asked.min_count, max_terms=asked.max_terms)
    return adapt(base, inputs.texts, inputs.lexicon, own, inputs.sources, work)

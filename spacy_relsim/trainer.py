"""Trains a model from scratch, or adapts a base."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import Progress

from .adaptation.distil import with_related_words
from .adaptation.document_sample import DocumentSample
from .adaptation.pipeline import adapt
from .api import Model, load
from .editing.decisions import apply_decisions
from .editing.review_table import read_decisions
from .embeddings.pretrained import Encoder
from .errors import RelsimError
from .model.metadata import Decision
from .readers.pairs import LabelledPair
from .scoring.model import StoredModel
from .settings import Settings
from .training.pipeline import Inputs, train_from_scratch
from .work import Work, working
from .work.checkpoint_folder import folder_in

_FREE_WITH_A_BASE = ("seed", "min_count", "max_terms")
_FIXED_BY_A_BASE = (
    *("pairs", "vectors", "holdout"),
    *(name for name in asdict(Settings()) if name not in ("lang", *_FREE_WITH_A_BASE)),
)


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
    """Trains a model from scratch, or adapts `base`, and returns it unsaved.

    texts: The corpus, one document at a time. It is read once.
    base: A model to adapt: a `Model`, its folder, or "en". It keeps what it has learned, so `pairs`,
        `vectors`, `holdout` and all settings but `seed`, `min_count` and `max_terms` are refused.
    decisions: Accepted and rejected synonyms, or the path of a review table. They outrank all else.
    pairs: The labelled pairs to learn from, as `read_labelled_pairs` gives them. Default: WordNet's.
    lexicon: Known relations, in the same form. They overrule the text in proportion to their weight.
    vectors: Pretrained vectors as (word, vector), as `read_vectors` gives them.
    encoder: A function from a list of texts to a row of numbers for each, as `read_encoder` gives.
        With a `base`, it is distilled into the related words by which the expander orders hits.
    holdout: Pairs that you will test on. They are never examples, in either order or any inflection.
    settings: The language, the seed and the method's settings. Default: `Settings()`, or the base's.
    sources: Notes on where the inputs came from, as JSON values. They are saved in the model and its card.
    workers: How many tasks run at once. Default: one a core, up to 8. It changes no result.
    memory_limit: Bytes, or a size like "4GB", for this process and its workers. The rest spills to disk.
    work_dir: A folder for checkpoints. With it, the same call resumes an interrupted run.
    scheduler: The address of a Dask scheduler whose workers share `work_dir`. It replaces `workers`.
    progress: A Rich `Progress` in which to show the stages. Default: none are shown.

    Raises `RelsimError` for a fault that you can mend.
    """
    if isinstance(texts, str):
        raise TypeError("train takes an iterable of texts, not one str. Wrap it in a list.")
    if isinstance(decisions, str | PathLike):
        decisions = read_decisions(Path(decisions))
    folder = None if work_dir is None else folder_in(Path(work_dir))
    inputs = Inputs(texts, base, pairs, lexicon, vectors, encoder, holdout, settings, sources or {})
    try:
        with working(
            workers, progress, folder=folder, memory_limit=memory_limit, scheduler=scheduler
        ) as work:
            return apply_decisions(train_on(inputs, work), decisions)
    except RelsimError as error:
        # The command shares these messages, so they name its options.
        if options := re.findall(r"(?<!\S)--([a-z-]+)", str(error)):
            names = ", ".join(f"--{option} is `{option.replace('-', '_')}`" for option in options)
            error.args = (f"{error} In Python, {names}.",)
        raise


def train_on(inputs: Inputs, work: Work) -> Model:
    """Returns the model for `inputs`, trained or adapted in a `work` that the caller has set up."""
    if inputs.base is None:
        return Model(train_from_scratch(inputs, work).contents)
    base = inputs.base if isinstance(inputs.base, StoredModel) else load(inputs.base)
    settings = base.metadata.settings
    given = [name for name in ("pairs", "vectors") if getattr(inputs, name) is not None]
    given += ["holdout"] if inputs.holdout else []
    # A setting at its default or at the base's value asks for nothing.
    asked = asdict(inputs.settings or settings)
    changed = {n: v for n, v in asked.items() if v not in (getattr(Settings, n), getattr(settings, n))}
    check_base(base, changed.get("lang", base.lang), [*given, *changed])
    settings = settings.changed(**{name: asked[name] for name in _FREE_WITH_A_BASE})
    sample = DocumentSample(settings.seed)
    adapted = adapt(base, sample.watching(inputs.texts), inputs.lexicon, settings, inputs.sources, work)
    return Model(with_related_words(adapted, sample, inputs.encoder, settings.seed, work).contents)


def check_base(base: StoredModel, lang: str, given: Collection[str]) -> None:
    """Raises if `lang`, or an argument or setting named in `given`, is one that `base` has fixed."""
    if lang != base.lang:
        raise RelsimError(f"A base keeps its language ({base.lang}). Leave out --lang.")
    if fixed := [f"--{name.replace('_', '-')}" for name in _FIXED_BY_A_BASE if name in given]:
        raise RelsimError(
            f"A base keeps its pairs, vectors, patterns and clusters. Leave out {', '.join(fixed)}."
        )

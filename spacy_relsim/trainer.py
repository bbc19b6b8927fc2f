"""Trains a model from scratch, or adapts a base."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import Progress

from .adaptation.distil import distil
from .adaptation.document_sample import DocumentSample
from .adaptation.pipeline import adapt
from .api import Model, load
from .decisions.overlay import Decisions
from .decisions.pairs import Decision, rules_of
from .decisions.rule import Rule, now
from .errors import RelsimError, ResumableError
from .model.folder import check_writable
from .model.storage import DECISIONS, MANIFEST
from .readers.pairs import LabelledPair
from .review.decisions_file import DecisionsFile
from .review.imports import read_import
from .review.saving import planned_or_told
from .scoring.model import StoredModel
from .scoring.topics import Encoder
from .settings import Settings
from .training.pipeline import Inputs, train_from_scratch
from .work import Work, working
from .work.checkpoint_folder import checkpoint_folder

_FREE_WITH_A_BASE = ("seed", "min_count", "max_terms")
_FIXED_BY_A_BASE = (
    *("pairs", "vectors", "holdout"),
    *(name for name in asdict(Settings()) if name not in ("lang", *_FREE_WITH_A_BASE)),
)


def train(
    texts: Iterable[str],
    *,
    output: str | PathLike[str] | None = None,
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
    """Trains a model from scratch, or adapts `base`, and returns it.

    texts: The corpus, one document at a time. It is read once.
    output: A folder to save it in. With it, the same call resumes an interrupted run.
    base: A model to adapt: a `Model`, its folder, or "en". It keeps what it has learned, so `pairs`,
        `vectors`, `holdout` and all settings but `seed`, `min_count` and `max_terms` are refused.
    decisions: Accepted and rejected synonyms, or a file that `relsim review` takes. They join the base's.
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
    base = base if base is None or isinstance(base, Model) else load(base)
    if base:
        given = [name for name, value in (("pairs", pairs), ("vectors", vectors)) if value is not None]
        settings = _settings_on(base, settings, given + ["holdout"] * bool(holdout))
    rules = _rules(decisions, base)
    output = Path(output).expanduser() if output else None
    if output:
        check_writable(output)
    folder = checkpoint_folder(Path(work_dir) if work_dir else None, output)
    inputs = Inputs(texts, pairs, lexicon, vectors, encoder, holdout, settings or Settings(), sources or {})
    try:
        with working(
            workers, progress, folder=folder, memory_limit=memory_limit, scheduler=scheduler
        ) as work:
            model = Model(
                (_adapted(base, inputs, work) if base else train_from_scratch(inputs, work)).contents
            )
            if base:
                model = model.with_overlay(model.overlay.changed(base.overlay), base.decisions_path)
            return _saved(model, rules, output) if output else _decided(model, rules)
    except RelsimError as error:
        if " --" in str(error):
            error.add_note("In Python, an option such as --work-dir is the argument `work_dir`.")
        raise


def _rules(decisions: Sequence[Decision] | str | PathLike[str], base: Model | None) -> list[Rule]:
    if not isinstance(decisions, str | PathLike):
        return rules_of(decisions, "Python", now())
    lines = read_import(Path(decisions), base.overlay.key if base else str.casefold)
    return [line.rule for line in lines if line.rule]


def _settings_on(base: Model, asked: Settings | None, given: list[str]) -> Settings:
    """A setting at its default or at the base's value asks for nothing."""
    own = base.metadata.settings
    values = asdict(asked or own)
    changed = {n: v for n, v in values.items() if v not in (getattr(Settings, n), getattr(own, n))}
    check_base(base, changed.get("lang", base.lang), [*given, *changed])
    return own.changed(**{name: values[name] for name in _FREE_WITH_A_BASE})


def _adapted(base: Model, inputs: Inputs, work: Work) -> StoredModel:
    settings, encoder = inputs.settings, inputs.encoder
    sample = DocumentSample(settings.seed)
    texts = sample.watching(inputs.texts) if encoder else inputs.texts
    model = adapt(base, texts, inputs.lexicon, settings, inputs.sources, work)
    related = distil(sample.texts(), model.vocabulary, encoder, settings.seed, work) if encoder else None
    return StoredModel(replace(model.parts, related=related).to_contents())


def _decided(model: Model, rules: list[Rule]) -> Model:
    change = planned_or_told(model.overlay, rules)
    return model.with_overlay(model.overlay.changed(change.added, change.removed)) if rules else model


def _saved(model: Model, rules: list[Rule], output: Path) -> Model:
    """The model as the folder then has it, with the decisions that were there."""
    try:
        model.to_disk(output)
        if rules:
            file = DecisionsFile(output / DECISIONS, Decisions(model.vocabulary))
            file.change(lambda saved: planned_or_told(saved, rules), like=output / MANIFEST)
    except RelsimError as error:
        raise ResumableError(str(error)) from None
    return load(output.absolute())


def check_base(base: StoredModel, lang: str, given: Collection[str]) -> None:
    """Raises if `lang`, or an argument or setting named in `given`, is one that `base` has fixed."""
    if lang != base.lang:
        raise RelsimError(f"A base keeps its language ({base.lang}). Leave out --lang.")
    if fixed := [f"--{name.replace('_', '-')}" for name in _FIXED_BY_A_BASE if name in given]:
        raise RelsimError(
            f"A base keeps its pairs, vectors, patterns and clusters. Leave out {', '.join(fixed)}."
        )

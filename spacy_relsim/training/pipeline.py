"""Training from end to end: index the corpus, judge its pairs, and assemble the model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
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
from ..vocabulary import Vocabulary
from ..work import Work, working
from ..work.folder import folder_in
from .assembling import assemble
from .candidates import distinct
from .examples import Labelled, Syllabus, term_ids
from .judging import judge
from .pretrained import Encoder, completed, encode_terms, listed_vectors
from .vectors import corpus_vectors


@dataclass(frozen=True)
class Inputs:
    texts: Iterable[str]
    base: Model | str | PathLike[str] | None = None
    pairs: Sequence[LabelledPair] | None = None
    lexicon: Sequence[LabelledPair] = ()
    vectors: Iterable[tuple[str, np.ndarray]] | None = None
    encoder: Encoder | None = None
    holdout: Sequence[tuple[str, str]] = ()
    settings: Settings | None = None
    sources: Mapping[str, Any] = field(default_factory=dict)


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
    if inputs.base is not None:
        return _adapted(inputs.base if isinstance(inputs.base, Model) else load(inputs.base), inputs, work)
    settings = inputs.settings or Settings()
    if inputs.pairs is None and settings.lang != "en":
        raise RelsimError(f"The default training pairs are English. Give --pairs in {settings.lang!r}.")
    pairs = default_pairs() if inputs.pairs is None else inputs.pairs
    named_terms = {term for pair in chain(pairs, inputs.lexicon) for term in pair[:2]}
    index, vocabulary, work = index_corpus(inputs.texts, named_terms, settings, work)
    syllabus = Syllabus(
        Labelled.of(pairs, vocabulary), held_out_keys(inputs.holdout, vocabulary), settings.seed
    )
    del pairs, named_terms
    spaces, work = all_vectors(index, vocabulary, inputs.vectors, inputs.encoder, settings.seed, work)
    work = work.given("scorer", syllabus, settings)
    judgement = judge(index, vocabulary, spaces, syllabus, settings, work)
    del spaces
    return assemble(index, vocabulary, judgement, inputs.lexicon, settings, inputs.sources, work)


def _adapted(base: Model, inputs: Inputs, work: Work) -> Model:
    if inputs.pairs is not None or inputs.vectors is not None or inputs.encoder or inputs.holdout:
        raise RelsimError(
            "A base keeps what it learned. Leave out --pairs, --vectors, --encoder and --holdout."
        )
    own = Settings(**base.meta["settings"])
    if asked := inputs.settings:
        own = own.changed(seed=asked.seed, min_count=asked.min_count, max_terms=asked.max_terms)
    return adapt(base, inputs.texts, inputs.lexicon, own, inputs.sources, work)


def all_vectors(
    index: Index,
    vocabulary: Vocabulary,
    entries: Iterable[tuple[str, np.ndarray]] | None,
    encoder: Encoder | None,
    seed: int,
    work: Work,
) -> tuple[dict[str, np.ndarray], Work]:
    """Also the work of the stages that depend on them."""
    if encoder:
        # What it makes of a few terms tells one encoder from another.
        mark = encoder(vocabulary.names[:8])
        encoded = work.given("encoder", mark).once(
            "Encoding", partial(encode_terms, encoder, vocabulary.names)
        )
    work = work.given("seed", seed)
    own = corpus_vectors(index, seed, work)
    listed = None if entries is None else listed_vectors(entries, vocabulary)
    work = work.given("vectors", listed, encoder and mark)
    spaces = dict(own)
    if listed is not None:
        spaces["pretrained"] = work.once(
            "Adding pretrained vectors", lambda _: completed(listed, vocabulary, own)
        )
    if encoder:
        spaces["encoded"] = encoded
    return spaces, work


def held_out_keys(holdout: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> np.ndarray:
    first, second = term_ids(holdout, vocabulary)
    return distinct(pair_keys(first, second)[(first >= 0) & (second >= 0)])

"""Training from end to end: index the corpus, judge its pairs, and assemble the model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np

from ..corpus.index import Index
from ..corpus.pipeline import index_corpus
from ..editing.draft import Draft
from ..editing.lexicon import lexicon_evidence
from ..embeddings.partners import partner_vectors
from ..embeddings.ppmi import corpus_vectors
from ..embeddings.pretrained import completed, encode_terms, listed_vectors
from ..labels.labelled import Labelled, term_ids
from ..labels.splits import Split
from ..model.pair_keys import distinct, pair_keys
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair, default_pairs
from ..scoring.model import StoredModel
from ..scoring.topics import Encoder
from ..settings import Settings
from ..work import Work
from .assemble import assemble
from .fit_classifier import fit_classifier


@dataclass(frozen=True)
class Inputs:
    texts: Iterable[str]
    pairs: Sequence[LabelledPair] | None
    lexicon: Sequence[LabelledPair]
    vectors: Iterable[tuple[str, np.ndarray]] | None
    encoder: Encoder | None
    holdout: Sequence[tuple[str, str]]
    settings: Settings
    sources: Mapping[str, Any]


def train_from_scratch(inputs: Inputs, work: Work) -> StoredModel:
    model = train_core(inputs, work)[0]
    is_unused = np.minimum(*term_ids([pair[:2] for pair in inputs.lexicon], model.vocabulary)) < 0
    if not is_unused.any():
        return model
    # The corpus lacks or hardly uses a term of these rows, so the lexicon alone decides them.
    draft = Draft(model)
    draft.merge(lexicon_evidence(draft, list(compress(inputs.lexicon, is_unused))))
    return draft.finish(model.metadata)


def train_core(inputs: Inputs, work: Work) -> tuple[StoredModel, Index, dict[str, np.ndarray], Work]:
    """A model of the corpus's own terms. Also the index, its vectors, and the work that follows."""
    settings = inputs.settings
    pairs = default_pairs(settings.lang) if inputs.pairs is None else inputs.pairs
    named_terms = {term for pair in chain(pairs, inputs.lexicon) for term in pair[:2]}
    index, vocabulary, work = index_corpus(inputs.texts, named_terms, settings, work)
    split = Split(Labelled.of(pairs, vocabulary), held_out_keys(inputs.holdout, vocabulary), settings.seed)
    del pairs, named_terms
    spaces, work = all_vectors(index, vocabulary, inputs.vectors, inputs.encoder, settings.seed, work)
    work = work.scoped("scorer", split, settings)
    fitted = fit_classifier(index, vocabulary, spaces, split, settings, work)
    model = assemble(index, vocabulary, fitted, inputs.lexicon, settings, inputs.sources, work)
    return model, index, spaces, work


def all_vectors(
    index: Index,
    vocabulary: Vocabulary,
    entries: Iterable[tuple[str, np.ndarray]] | None,
    encoder: Encoder | None,
    seed: int,
    work: Work,
) -> tuple[dict[str, np.ndarray], Work]:
    """Also the work of the stages that depend on them."""
    mark = encoder(vocabulary.names[:8]) if encoder else None  # which tells one encoder from another
    if encoder:
        encode = partial(encode_terms, encoder, vocabulary.names)
        encoded = work.scoped("encoder", mark).checkpoint("Encoding", encode)
    work = work.scoped("seed", seed)
    own = corpus_vectors(index, seed, work)
    listed = None if entries is None else listed_vectors(entries, vocabulary)
    work = work.scoped("vectors", listed, mark)
    spaces = own | work.checkpoint(
        "Finding partners", lambda work: partner_vectors(index, own, vocabulary.language, work)
    )
    if listed is not None:
        spaces["pretrained"] = work.checkpoint(
            "Adding pretrained vectors", lambda _: completed(listed, vocabulary, own)
        )
    if encoder:
        spaces["encoded"] = encoded
    return spaces, work


def held_out_keys(holdout: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> np.ndarray:
    first, second = term_ids(holdout, vocabulary)
    return distinct(pair_keys(first, second)[(first >= 0) & (second >= 0)])

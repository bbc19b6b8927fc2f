"""Adds knowledge and senses to a model that was trained on the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..embeddings.space import COMMON_TERMS, unit
from ..model.vectors import UNIT, Vectors
from ..readers.pairs import LabelledPair
from ..scoring.model import StoredModel
from ..training.fit_subwords import fit_subwords
from .context_tables import context_tables
from .dictionaries import Dictionaries
from .entries import Entries, number_entries
from .knowledge_tables import knowledge_tables
from .rare_vectors import describe, features_of, predicted_vectors
from .slots import SlotVectors
from .usualness import usualness_of

# Tuned on MEN, SimVerb, Bio-SimVerb, BiRD and EHR-Rel B.
_HALF_TRUSTED_COUNT = 100  # occurrences at which a term's vector takes half as much from the knowledge
_SHARE_OF_KNOWLEDGE, _SHARE_OF_WORDS, _WHITENING = 0.8, 0.35, 0.3


def enrich(
    core: StoredModel,
    dictionaries: Dictionaries,
    pretrained: Mapping[str, np.ndarray],
    topics: Mapping[str, np.ndarray],
    slots: SlotVectors,
    labels: Sequence[LabelledPair],
) -> StoredModel:
    """`topics` are the `pretrained` vectors, or else the corpus's. The stored pairs stay as they are."""
    vocabulary, own = core.vocabulary, unit(core.parts.vectors.values)
    entries = number_entries(dictionaries.concepts, vocabulary)
    synonyms = _as_entries(dictionaries.loose_synonyms, entries, core)
    doubtful = _as_entries(dictionaries.doubtful_opposites, entries, core)
    # Only a pair of terms is judged again.
    opposites = _as_entries(dictionaries.opposites, entries, core) + [
        own for own in doubtful if max(own) < len(vocabulary)
    ]
    described = describe(entries, vocabulary, own, core.resolver.splitter)
    usualness = usualness_of(
        entries, vocabulary, described, pretrained, labels, core.metadata.settings.rare_names_from
    )
    vectors = predicted_vectors(features_of(entries, usualness, described, synonyms, pretrained), own)
    # The corpus says little of its rarer terms, so they gain from the knowledge too.
    shares = _SHARE_OF_KNOWLEDGE * _HALF_TRUSTED_COUNT / (_HALF_TRUSTED_COUNT + vocabulary.counts)
    shares *= np.bincount(entries.entry, minlength=len(own))[: len(own)] > 0
    is_phrase = np.array([" " in key for key in vocabulary.keys])[:, None]
    own = own + _SHARE_OF_WORDS * is_phrase * described.spellings[: len(own)]
    vectors[: len(own)] = unit(own + shares[:, None] * vectors[: len(own)])
    vectors = whitened(vectors, _WHITENING)
    own = vectors[: len(own)]

    knowledge, senses = knowledge_tables(entries, usualness, vectors, opposites, vocabulary.language)
    counts = {"rare_names": len(knowledge.hashes), "concepts": len(knowledge.kinds), "senses": len(senses)}
    parts = replace(
        core.parts,
        metadata=replace(core.metadata, counts=core.metadata.counts | counts, trained_terms=len(own)),
        vectors=Vectors(np.rint(own * UNIT).astype(np.int8), core.parts.vectors.curve),
        subwords=fit_subwords(entries.keys, vectors, vocabulary),
        knowledge=knowledge,
        context=context_tables(entries, usualness, senses, vocabulary, vectors, slots, topics),
    )
    return StoredModel(parts.to_contents())


def whitened(vectors: np.ndarray, power: float) -> np.ndarray:
    """Evens out the strongest axes, along which a whole field such as medicine lies together."""
    variances, axes = np.linalg.eigh(vectors[:COMMON_TERMS].T @ vectors[:COMMON_TERMS])
    variances = variances.clip(variances.max() / 1000)
    return unit(vectors @ (axes * variances**-power @ axes.T), in_place=True)


def _as_entries(pairs: list[tuple[str, str]], entries: Entries, core: StoredModel) -> list[tuple[int, int]]:
    ids = {key: entry for entry, key in enumerate(entries.keys)}
    keyed = (map(core.vocabulary.key, pair) for pair in pairs)
    return [(ids[one], ids[other]) for one, other in keyed if one in ids and other in ids and one != other]

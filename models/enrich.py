"""Adds knowledge and senses to a model that was trained on the corpus."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_relsim.embeddings.space import COMMON_TERMS, unit
from spacy_relsim.model.vectors import UNIT, Vectors
from spacy_relsim.scoring.model import StoredModel
from spacy_relsim.training.fit_subwords import fit_subwords

from .knowledge.entries import Entries, number_entries
from .knowledge.rare_vectors import describe, features_of, predicted_vectors
from .knowledge.settle_pairs import settle_pairs
from .knowledge.sources import read_concepts, read_word_pairs
from .knowledge.tables import knowledge_tables
from .knowledge.usualness import usualness_of
from .senses.slots import SlotVectors
from .senses.tables import context_tables

# Tuned on MEN, SimVerb, Bio-SimVerb, BiRD and EHR-Rel B.
_HALF_TRUSTED_COUNT = 100  # occurrences at which a term's vector takes half as much from the knowledge
_SHARE_OF_KNOWLEDGE, _SHARE_OF_WORDS, _WHITENING = 0.8, 0.35, 0.3


def enrich(
    core: StoredModel,
    folder: Path,
    pretrained: Mapping[str, np.ndarray],
    slots: SlotVectors,
    verb_forms: Mapping[str, str],
) -> StoredModel:
    """`folder` holds the knowledge files. The weights of a context are left at their defaults."""
    vocabulary, own = core.vocabulary, unit(core.parts.vectors.values)
    entries = number_entries(read_concepts(folder), vocabulary)
    synonyms, opposites = (_as_entries(pairs, entries, core) for pairs in read_word_pairs(folder))
    described = describe(entries, vocabulary, own)
    usualness = usualness_of(entries, vocabulary, described)
    vectors = predicted_vectors(features_of(entries, usualness, described, synonyms, pretrained), own)
    # The corpus says little of its rarer terms, so they gain from the knowledge too.
    shares = _SHARE_OF_KNOWLEDGE * _HALF_TRUSTED_COUNT / (_HALF_TRUSTED_COUNT + vocabulary.counts)
    shares *= np.bincount(entries.entry, minlength=len(own))[: len(own)] > 0
    is_phrase = np.array([" " in key for key in vocabulary.keys])[:, None]
    own = own + _SHARE_OF_WORDS * is_phrase * described.spellings[: len(own)]
    vectors[: len(own)] = unit(own + shares[:, None] * vectors[: len(own)])
    vectors = whitened(vectors, _WHITENING)
    own = vectors[: len(own)]

    knowledge, senses = knowledge_tables(entries, usualness, vectors, opposites)
    counts = {"rare_names": len(knowledge.hashes), "concepts": len(knowledge.kinds), "senses": len(senses)}
    parts = replace(
        core.parts,
        metadata=replace(core.metadata, counts=core.metadata.counts | counts, trained_terms=len(own)),
        vectors=Vectors(np.rint(own * UNIT).astype(np.int8), core.parts.vectors.curve),
        subwords=fit_subwords(entries.keys, vectors, vocabulary),
        knowledge=knowledge,
        context=context_tables(
            entries, usualness, senses, vocabulary, vectors, slots, pretrained, verb_forms
        ),
    )
    return settle_pairs(StoredModel(parts.to_contents()))


def whitened(vectors: np.ndarray, power: float) -> np.ndarray:
    """Evens out the strongest axes, along which a whole field such as medicine lies together."""
    variances, axes = np.linalg.eigh(vectors[:COMMON_TERMS].T @ vectors[:COMMON_TERMS])
    return unit(vectors @ (axes * variances**-power @ axes.T), in_place=True)


def _as_entries(pairs: list[tuple[str, str]], entries: Entries, core: StoredModel) -> list[tuple[int, int]]:
    ids = {key: entry for entry, key in enumerate(entries.keys)}
    keyed = (map(core.vocabulary.key, pair) for pair in pairs)
    return [(ids[one], ids[other]) for one, other in keyed if one in ids and other in ids and one != other]

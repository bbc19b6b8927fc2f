"""Lays the entries and concepts out as a model's knowledge section."""

from collections.abc import Sequence

import numpy as np

from ..embeddings.space import unit
from ..lang import Language
from ..model.knowledge import USUALNESS_STEPS, Kind, Knowledge, key_hash
from ..model.packed_vectors import PackedVectors
from .entries import Entries
from .slots import TERMS_WITH_CONTEXT

_MIN_USUALNESS = 0.05  # of a sense that WordNet does not list
_SHARES_A_VECTOR_FROM = 0.7


def knowledge_tables(
    entries: Entries,
    usualness: np.ndarray,
    vectors: np.ndarray,
    opposites: Sequence[tuple[int, int]],
    language: Language,
) -> tuple[Knowledge, np.ndarray]:
    """Also gives the senses that a context can choose, which come first, by their places in `entries`."""
    size, count = entries.term_count, len(entries.concepts)
    is_wordnet = np.array([own.is_wordnet for own in entries.concepts])
    kinds = np.array([own.kind for own in entries.concepts], np.uint8)
    is_kept = is_wordnet[entries.concept] | (usualness >= _MIN_USUALNESS)
    has_synonyms = np.bincount(entries.concept[is_kept], minlength=count) > 1
    # A rare word with a meaning of its own is not merely another spelling, and is not read as one.
    is_variant = (kinds[entries.concept] == Kind.SPELLING) & (entries.weight > 0)
    is_kept &= ~is_variant | (entries.entry < size) | (usualness == 1)
    is_kept &= (has_synonyms | is_wordnet)[entries.concept]
    is_sense = (
        is_kept & (kinds[entries.concept] != Kind.SPELLING) & (entries.entry < min(size, TERMS_WITH_CONTEXT))
    )
    is_sense &= (np.bincount(entries.entry[is_sense], minlength=len(entries.keys)) > 1)[entries.entry]
    senses = np.unique(entries.concept[is_sense])
    ids = {concept.id: number for number, concept in enumerate(entries.concepts)}
    parents = np.array([ids.get(next(iter(own.broader), ""), -1) for own in entries.concepts])
    has_names = np.bincount(entries.concept[is_kept], minlength=count) > 0
    is_needed = (
        has_synonyms
        | np.isin(np.arange(count), parents[has_synonyms])
        | np.isin(np.arange(count), parents[senses])
    )
    order = np.concatenate([senses, np.setdiff1d(np.flatnonzero(is_needed & has_names), senses)])
    renumbered = np.full(count + 1, -1)
    renumbered[order] = np.arange(len(order))
    is_kept &= renumbered[entries.concept] >= 0

    opposed = _opposites(entries, opposites, vectors, language)
    entry = np.concatenate([entries.entry[is_kept], opposed.ravel()])
    concept = np.concatenate(
        [renumbered[entries.concept[is_kept]], len(order) + np.arange(opposed.size) // 2]
    )
    share = np.concatenate([usualness[is_kept], np.full(opposed.size, 0.99)])
    is_main = np.concatenate([entries.weight[is_kept] == 0, np.zeros(opposed.size, bool)])
    by_entry, by_concept = np.lexsort((is_main, -share, entry)), np.argsort(concept, kind="stable")
    rows, packed = _shared_vectors(entries, usualness * has_synonyms[entries.concept], vectors)
    names = [name.encode() for name in entries.names[size:]]
    return Knowledge(
        hashes=np.array(list(map(key_hash, entries.keys[size:])), np.uint32),
        names=np.frombuffer(b"".join(names), np.uint8),
        name_starts=np.cumsum([0, *map(len, names)], dtype=np.uint32),
        vector_rows=rows.astype(np.uint32),
        vector_codes=packed.codes,
        vector_scales=packed.scales,
        sense_starts=_starts(entry, len(entries.keys)),
        sense_concepts=concept[by_entry].astype(np.uint32),
        sense_usualness=np.ceil(share[by_entry] ** 0.5 * USUALNESS_STEPS).clip(1, 255).astype(np.uint8),
        member_starts=_starts(concept, len(order) + len(opposed)),
        members=entry[by_concept].astype(np.uint32),
        kinds=np.append(kinds[order], np.full(len(opposed), Kind.OPPOSITES)).astype(np.uint8),
        broader=np.append(renumbered[parents[order]], np.full(len(opposed), -1)).astype(np.int32),
    ), senses


def _starts(owners: np.ndarray, size: int) -> np.ndarray:
    return np.append(0, np.cumsum(np.bincount(owners, minlength=size))).astype(np.uint32)


def _shared_vectors(
    entries: Entries, usualness: np.ndarray, vectors: np.ndarray
) -> tuple[np.ndarray, PackedVectors]:
    """Rare names whose usual sense is one concept share the mean of its names' vectors."""
    is_usual = usualness >= _SHARES_A_VECTOR_FROM
    means = entries.matrix(usualness**2 * is_usual).T @ vectors
    best = np.lexsort((np.bincount(entries.concept)[entries.concept], usualness))
    best = best[is_usual[best] & (entries.weight[best] > 0)]
    source = np.arange(len(entries.keys))
    source[entries.entry[best]] = len(vectors) + entries.concept[best]
    sources, rows = np.unique(source[entries.term_count :], return_inverse=True)
    is_own = sources < len(vectors)
    return rows, PackedVectors.of(
        unit(np.vstack([vectors[sources[is_own]], means[sources[~is_own] - len(vectors)]]))
    )


def _opposites(
    entries: Entries, listed: Sequence[tuple[int, int]], vectors: np.ndarray, language: Language
) -> np.ndarray:
    """As listed, or by their prefixes."""
    ids = {key: entry for entry, key in enumerate(entries.keys)}
    swaps = [*((start, "") for start in language.negating_prefixes), *language.opposed_prefixes]
    doubtful = [(start, "") for start in language.doubtful_prefixes]
    is_negative = [own.gloss.casefold().startswith(language.negative_glosses) for own in entries.concepts]
    negative = set(entries.entry[np.array(is_negative)[entries.concept]].tolist())
    found = list(listed)
    for key, entry in ids.items():
        for start, other in swaps + doubtful if entry in negative else swaps:
            if key.startswith(start) and len(key) > len(start) + 3:
                found += [(entry, ids[swapped])] if (swapped := other + key[len(start) :]) in ids else []
    pairs = np.unique(np.sort(np.array(found, np.int64).reshape(-1, 2), axis=1), axis=0)
    is_near = np.vecdot(vectors[pairs[:, 0]], vectors[pairs[:, 1]]) > 0.25  # the others score low anyway
    return pairs[(pairs[:, 0] != pairs[:, 1]) & is_near]

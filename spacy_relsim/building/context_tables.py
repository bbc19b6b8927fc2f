"""Builds the tables with which a model reads a sentence: topics, slots, and a row for each sense."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from ..corpus.words import listed_inflections
from ..embeddings.space import unit
from ..model.context_tables import PARTS_OF_SPEECH, ContextTables
from ..model.packed_vectors import PackedVectors
from ..model.storage import pack_strings
from ..model.vectors import UNIT
from ..model.vocabulary import Vocabulary
from .bags import bags
from .entries import Entries
from .slots import SlotVectors

_TOPIC_DIMENSIONS = 96
_ANCHORS = 20_000


def context_tables(
    entries: Entries,
    usualness: np.ndarray,
    senses: np.ndarray,
    vocabulary: Vocabulary,
    vectors: np.ndarray,
    slots: SlotVectors,
    pretrained: Mapping[str, np.ndarray],
) -> ContextTables:
    """`senses` are the places in `entries.concepts` of those that get a row. `vectors` are every entry's."""
    size, own = len(slots.fillers), [entries.concepts[number] for number in senses]
    topics = _topics(vocabulary, pretrained)
    centre = slots.fillers[:_ANCHORS].mean(axis=0)
    fillers = slots.fillers - centre
    longest = np.quantile(np.abs(fillers), 0.9999)
    length = np.linalg.norm(fillers[:_ANCHORS], axis=1).mean()

    # A name speaks for a concept as far as that is its only sense.
    totals = np.bincount(
        entries.entry, usualness * np.array([c.is_wordnet for c in entries.concepts])[entries.concept]
    )
    members = entries.matrix((usualness / totals[entries.entry].clip(1)) ** 0.5).T.tocsr()
    above = entries.broader_links()
    names, broader, narrower = members[senses], above[senses] @ members, above.T.tocsr()[senses] @ members
    glosses = bags((concept.gloss for concept in own), vocabulary)
    examples = bags((" ".join(concept.examples) for concept in own), vocabulary, decay=0)

    def mixed(space: np.ndarray, *parts: tuple[sparse.csr_array, float]) -> np.ndarray:
        """Much evidence counts as its weight, and little as less."""
        sums = ((rows[:, : len(space)] @ space[: rows.shape[1]], weight) for rows, weight in parts)
        return unit(
            np.add.reduce(
                [
                    weight * total / np.sqrt(0.5 + (total**2).sum(axis=1, keepdims=True))
                    for total, weight in sums
                ]
            )
        )

    rows = [
        mixed(vectors, (names, 1.0), (broader, 0.5), (glosses, 0.6), (narrower, 0.3)),
        mixed(topics, (names, 0.7), (broader, 0.5), (glosses, 1.0), (examples, 0.8), (narrower, 0.6)),
        mixed(fillers / length, (names, 1.0), (broader, 0.6), (narrower, 0.6)),
    ]
    shares = _pos_shares(entries, size)
    is_plain = shares[:_ANCHORS] > 0.9
    forms = _verb_forms(vocabulary)
    step = np.quantile(np.abs(slots.slots), 0.9999) / UNIT
    packed = PackedVectors.of(np.hstack(rows))
    return ContextTables(
        topics=_in_steps(topics[:size] * UNIT),
        fillers=_in_steps(fillers * (UNIT / max(length, longest))),
        slots=_in_steps(slots.slots / step),
        slot_words=pack_strings(slots.words),
        slot_unit=np.array([step * max(length, longest)], np.float32),
        pos_fillers=(is_plain.T @ fillers[:_ANCHORS] / is_plain.sum(axis=0).clip(1)[:, None] / length).astype(
            np.float32
        ),
        verb_forms=pack_strings(list(forms)),
        verbs=np.array(list(forms.values()), np.int32),
        sense_codes=packed.codes,
        sense_scales=packed.scales,
    )


def _verb_forms(vocabulary: Vocabulary) -> dict[str, int]:
    """Forms of verbs that are also terms of their own, such as "saw" and "building", with their verbs."""
    language, find = vocabulary.language, vocabulary.id_of_key
    folds, apart = listed_inflections(language.code)
    verbs = {
        form: language.verb_of(form) or (language.part_of_speech(base) == "verb" and base)
        for form, base in apart.items()
        if find(form) is not None
    }
    return {
        form: term
        for form, verb in verbs.items()
        if verb and (term := find(folds.get(verb, verb))) is not None
    }


def _topics(vocabulary: Vocabulary, pretrained: Mapping[str, np.ndarray]) -> np.ndarray:
    """The pretrained vectors, with their strongest axes evened out. A phrase is the sum of its words."""
    zero = np.zeros_like(next(iter(pretrained.values())))
    topics = unit(
        np.array([pretrained.get(name, pretrained.get(name.lower(), zero)) for name in vocabulary.names])
    )
    is_known = topics.any(axis=1, keepdims=True)
    topics -= topics[:_ANCHORS].mean(axis=0) * is_known
    variances, axes = np.linalg.eigh(topics[:_ANCHORS].T @ topics[:_ANCHORS])
    variances = variances.clip(variances.max() / 1000)
    topics = unit(topics @ (axes * variances**-0.25)[:, -_TOPIC_DIMENSIONS:])
    return np.where(is_known, topics, unit(bags(vocabulary.names, vocabulary, decay=0) @ topics))


def _pos_shares(entries: Entries, size: int) -> np.ndarray:
    """By WordNet's counts. A term that it lacks is a noun."""
    kinds = np.array([own.kind if own.source in ("wordnet", "synsets") else -1 for own in entries.concepts])[
        entries.concept
    ]
    rows = (kinds >= 0) & (entries.entry < size)
    totals = np.zeros((size, PARTS_OF_SPEECH))
    totals[:, 0] = 1e-3
    np.add.at(totals, (entries.entry[rows], kinds[rows] % PARTS_OF_SPEECH), entries.weight[rows])
    return totals / totals.sum(axis=1, keepdims=True)


def _in_steps(values: np.ndarray) -> np.ndarray:
    return np.rint(values).clip(-UNIT, UNIT).astype(np.int8)

"""How usual each sense of a name is, from 0 to 1.

A wordnet counts the senses of its words. For any other name it is fitted: two names of a concept
were labelled the same just where that is a usual sense of both.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from ..embeddings.space import unit
from ..model.knowledge import Kind
from ..model.vocabulary import Vocabulary
from ..readers.pairs import LabelledPair
from ..scoring.pair_scores import USUAL_ENOUGH
from . import boosting
from .entries import Entries
from .labels import is_same
from .rare_vectors import Descriptions

_COSINE_RANGE = (0.3, 0.6)  # over which a term's vector comes to confirm a sense, where nothing is fitted
_ROUNDS = 3
_GLOSS_AXES = 12
# These take the chance at which a pair can be trusted to the usualness that makes synonyms. A term's pairs
# are judged again, so only a rare name needs the stricter power.
_SURE, _POWER_OF_TERM, _POWER_OF_RARE_NAME = 0.92, 3, 5


def usualness_of(
    entries: Entries,
    vocabulary: Vocabulary,
    described: Descriptions,
    pretrained: Mapping[str, np.ndarray],
    labels: Sequence[LabelledPair],
    rare_names_from: float,
) -> np.ndarray:
    """A value for each row of `entries`."""
    features = _features(entries, vocabulary, described, pretrained)
    sources = np.array([own.source for own in entries.concepts])[entries.concept]
    is_wordnet, is_term = sources == "wordnet", entries.entry < entries.term_count
    listed = np.where(is_wordnet, entries.against_best(entries.weight * is_wordnet), features["share"])
    rows, are_same = _labelled_rows(entries, vocabulary, labels, listed)
    if len(rows) >= boosting.MIN_LABELS:
        table = boosting.table_of(features | {"listed": listed})
        usualness = (_chances(table, rows, are_same) / _SURE).clip(max=1) ** np.where(
            is_term, _POWER_OF_TERM, _POWER_OF_RARE_NAME
        )
        usualness[~is_term] = np.interp(
            usualness[~is_term], (0, 0.1, rare_names_from, 1), (0, 0.1, USUAL_ENOUGH, 1)
        )
        # No label tells of a sense that has one name.
        is_counted = is_wordnet & is_term & features["is plain"] & (features["kind"] != Kind.NAME)
        is_spelling = (features["kind"] == Kind.SPELLING) & ~is_term
        usualness = np.where(is_counted | is_spelling | (features["names"] == 1), listed, usualness)
    else:
        confirmed = np.interp(features["cosine"], _COSINE_RANGE, (0, 1))
        usualness = listed * np.where(is_term & ~is_wordnet, confirmed, 1)
    usualness[entries.weight == 0] = 1
    return np.where(sources == "glossary", entries.weight.clip(max=1), usualness)


def _labelled_rows(
    entries: Entries, vocabulary: Vocabulary, labels: Sequence[LabelledPair], listed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each labelled pair with a concept in common, the rows of its likeliest one. Also its label."""
    ids, senses = {key: entry for entry, key in enumerate(entries.keys)}, dict[int, dict[int, int]]()
    for row, (entry, concept) in enumerate(
        zip(entries.entry.tolist(), entries.concept.tolist(), strict=True)
    ):
        senses.setdefault(entry, {})[concept] = row
    found = []
    for pair in labels:
        one, other = (senses.get(ids.get(vocabulary.key(term), -1), {}) for term in pair[:2])
        shared = [concept for concept in one if concept in other]
        if shared and one is not other and all(entries.concepts[own].source != "glossary" for own in shared):
            best = max(
                shared, key=lambda concept: (listed[one[concept]] + 0.01) * (listed[other[concept]] + 0.01)
            )
            found.append((one[best], other[best], is_same(pair)))
    table = np.array(found, np.int64).reshape(-1, 3)
    return table[:, :2], table[:, 2] > 0


def _chances(table: np.ndarray, rows: np.ndarray, are_same: np.ndarray) -> np.ndarray:
    """Expectation maximisation: where two names are not the same, the less likely one takes more blame."""
    chances, both = np.full(rows.shape, 0.7), np.tile(table[rows.ravel()], (2, 1))
    for _ in range(_ROUNDS):
        in_spite = chances * (1 - chances[:, ::-1]) / (1 - chances.prod(axis=1, keepdims=True))
        shares = np.where(are_same[:, None], 1, in_spite).ravel()
        trees = boosting.fitted(
            both, np.arange(len(both)) < len(shares), np.concatenate([shares, 1 - shares])
        )
        chances = boosting.chances(trees, table[rows.ravel()]).reshape(rows.shape).clip(0.001, 0.999)
    return boosting.chances(trees, table)


def _features(
    entries: Entries, vocabulary: Vocabulary, described: Descriptions, pretrained: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    entry, concept, size = entries.entry, entries.concept, len(entries.keys)
    _, starts, numbers = np.unique(concept, return_index=True, return_inverse=True)
    places, names = np.arange(len(entry)) - starts[numbers], np.bincount(concept)[concept]
    lead = entry[starts[numbers] + ((places == 0) & (names > 1))]  # the first of the other names
    counts = np.pad(vocabulary.counts, (0, size - len(vocabulary)))
    keys = np.array([key.casefold() for key in entries.keys], object)
    words = np.array([key.count(" ") + 1 for key in keys])
    lengths = np.array(list(map(len, keys)))
    is_plain = np.array(list(map(vocabulary.language.is_plain, entries.names)))
    initials = np.array(["".join(word[:1] for word in key.split(" ")) for key in keys], object)
    is_wordnet = np.array([own.is_wordnet for own in entries.concepts])[concept]
    cosines, with_lead = _cosines(entries, described, lead)
    axes = np.linalg.eigh(described.glosses.T @ described.glosses)[1][:, -_GLOSS_AXES:]
    return {
        "weight": entries.weight,
        "share": entries.against_best(entries.weight),
        "dictionary": np.array([own.dictionary for own in entries.concepts])[concept],
        "kind": np.array([own.kind for own in entries.concepts])[concept],
        "topic": (described.glosses @ axes)[concept],
        "place": places,
        "names": names,
        "senses": np.bincount(entry)[entry],
        "wordnet senses": np.bincount(entry, is_wordnet)[entry],
        "cosine": cosines,
        "cosine against the best": entries.against_best(cosines.clip(0.01)),
        "cosine with the lead": with_lead,
        "counts": counts[np.column_stack([entry, lead])],
        "words": words[np.column_stack([entry, lead])],
        "letters": lengths[np.column_stack([entry, lead])],
        "is plain": is_plain[entry],
        "lead is plain": is_plain[lead],
        "is acronym": np.array([name.isupper() for name in entries.names])[entry],
        "is pretrained": np.array([name in pretrained for name in entries.names])[entry],
        "is initials": (initials[lead] == keys[entry]) + 2 * (initials[entry] == keys[lead]),
        "is in the lead": np.array(
            [
                own.startswith(key) + 2 * own.endswith(key)
                for key, own in zip(keys[entry], keys[lead], strict=True)
            ]
        ),
        "likeness": cpdist(keys[entry], keys[lead], scorer=Indel.normalized_similarity),
    }


def _cosines(entries: Entries, described: Descriptions, lead: np.ndarray) -> np.ndarray:
    """Of each name with its concept's gloss and other names, and with the `lead` name."""
    totals = entries.matrix(np.ones(len(entries.entry))).T @ described.own

    def of_rows(rows: np.ndarray) -> np.ndarray:
        own, concept = described.own[entries.entry[rows]], entries.concept[rows]
        has_others = (lead[rows] != entries.entry[rows])[:, None]
        rest = unit(unit(totals[concept] - own) * has_others + described.glosses[concept])
        return np.stack([np.vecdot(own, rest), np.vecdot(own, described.own[lead[rows]])])

    return np.hstack(list(map(of_rows, np.array_split(np.arange(len(lead)), len(lead) // 100_000 + 1))))

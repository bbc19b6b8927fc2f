"""Gives each rare name the vector that training would have given it, had the corpus used it.

A small network learns that from the vocabulary's own terms, by their glosses, synonyms, broader concepts,
spelling and pretrained vectors.
"""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from ..embeddings.space import unit
from ..model.subwords import ngram_hashes
from ..model.vocabulary import Vocabulary
from ..scoring.compounds import Splitter
from ..training.fit_subwords import ngram_matrix, ngram_vectors
from .bags import bags
from .entries import Entries, links

# Tuned on the cosine of held-out terms with their own vectors.
_TAUGHT_RANKS = 2000, 75_000  # commoner terms are unlike rare names, and rarer ones follow their spelling
_MIN_TAUGHT = 1000  # with fewer, a name gets the mean of its features
_HIDDEN, _EPOCHS = 512, 6
_DROPOUT = {
    "pretrained": 0.5,
    "synonyms": 0.3,
    "thesaurus": 0.3,
    "gloss": 0.15,
    "broader": 0.3,
    "spelling": 0.4,
}
_READINGS = {"spelling": 1.0, "pretrained": 0.5, "gloss": 1.5}  # by the feature that each needs
_BUCKETS = 65_521


class Descriptions(NamedTuple):
    """What is known of each concept and entry, in the space of the model's vectors."""

    glosses: np.ndarray  # of each concept
    spellings: np.ndarray  # of each entry, from its n-grams or its words, and never from its own vector
    own: np.ndarray  # a term's vector, or a rare name's spelling


def describe(
    entries: Entries, vocabulary: Vocabulary, vectors: np.ndarray, splitter: Splitter
) -> Descriptions:
    glosses = unit(bags((concept.gloss for concept in entries.concepts), vocabulary) @ vectors, in_place=True)
    words = {key: entry for entry, key in enumerate(entries.keys) if " " not in key}
    cells = [
        (entry, words.setdefault(word, len(entries.keys) + len(words)))
        for entry, key in enumerate(entries.keys)
        if " " in key
        for word in key.split(" ")
        if word not in vocabulary.stop_words
    ]
    splits = ((entry, splitter.split(key)) for key, entry in words.items() if entry < len(entries.keys))
    cells += [
        (entry, words[part])
        for entry, split in splits
        if split
        for part in (split.modifier, split.head, split.head)  # a compound is a kind of its head
        if part in words
    ]
    rows = np.array(list(words.values()))
    ngrams = ngram_matrix([ngram_hashes(word.casefold())[0] for word in words], _BUCKETS)
    spellings = np.zeros((rows.max() + 1 + len(entries.keys), vectors.shape[1]), np.float32)
    for fold in range(2):  # a term's spelling vector comes from the other half of the terms
        is_taught = (rows < len(vectors)) & (rows % 2 != fold)
        weights = ngram_vectors(ngrams[is_taught], vectors[rows[is_taught]])
        spellings[rows[~is_taught]] += ngrams[~is_taught] @ weights
    spellings = unit(spellings, in_place=True)
    own = np.vstack([vectors, 0.7 * spellings[len(vectors) :]])
    phrases = links(cells, len(entries.keys), len(own))
    spellings = unit(spellings[: len(entries.keys)] + phrases @ own, in_place=True)
    return Descriptions(glosses, spellings, np.vstack([vectors, 0.7 * spellings[len(vectors) :]]))


def features_of(
    entries: Entries,
    usualness: np.ndarray,
    described: Descriptions,
    thesaurus: Sequence[tuple[int, int]],
    pretrained: Mapping[str, np.ndarray],
) -> dict[str, np.ndarray]:
    """A row for each entry. None of them draws on a term's own vector."""
    senses = entries.matrix(usualness * (entries.weight > 0))
    members = entries.matrix(usualness).T.tocsr()
    synonyms = senses @ members
    synonyms.setdiag(0)
    broader = entries.broader_links()
    above = unit(broader @ (unit(members @ described.own) + 0.5 * described.glosses), in_place=True)
    above += 0.6 * unit(broader @ above)
    loose = links(thesaurus, len(entries.keys))
    listed = np.zeros((len(entries.keys), len(next(iter(pretrained.values()), [0]))), np.float32)
    for entry, name in enumerate(entries.names):
        for spelling in (name, name.lower(), name.title(), name.replace(" ", "-")):
            if spelling in pretrained:
                listed[entry] = pretrained[spelling]
                break
    features = {
        "gloss": senses @ described.glosses,
        "synonyms": synonyms @ described.own,
        "broader": senses @ above,
        "thesaurus": (loose + loose.T) @ described.own,
        "spelling": described.spellings,
        "pretrained": listed,
    }
    return {name: unit(rows, in_place=True) for name, rows in features.items()}


def predicted_vectors(features: dict[str, np.ndarray], vectors: np.ndarray) -> np.ndarray:
    """For every entry, at unit length."""
    random, scale = np.random.default_rng(0), np.float32(vectors.shape[1] ** 0.5)
    taught = np.flatnonzero(
        features["gloss"][: len(vectors)].any(axis=1) | features["synonyms"][: len(vectors)].any(axis=1)
    )
    taught = taught[(taught >= _TAUGHT_RANKS[0]) & (taught < _TAUGHT_RANKS[1])]

    def inputs(rows: np.ndarray, dropout: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
        """Also the plain mean of the features, which the network only corrects."""
        parts = {
            n: own[rows] * (random.random((len(rows), 1)) >= dropout.get(n, 0)) for n, own in features.items()
        }
        mean = unit(np.add.reduce([own for name, own in parts.items() if name != "pretrained"]))
        return np.hstack(list(parts.values()), dtype=np.float32) * (scale / 2), mean * (scale / 2)

    network = MLPRegressor(hidden_layer_sizes=(_HIDDEN,), batch_size=512, alpha=0.05, random_state=0)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        for _ in range(_EPOCHS if (is_taught := len(taught) >= _MIN_TAUGHT) else 0):
            rows, mean = inputs(taught, _DROPOUT)
            network.partial_fit(rows, vectors[taught] * scale - mean)

    def predicted(rows: np.ndarray) -> np.ndarray:
        """Spelling misleads, and a rare word's pretrained vector is noisy, so it is read without them too."""
        total = np.zeros((len(rows), vectors.shape[1]), np.float32)
        for left_out, needed in (
            ((), "spelling"),
            (("spelling",), "pretrained"),
            (("spelling", "pretrained"), "gloss"),
        ):
            if (has := features[needed][rows].any(axis=1)).any():
                own, mean = inputs(rows[has], dict.fromkeys(left_out, 1))
                total[has] += _READINGS[needed] * unit(network.predict(own) + mean if is_taught else mean)
        return unit(total)

    rows = np.arange(len(features["gloss"]))
    return np.vstack(list(map(predicted, np.array_split(rows, len(rows) // 10_000 + 1))))

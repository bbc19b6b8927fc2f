"""Numbers the names of the concepts as entries, and weighs each name's senses."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spacy_relsim.model.knowledge import Kind, key_hash
from spacy_relsim.model.vocabulary import Vocabulary
from spacy_relsim.scoring.spelling import english_stems, is_mark

from .sources import Concept

_MAX_WORDS, _MAX_CHARS = 5, 48
_LATIN_NAME = re.compile(r"(?!(?:the|an?) )[a-z0-9à-ž][a-z0-9à-ž '+#.&/]*")
_MIN_WEIGHT = 0.1  # a word that is out of use does not earn its size
_OTHER_CASE = 0.15  # "Turkey" is hardly a sense of "turkey"


@dataclass(frozen=True)
class Entries:
    """The vocabulary's terms, and then the rare names in the order of their hashes."""

    keys: list[str]
    names: list[str]
    term_count: int
    concepts: list[Concept]
    # A row for each name of each concept, in order.
    entry: np.ndarray
    concept: np.ndarray
    weight: np.ndarray

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """Entries by concepts."""
        shape = len(self.keys), len(self.concepts)
        return sparse.csr_array((values.astype(np.float32), (self.entry, self.concept)), shape=shape)

    def against_best(self, values: np.ndarray) -> np.ndarray:
        """Each row's value, over the highest among its entry's rows."""
        best = np.full(len(self.keys), 1e-9)
        np.maximum.at(best, self.entry, values)
        return values / best[self.entry]


def number_entries(concepts: Sequence[Concept], vocabulary: Vocabulary) -> Entries:
    keyed = [_keyed_names(concept, vocabulary) for concept in concepts]
    best: dict[str, tuple[float, str]] = {}
    for concept, own in zip(concepts, keyed, strict=True):
        for key, (name, weight) in own.items():
            # A lone phrase that nothing describes says no more than its words.
            is_bare = " " in key and len(own) == 1 and not concept.gloss and not concept.broader
            if vocabulary.id_of_key(key) is None and weight >= _MIN_WEIGHT and not is_bare:
                best[key] = max(best.get(key, (0, "")), (weight + concept.is_dictionary, name))
    stems = {key: _stem(key, best, vocabulary) for key in best}
    rare = sorted((key for key in best if stems[key] is None), key=lambda key: (key_hash(key), key))
    ids = {key: len(vocabulary) + place for place, key in enumerate(rare)}
    names = [*vocabulary.names, *(best[key][1] for key in rare)]

    rows: dict[tuple[int, int], float] = defaultdict(float)
    for number, own in enumerate(keyed):
        for key, (name, weight) in own.items():
            key = stems.get(key) or key
            if (entry := ids.get(key, vocabulary.id_of_key(key))) is not None:
                # Lists put capitals on every name, but a dictionary means them.
                is_cased = concepts[number].is_dictionary or concepts[number].kind == Kind.NAME
                differs = is_cased and entry < len(vocabulary) and name.islower() != names[entry].islower()
                rows[entry, number] = max(rows[entry, number], weight * (_OTHER_CASE if differs else 1))
    entry, concept = np.array(list(rows), np.int64).T
    keys = [*vocabulary.keys, *rare]
    return Entries(
        keys, names, len(vocabulary), list(concepts), entry, concept, np.array(list(rows.values()))
    )


def _keyed_names(concept: Concept, vocabulary: Vocabulary) -> dict[str, tuple[str, float]]:
    keyed: dict[str, tuple[str, float]] = {}
    for name, weight in concept.names.items():
        key = vocabulary.key(name)
        # The senses of "goods" would pass to "good".
        is_folded = (
            concept.is_dictionary or concept.kind == Kind.NAME
        ) and name.casefold() in vocabulary.inflections
        is_usable = (
            len(key) <= _MAX_CHARS and key.count(" ") < _MAX_WORDS and _LATIN_NAME.fullmatch(key.lower())
        )
        if is_usable and not is_folded and not (is_mark(key) and vocabulary.id_of_key(key) is None):
            keyed.setdefault(key, (name, weight))
    return keyed


def _stem(key: str, rare: dict[str, tuple[float, str]], vocabulary: Vocabulary) -> str | None:
    """The singular of a plural, which the resolver finds by itself."""
    stems = english_stems(key) if key.endswith("s") and not key.endswith(("is", "us", "ics")) else ()
    return next((stem for stem in stems if stem in rare or vocabulary.id_of_key(stem) is not None), None)

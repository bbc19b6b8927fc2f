"""Numbers the names of the concepts as entries, and weighs each name's senses."""

import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..errors import ResumableError
from ..model.knowledge import Kind, key_hash
from ..model.vocabulary import Vocabulary
from .dictionaries import Concept

_MAX_WORDS, _MAX_CHARS = 5, 48
_MIN_SHARE_OF_A_LETTER = 1e-4  # of the terms. Lists also have names in other scripts
_SIGNS = " '+#.&/"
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

    def broader_links(self) -> sparse.csr_array:
        """Concepts by the concepts that are broader."""
        ids = {concept.id: number for number, concept in enumerate(self.concepts)}
        cells = [(at, ids[one]) for at, own in enumerate(self.concepts) for one in own.broader if one in ids]
        return links(cells, len(self.concepts))

    def against_best(self, values: np.ndarray) -> np.ndarray:
        """Each row's value, over the highest among its entry's rows."""
        best = np.full(len(self.keys), 1e-9)
        np.maximum.at(best, self.entry, values)
        return values / best[self.entry]


def links(cells: Sequence[tuple[int, int]], size: int, width: int | None = None) -> sparse.csr_array:
    """A matrix with a 1 in each cell."""
    places = np.array(cells, np.int64).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(cells), np.float32), places), shape=(size, width or size))


def number_entries(concepts: Sequence[Concept], vocabulary: Vocabulary) -> Entries:
    uses, is_plain = Counter("".join(vocabulary.keys).lower()), vocabulary.language.is_plain
    letters = {*string.ascii_lowercase, *string.digits, *_SIGNS}
    letters |= {
        one for one in uses if one.isalpha() and uses[one] >= _MIN_SHARE_OF_A_LETTER * len(vocabulary)
    }
    keyed = [_keyed_names(concept, vocabulary, letters) for concept in concepts]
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
                differs = is_cased and entry < len(vocabulary) and is_plain(name) != is_plain(names[entry])
                rows[entry, number] = max(rows[entry, number], weight * (_OTHER_CASE if differs else 1))
    if not rows:
        raise ResumableError(
            "No term of the dictionaries can be used. Check that they are of the corpus's language."
        )
    entry, concept = np.array(list(rows), np.int64).T
    keys = [*vocabulary.keys, *rare]
    return Entries(
        keys, names, len(vocabulary), list(concepts), entry, concept, np.array(list(rows.values()))
    )


def _keyed_names(concept: Concept, vocabulary: Vocabulary, letters: set[str]) -> dict[str, tuple[str, float]]:
    keyed: dict[str, tuple[str, float]] = {}
    language = vocabulary.language
    for name, weight in concept.names.items():
        key = vocabulary.key(name)
        # The senses of "goods" would pass to "good".
        is_folded = (
            concept.is_dictionary or concept.kind == Kind.NAME
        ) and name.casefold() in vocabulary.inflections
        first, *rest = key.split(" ")
        is_short = len(key) <= _MAX_CHARS and len(rest) < _MAX_WORDS
        is_usable = (
            is_short and key.removeprefix(".")[:1].isalnum() and not (rest and first in language.articles)
        )
        is_usable &= concept.source == "glossary" or letters.issuperset(key.lower())
        if is_usable and not is_folded and not (language.is_mark(key) and vocabulary.id_of_key(key) is None):
            keyed.setdefault(key, (name, weight))
    return keyed


def _stem(key: str, rare: dict[str, tuple[float, str]], vocabulary: Vocabulary) -> str | None:
    """The singular of a plural, which the resolver finds by itself."""
    stems = vocabulary.language.singulars(key)
    return next((stem for stem in stems if stem in rare or vocabulary.id_of_key(stem) is not None), None)

"""How usual each sense of a name is, from 0 to 1 against its most usual one."""

import numpy as np

from ..embeddings.space import unit
from ..model.knowledge import Kind
from ..model.vocabulary import Vocabulary
from .entries import Entries
from .rare_vectors import Descriptions

# Set by reading the aliases on both sides of each value.
_EVERYDAY_COUNT = 60
_SHORT_LETTERS = 4
_COSINE_RANGE = (0.3, 0.6)  # over which an everyday word's vector comes to confirm a sense
_NAME_OF_A_WORD = 0.1  # "Apple" as a sense of "apple"
_IN_USE = 0.3  # the weight under which a dictionary's sense is late, obsolete or in another case
_OF_A_PHRASE = 0.6
_OF_INITIALS, _OF_A_CLIPPING = 0.25, 0.45


def usualness_of(entries: Entries, vocabulary: Vocabulary, described: Descriptions) -> np.ndarray:
    """A value for each row of `entries`.

    WordNet counts its senses. Other sources cannot weigh a sense against an everyday word's others,
    so there the word's vector must be near the concept's. That keeps "IBM" from being a myositis.
    """
    entry, concept, size = entries.entry, entries.concept, entries.term_count
    is_plain = vocabulary.language.is_plain
    is_wordnet = np.array([own.is_wordnet for own in entries.concepts])[concept]
    is_term = entry < size
    is_phrase = np.array([" " in key for key in entries.keys])[entry]
    is_name = np.array([not is_plain(name) for name in entries.names])[entry]
    is_short = np.array([len(key) <= _SHORT_LETTERS for key in entries.keys])[entry]
    in_wordnet = (np.bincount(entry, is_wordnet, len(entries.keys)) > 0)[entry]
    counts = np.pad(vocabulary.counts, (0, len(entries.keys) - size))[entry]

    usualness = entries.against_best(entries.weight)
    usualness[is_wordnet] = entries.against_best(entries.weight * is_wordnet)[is_wordnet]
    usualness[is_phrase & ~is_wordnet] = usualness[is_phrase & ~is_wordnet].clip(_OF_A_PHRASE)
    is_gloss = np.array([own.is_dictionary for own in entries.concepts])[concept] & ~is_wordnet & is_term
    usualness[is_gloss] *= (entries.weight[is_gloss] / _IN_USE).clip(max=1) ** 2
    usualness[entries.weight == 0] = 1
    usualness[is_short & ~is_term & ~is_wordnet] *= (
        entries.weight[is_short & ~is_term & ~is_wordnet].clip(max=1) ** 2
    )

    cosines = _cosines_with_the_rest(entries, described, is_term)
    low, high = _COSINE_RANGE
    confirmed = ((cosines - low) / (high - low)).clip(0, 1) * entries.against_best(cosines.clip(0)) ** 2
    is_everyday = is_term & ~is_phrase & (in_wordnet | is_short | (counts >= _EVERYDAY_COUNT))
    is_checked = is_everyday & ~is_wordnet & (entries.weight > 0)
    usualness[is_checked] = (
        confirmed[is_checked] * np.where(is_gloss & (entries.weight < 0.05), 0, 1)[is_checked]
    )
    words = {name for own in entries.concepts if own.is_wordnet for name in own.names}
    is_of_a_name = np.array(
        [own.kind == Kind.NAME and not is_plain(next(iter(own.names))) for own in entries.concepts]
    )[concept]
    usualness[is_checked & is_of_a_name & np.array([key in words for key in entries.keys])[entry]] *= (
        _NAME_OF_A_WORD
    )
    # WordNet's counts are decades old, and it lacks "Apple". A name that it lists is checked too.
    is_doubted = is_everyday & is_wordnet & is_name
    usualness[is_doubted] *= entries.against_best(cosines.clip(0.05))[is_doubted] ** 2
    first_name = entry[np.unique(concept, return_index=True)[1]][np.unique(concept, return_inverse=True)[1]]
    first_counts = np.pad(vocabulary.counts, (0, len(entries.keys) - size))[first_name]
    for row in np.flatnonzero(
        is_checked & is_short & (first_counts >= _EVERYDAY_COUNT) & (counts < 100 * _EVERYDAY_COUNT)
    ).tolist():
        initials = "".join(word[0] for word in entries.keys[first_name[row]].split(" "))
        if initials == entries.keys[entry[row]].casefold():
            usualness[row] = max(usualness[row], _OF_INITIALS)
    for row in np.flatnonzero((first_name != entry) & ~in_wordnet & (entries.weight >= _IN_USE)).tolist():
        key = entries.keys[entry[row]]
        if (
            len(key) > 3
            and key.isalpha()
            and (long := entries.keys[first_name[row]]).startswith(key)
            and long.isalpha()
        ):
            both = [
                row,
                np.searchsorted(concept, concept[row]),
            ]  # "config", and "configuration" in that sense
            usualness[both] = usualness[both].clip(_OF_A_CLIPPING)
    usualness[np.array([own.source == "glossary" for own in entries.concepts])[concept]] = 1
    return usualness


def _cosines_with_the_rest(entries: Entries, described: Descriptions, is_term: np.ndarray) -> np.ndarray:
    """Of each term with its concept's gloss and other names, or with the first name if that is nearer."""
    totals = entries.matrix(np.ones(len(entries.entry))).T @ described.own
    firsts = np.zeros(len(entries.concepts), np.int64)
    firsts[entries.concept[::-1]] = entries.entry[::-1]
    entry, concept = entries.entry[is_term], entries.concept[is_term]
    own = described.own[entry]
    rest = unit(
        unit(totals[concept] - own) * (np.bincount(entries.concept)[concept] > 1)[:, None]
        + described.glosses[concept]
    )
    with_first = np.vecdot(own, described.own[firsts[concept]]) * (firsts[concept] != entry)
    cosines = np.zeros(len(entries.entry))
    cosines[is_term] = np.maximum(np.vecdot(own, rest), with_first)
    return cosines

"""Which of the corpus's terms enter the vocabulary, and where they lie. The base's resolver reads each."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..corpus.words import Words
from ..editing.draft import Draft
from ..model.vectors import UNIT
from ..model.vocabulary import Vocabulary
from ..scoring.term import Reading
from .project_vectors import combined, predicted_vectors
from .usage import Usage

# Not tuned. A text that looks like a typo is a word from this count, and this share of the other's.
_MIN_USES, _MIN_SHARE_OF_MEANT = 3, 0.05


def add_forms(draft: Draft, words: Words) -> None:
    """Adds the corpus's inflections, but none that would change the key of a name in the knowledge base."""
    new = {form: stem for form, stem in words.inflections.items() if form not in draft.vocabulary.inflections}
    if new and (knowledge := draft.base.parts.knowledge):
        entries = range(knowledge.term_count, knowledge.term_count + len(knowledge.hashes))
        for name in map(knowledge.rare_name, entries):
            for word in name.casefold().replace("-", " ").split(" "):
                new.pop(word, None)
    draft.vocabulary.add_inflections(new, words.keys)


def add_short_forms(draft: Draft, shorts: Sequence[str]) -> list[str]:
    """Adds each as it is written. Returns those that in lower case are another word: "ALL", "US"."""
    known, ending = draft.vocabulary, draft.vocabulary.language.plural
    # People type the plural of a short form even where the corpus never does.
    plurals = {short.casefold() + ending: short.casefold() for short in shorts if ending}
    plurals = {form: short for form, short in plurals.items() if not draft.base.resolver.find(form)}
    plurals = {form: short for form, short in plurals.items() if known.find(form) is None}
    known.add_inflections(plurals, plurals.values())
    apart = {key for key in known.keys if key != key.casefold()}
    for short in shorts:
        if known.language.acronym_in(short) == short and short.isalnum():
            term = known.find(short)
            is_other = known.key(short) != short.casefold() if term is None else known.names[term] != short
            if is_other or short.casefold() in known.stop_words:
                apart.add(short)
    for acronym in sorted(apart):
        known.add(acronym, key=acronym)
    for short in shorts:
        known.add(short)
    return sorted(apart)


def add_terms(draft: Draft, own: Vocabulary) -> np.ndarray:
    """Returns the draft's id of each term of the corpus. A rare typo counts as the word that was meant."""
    terms = []
    for name, count in zip(own.names, own.counts.tolist(), strict=True):
        read = draft.base.resolver.resolve(name)
        if read.reading is Reading.TYPO and draft.vocabulary.find(name) is None:
            meant = own.find(read.name)
            if count < max(_MIN_USES, 0 if meant is None else _MIN_SHARE_OF_MEANT * own.counts[meant]):
                name = read.name
        terms.append(draft.add(name, count))
    return np.array(terms, np.int64)


def place_by_contexts(draft: Draft, usage: Usage) -> np.ndarray:
    """Moves the new terms that the base could only guess at. Returns a vector for each term of the corpus."""
    is_guessed = (usage.terms >= len(draft.base)) & ~usage.is_known
    if draft.base.pair_scorer.composes:  # a phrase stays near those that match it word for word
        is_guessed &= [not _has_known_words(draft, name) for name in usage.vocabulary.names]
    placed = draft.vectors()[usage.terms] / np.float32(UNIT)
    predicted = predicted_vectors(usage.spaces, usage.index.counts, placed, usage.is_known)
    placed[is_guessed] = combined(predicted[is_guessed], placed[is_guessed])
    draft.place(usage.terms[is_guessed], placed[is_guessed])
    return placed


def place_by_equals(draft: Draft, sources: Mapping[int, int]) -> None:
    """A new spelling or short form lies where the term that it stands for does. Takes ids in the draft."""
    moved = {term: source for term, source in sources.items() if term >= len(draft.base)}
    draft.place(np.array(list(moved), np.int64), draft.vectors()[list(moved.values())] / UNIT)


def _has_known_words(draft: Draft, name: str) -> bool:
    return any(word.is_known for word in draft.base.resolver.resolve(name).words or ())

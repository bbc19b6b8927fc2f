"""Gives each term the spelling that the corpus prefers, and assembles the vocabulary."""

from collections import Counter

import numpy as np

from ..lang import Language
from ..model.vocabulary import Vocabulary
from ..work import blocks
from .index import Index
from .phrases import INSIDE_TERM
from .terms import Terms
from .tokens import TokenizedCorpus
from .words import Words

_PHRASE_SAMPLE = 24
_POSITIONS_AT_ONCE = 1_000_000
_BASE_FORM_BONUS = 8  # "shoe" is the name, unless it is nearly always "shoes"; not tuned


def build_vocabulary(corpus: TokenizedCorpus, words: Words, terms: Terms, index: Index) -> Vocabulary:
    """Returns the vocabulary of `terms`: their keys, usual spellings, counts and groups of variants."""
    names = _word_names(corpus, words, terms)
    phrases = np.flatnonzero([" " in key for key in terms.keys])
    for block in blocks(index.costs[phrases], _POSITIONS_AT_ONCE):
        excerpt = index.around(phrases[block], 0)
        for term in phrases[block].tolist():
            names[term] = _phrase_name(term, terms.keys[term], corpus, excerpt, words.language)
    used = {word for key in terms.keys for word in key.split(" ")}
    inflections = {form: base for form, base in sorted(words.inflections.items()) if base in used}

    def variant_key(key: str) -> str:
        # Spaces go too, for "ice cream" is no neighbour of "icecream".
        bases = (words.inflections.get(word, word) for word in key.casefold().split(" "))
        return "".join(words.own_meaning.get(base, base) for base in bases)

    groups: dict[str, int] = {}
    variant_groups = np.array(
        [groups.setdefault(variant_key(key), term) for term, key in enumerate(terms.keys)], np.int32
    )
    vocabulary = Vocabulary(
        terms.keys, names, index.counts, inflections, variant_groups, words.stop_words, words.language
    )
    for term, name in enumerate(names):
        if vocabulary.find(name) != term:  # whatever `similar` returns must lead back to the same term
            names[term] = terms.keys[term]
    return vocabulary


def _word_names(corpus: TokenizedCorpus, words: Words, terms: Terms) -> list[str]:
    names = list(terms.keys)
    best = [(False, 0.0)] * len(names)
    support = (words.inner_counts + words.token_counts / 1000).tolist()
    for token in np.flatnonzero(terms.of_token >= 0).tolist():
        term, text = terms.of_token[token], corpus.tokens[token].text
        # Titles and names put capitals on many ordinary words.
        rank = (
            text.casefold() == terms.keys[term].casefold(),
            support[token] * (3 if words.language.is_plain(text) else 1),
        )
        if rank > best[term]:
            best[term], names[term] = rank, text
    return names


def _phrase_name(term: int, key: str, corpus: TokenizedCorpus, index: Index, language: Language) -> str:
    positions = index.positions[index.starts[term] : index.starts[term + 1]]
    spellings: Counter[str] = Counter()
    for position in positions[:: len(positions) // _PHRASE_SAMPLE + 1].tolist():
        stop = position + 1
        while index.terms[stop] == INSIDE_TERM:
            stop += 1
        text = language.joined(corpus.tokens[token].text for token in index.tokens[position:stop].tolist())
        weight = _BASE_FORM_BONUS if text.casefold().replace("-", " ") == key else 1
        spellings[text] += weight * (2 if text.islower() else 1)
    return max(sorted(spellings), key=spellings.__getitem__, default=key)

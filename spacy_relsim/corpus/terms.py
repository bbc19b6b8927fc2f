"""Chooses the terms: words, acronyms and phrases, numbered from the commonest down."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..model.vocabulary import folded
from ..settings import Settings
from ..work import Work
from .phrases import NO_TERM, Phrase, PhraseTrie, propose_phrases
from .tokens import TokenizedCorpus
from .words import NO_WORD, Words

# Capitals that spell an ordinary word are an acronym only if they are this usual, and else just emphasis.
# Not tuned on any set.
_MIN_ACRONYM_SHARE = 0.001
_ACRONYM_COUNTS_PER_MIN_COUNT = 4
_MIN_ORDINARY_SHARE = 0.05
_MAX_NAMED_PHRASE_WORDS = 8


@dataclass(frozen=True)
class Terms:
    """The words and phrases that the model will know. A term's id is its place in `keys`."""

    keys: list[str]
    of_token: np.ndarray  # NO_TERM where a token on its own is none
    phrases: PhraseTrie
    is_function: np.ndarray


def default_min_count(tokens: int) -> int:
    """Returns the occurrences that a term needs in a corpus of so many tokens: 2 to 20. Not tuned."""
    return int(np.clip(round((tokens / 8_000) ** 0.3), 2, 20))


def choose_terms(
    corpus: TokenizedCorpus,
    words: Words,
    named: Iterable[str],
    settings: Settings,
    work: Work,
    acronyms: list[str] | None = None,
) -> Terms:
    """Returns the words and phrases that occur often enough to be terms.

    `named` are the terms of the training pairs and the lexicon, which need less support in the corpus.
    """
    min_count = settings.min_count or default_min_count(words.token_counts.sum())
    word_ids = {key: word for word, key in enumerate(words.keys)}
    named_phrases = {
        tuple(word_ids.get(folded(word, words.inflections), NO_WORD) for word in words.language.words(term))
        for term in named
    }
    phrases = sorted(
        {phrase for phrase in named_phrases if _can_be_a_term(phrase, words)}
        | set(propose_phrases(corpus.shards, words, min_count, work))
    )
    acronyms = _colliding_acronyms(corpus, words, min_count) if acronyms is None else acronyms

    keys = words.keys + acronyms + [" ".join(words.keys[word] for word in phrase) for phrase in phrases]
    first_phrase = len(keys) - len(phrases)
    candidate_of_token = words.of_token.copy()
    acronym_ids = {acronym: len(words.keys) + place for place, acronym in enumerate(acronyms)}
    for token, (text, _) in enumerate(corpus.tokens):
        candidate_of_token[token] = acronym_ids.get(
            words.language.acronym_in(text) or "", candidate_of_token[token]
        )
    trie = PhraseTrie.of({phrase: first_phrase + place for place, phrase in enumerate(phrases)})

    shards, word_of_token = corpus.shards, words.of_token

    def count_candidates(shard: int) -> tuple[np.ndarray, np.ndarray]:
        marked = trie.mark(shards[shard], word_of_token, candidate_of_token)
        return np.unique(marked[marked >= 0], return_counts=True)

    counts = np.zeros(len(keys), np.int64)
    for candidates, own in work.map("Counting terms", count_candidates, shards.numbers):
        counts[candidates] += own
    needed = np.full(len(keys), min_count)
    named_places = [phrase[0] for phrase in named_phrases if len(phrase) == 1 and phrase[0] != NO_WORD]
    named_places += [first_phrase + place for place, phrase in enumerate(phrases) if phrase in named_phrases]
    needed[named_places] = max(1, min_count // 5)
    eligible = [term for term in np.flatnonzero(counts >= needed).tolist() if _is_substantial(keys[term])]
    chosen = sorted(eligible, key=lambda term: (-counts[term], keys[term]))[: settings.max_terms]

    term_of_candidate = np.full(len(keys) + 1, NO_TERM, np.int32)  # the spare last place answers for NO_WORD
    term_of_candidate[chosen] = np.arange(len(chosen))
    kept_phrases = {
        phrases[term - first_phrase]: int(term_of_candidate[term]) for term in chosen if term >= first_phrase
    }
    is_function = np.array([term < len(words.keys) and words.is_function[term] for term in chosen], bool)
    return Terms(
        [keys[term] for term in chosen],
        term_of_candidate[candidate_of_token],
        PhraseTrie.of(kept_phrases),
        is_function,
    )


def _is_substantial(key: str) -> bool:
    """Not an initial, a decade or a clitic. Outside the Latin alphabet one character can be a word."""
    return key[0] != "'" and (
        not key.isascii()
        or sum(map(str.isalpha, key)) > 1
        or (len(key) > 1 and key[0].isalpha() and key[-1] != ".")
    )


def _can_be_a_term(phrase: Phrase, words: Words) -> bool:
    """Dictionaries list "belong to" and "the City", which would take the occurrences of their main word."""
    if not 2 <= len(phrase) <= _MAX_NAMED_PHRASE_WORDS or NO_WORD in phrase:
        return False
    return not (words.is_function[phrase[0]] or words.is_function[phrase[-1]])


def _colliding_acronyms(corpus: TokenizedCorpus, words: Words, min_count: int) -> list[str]:
    """Those that the corpus also uses, in other case, as an ordinary word."""
    counts: Counter[str] = Counter()
    ordinary_counts = words.counts.copy()
    word_of: dict[str, int] = {}
    for token in np.flatnonzero(words.of_token != NO_WORD).tolist():
        if acronym := words.language.acronym_in(text := corpus.tokens[token].text):
            if words.language.capitalises_nouns and words.language.vowels.isdisjoint(text.lower()):
                continue  # "Pkw" is "PKW"
            ordinary_counts[words.of_token[token]] -= words.token_counts[token]
            if text == acronym:
                counts[acronym] += int(words.inner_counts[token])
                word_of[acronym] = int(words.of_token[token])
    return sorted(
        acronym
        for acronym, word in word_of.items()
        if counts[acronym]
        >= max(_ACRONYM_COUNTS_PER_MIN_COUNT * min_count, _MIN_ACRONYM_SHARE * words.counts[word])
        and ordinary_counts[word] >= max(min_count, _MIN_ORDINARY_SHARE * counts[acronym])
    )

"""Tokens fold to words: one for all cases and inflections."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..lang import Language, get_language
from ..model.vocabulary import Vocabulary, by_head, folded
from ..readers.files import read_lines
from ..util.compiled import compiled
from ..work import Work
from .tokens import TokenizedCorpus, blank_pipeline, number_test

NO_WORD = -1
_FUNCTION_WORD_SHARE = 0.0014  # a stop word this common ("of", not "empty") is only glue


@dataclass(frozen=True)
class Words:
    language: Language
    keys: list[str]
    of_token: np.ndarray  # NO_WORD for punctuation and numbers
    counts: np.ndarray
    stop_words: set[str]  # the language's, with its words for numbers
    is_stop: np.ndarray
    is_function: np.ndarray
    inflections: dict[str, str]  # forms that fold, and their bases
    own_meaning: dict[str, str]  # forms that stay apart, and their bases
    token_counts: np.ndarray
    inner_counts: np.ndarray  # of each token where its capitals are its own: not first, nor shouted
    is_capitalised: np.ndarray  # of each token


def fold_words(corpus: TokenizedCorpus, lang: str, work: Work, base: Vocabulary | None = None) -> Words:
    """The words that `base` has fold as they do there."""
    texts, language = [token.text for token in corpus.tokens], get_language(lang)
    is_word = np.array([_is_word(token.text, language) and token.word != "D" for token in corpus.tokens])
    is_capitalised = np.array([text[:1].isupper() for text in texts])
    is_capitals = np.array([language.acronym_in(text) is not None for text in texts])
    shards = corpus.shards

    def count(shard: int) -> tuple[np.ndarray, np.ndarray]:
        counts = _count(shards[shard], is_word, is_capitals)
        return np.flatnonzero(counts[0]), counts[:, counts[0] > 0]

    totals = np.zeros((2, len(texts)), np.int64)
    for tokens, counts in work.map("Counting words", count, shards.numbers):
        totals[:, tokens] += counts
    token_counts, inner_counts = totals
    inflections, own_meaning = (dict(table) for table in listed_inflections(lang))
    uses = dict(zip(texts, token_counts.tolist(), strict=True))
    inflections |= _unlisted_plurals(uses, own_meaning | inflections, language)
    inflections = _unlisted_compounds(uses, inflections, language) | inflections
    # Edited text shows that "macht" is the verb. A query or a user's own text may not.
    in_lower_case = own_meaning if language.capitalises_nouns and base is None else {}
    if base is not None:
        settled = {word for key in base.keys for word in key.split(" ")}
        inflections = {
            form: stem for form, stem in inflections.items() if form not in settled
        } | base.inflections

    ids: dict[str, int] = {}
    of_token = np.full(len(texts), NO_WORD, np.int32)
    for token in np.flatnonzero(is_word).tolist():
        key = in_lower_case.get(texts[token]) or folded(texts[token], inflections)
        of_token[token] = ids.setdefault(key, len(ids))
    counts = np.bincount(of_token[is_word], token_counts[is_word], len(ids)).astype(np.int64)
    stop_words = blank_pipeline(lang).Defaults.stop_words
    is_stop = np.array([key in stop_words for key in ids], bool)
    is_function = np.zeros(len(ids), bool)
    is_function[of_token[is_word & (token_counts > _FUNCTION_WORD_SHARE * token_counts.sum())]] = True
    return Words(
        language,
        list(ids),
        of_token,
        counts,
        stop_words | set(filter(number_test(lang), ids)),
        is_stop,
        is_stop & is_function,
        inflections,
        own_meaning,
        token_counts,
        inner_counts,
        is_capitalised,
    )


def _is_word(text: str, language: Language) -> bool:
    if language.linking_endings and text.endswith("-"):  # "Arbeits- und Lebenszeit"
        return False
    return text.isalpha() or (
        (text[:1].isalnum() or text == language.possessive) and any(map(str.isalpha, text))
    )


@compiled
def _count(ids: np.ndarray, is_word: np.ndarray, is_capitals: np.ndarray) -> np.ndarray:
    counts = np.zeros((2, len(is_word)), np.int64)
    has_begun = False
    for position in range(1, len(ids) - 1):
        token = ids[position]
        if token == 0:
            has_begun = False
            continue
        counts[0, token] += 1
        is_shouted = is_capitals[token] and (is_capitals[ids[position - 1]] or is_capitals[ids[position + 1]])
        if has_begun and not is_shouted:
            counts[1, token] += 1
        has_begun |= is_word[token]
    return counts


@cache
def listed_inflections(lang: str) -> tuple[dict[str, str], dict[str, str]]:
    tables: dict[str, dict[str, str]] = {"fold": {}, "apart": {}}
    if path := get_language(lang).file("inflections.tsv.xz"):
        for _, line in read_lines(path):
            form, base, use = line.split()
            tables[use][form] = base
    return tables["fold"], tables["apart"]


def _unlisted_plurals(
    counts: Mapping[str, int], listed: Mapping[str, str], language: Language
) -> dict[str, str]:
    """Plurals that no dictionary has: "cytokines" and "DVDs", but not "Andrews"."""
    any_case: Counter[str] = Counter()
    for text, count in counts.items():
        any_case[text.casefold()] += count
    plurals = {}
    for text, count in counts.items():
        form, singular = text.casefold(), text.removesuffix(language.plural)
        if not language.is_plural(text) or form in listed or singular.casefold() in listed:
            continue
        is_common_noun = (text.islower() and len(text) > 3) or language.acronym_in(text) is not None
        if is_common_noun and 2 * count >= any_case[form] and 5 * counts.get(singular, 0) >= count:
            plurals[form] = singular.casefold()
    return plurals


def _unlisted_compounds(
    texts: Iterable[str], listed: Mapping[str, str], language: Language
) -> dict[str, str]:
    """They are inflected as their last part is, if the corpus has the base too."""
    nouns = {text.casefold() for text in texts if text.istitle()} if language.linking_endings else set()
    bases = set(listed.values())
    forms = {word: base for word in sorted(nouns - bases) if (base := by_head(word, listed, bases)) != word}
    return {form: base for form, base in forms.items() if base in nouns and base not in forms}

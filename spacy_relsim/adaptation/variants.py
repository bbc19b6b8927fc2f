"""Spelling and hyphenation variants. Which changes keep the meaning is learned from the base model."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..corpus.tokens import HYPHEN, TokenizedCorpus
from ..corpus.words import NO_WORD, Words
from ..scoring.model import StoredModel

_MIN_LETTERS = 6  # among shorter words one letter more often makes another word
_MAX_CHANGED = 2
_MIN_EXAMPLES = 4
_MIN_PRECISION = 0.75
_MIN_HYPHENATED = 2


class Variant(NamedTuple):
    first: str
    second: str
    confidence: float


def spelling_variants(corpus: TokenizedCorpus, words: Words, base: StoredModel) -> list[Variant]:
    """Pairs of a corpus word and any known word, of which the base lacks at least one."""
    base_words = set(filter(_is_long_word, base.vocabulary.names))
    rules = _learn_rules(base, base_words)
    # A name is no variant of the word that it resembles: "Holliday", "holiday".
    in_lower_case = words.of_token[[words.language.is_plain(token.text) for token in corpus.tokens]].tolist()
    used = (words.keys[word] for word in in_lower_case if word != NO_WORD and words.counts[word] > 1)
    own = set(filter(_is_long_word, used))
    known, by_source = base_words | own, _by_source(rules)
    found = {
        Variant(min(word, other), max(word, other), rules[rule])
        for word in own
        for rule, other in _rewrites(word, by_source)
        if other in known and not (word in base_words and other in base_words)
    }
    return sorted(found)


def _is_long_word(word: str) -> bool:
    return len(word) >= _MIN_LETTERS and word.isalpha() and word.islower()


def _learn_rules(base: StoredModel, words: Collection[str]) -> dict[tuple[str, str], float]:
    """Rewrites like "our$" to "or$", with the share of the base's words for which they give a synonym."""
    kept = Counter[tuple[str, str]]()
    for commoner, rarer in base.synonym_names():
        if rarer in words and commoner in words and (rule := _rule(rarer, commoner)):
            kept.update([rule, rule[::-1]])
    by_source = _by_source(rule for rule, count in kept.items() if count >= _MIN_EXAMPLES)
    tried = Counter(rule for word in words for rule, other in _rewrites(word, by_source) if other in words)
    shares = {rule: kept[rule] / (count + 1) for rule, count in tried.items()}
    return {rule: share for rule, share in shares.items() if share >= _MIN_PRECISION}


def _rule(first: str, second: str) -> tuple[str, str] | None:
    """What differs, with one letter on each side of it."""
    first, second = f"^{first}$", f"^{second}$"
    head = _shared_start(first, second)
    tail = _shared_start(first[head:][::-1], second[head:][::-1])
    if max(len(first), len(second)) - head - tail > _MAX_CHANGED or not tail:
        return None
    return first[head - 1 : len(first) - tail + 1], second[head - 1 : len(second) - tail + 1]


def _shared_start(first: str, second: str) -> int:
    size = min(len(first), len(second))
    return next((place for place in range(size) if first[place] != second[place]), size)


def _by_source(rules: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = {}
    for source, target in rules:
        targets.setdefault(source, []).append(target)
    return targets


def _rewrites(word: str, targets: dict[str, list[str]]) -> Iterator[tuple[tuple[str, str], str]]:
    marked = f"^{word}$"
    for start in range(len(marked) - 1):
        for end in range(start + 2, min(start + _MAX_CHANGED + 2, len(marked)) + 1):
            for target in targets.get(marked[start:end], ()):
                yield (marked[start:end], target), (marked[:start] + target + marked[end:])[1:-1]


def hyphenation_variants(corpus: TokenizedCorpus, words: Words) -> list[Variant]:
    """Words that the corpus writes both with and without a hyphen: "co-culture" and "IL-6"."""
    counts = Counter[tuple[int, int]]()
    for ids in corpus.shards:
        hyphens = np.flatnonzero(ids == corpus.tokens.index(HYPHEN))
        sides = words.of_token[ids[hyphens - 1]], words.of_token[ids[hyphens + 1]]
        is_whole = (sides[0] != NO_WORD) & (sides[1] != NO_WORD)
        counts.update(zip(ids[hyphens - 1][is_whole].tolist(), sides[1][is_whole].tolist(), strict=True))
    hyphenated = Counter({key: int(n) for key, n in zip(words.keys, words.counts, strict=True) if "-" in key})
    for (left, right), count in counts.items():
        hyphenated[f"{corpus.tokens[left].text.casefold()}-{words.keys[right]}"] += count
    solid = {key for key, count in zip(words.keys, words.counts, strict=True) if count >= _MIN_HYPHENATED}
    return [
        Variant(text, joined, 1.0)
        for text, count in sorted(hyphenated.items())
        if count >= _MIN_HYPHENATED
        and (joined := text.replace("-", "")) in solid
        and _is_safely_joined(text)
        and joined not in words.stop_words
    ]


def _is_safely_joined(text: str) -> bool:
    """Not "1-2" and "12", nor "t-test" and the like, where joining makes another word by chance."""
    left, *rest = text.split("-")
    if len(rest) != 1 or not left[-1:].isalpha() or not rest[0]:
        return False
    return len(left) > 1 and (rest[0][0].isdigit() or len(text) > _MIN_LETTERS)

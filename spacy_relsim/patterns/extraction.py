"""Lexical patterns: Bollegala et al. 2009, section 3.1.

In a snippet the first term becomes X and the second Y. A pattern is a subsequence that
  (i)   has X and Y once each,
  (ii)  has at most L words,
  (iii) skips at most g words in a row and G in all, and
  (iv)  never skips a negation.
Rules (i) to (iii) depend only on where X and Y stand, so the legal subsequences are listed once, as masks.
A pattern is handled as a key: its words and the places of X and Y, packed into one integer.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, pairwise, repeat
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..corpus.index import Index
from ..corpus.snippets import Snippets, snippet_bounds, term_end
from ..lang import get_language
from ..settings import Settings
from ..util.compiled import compiled
from ..util.hashtable import MISSING, build_bloom_filter, build_table, rows_of_keys

_PLACE_BITS = 3
_X, _Y, _END = -2, -3, -4  # among the word ids of patterns' texts
_BATCH = 2048  # keys
_NO_PLACE = 31
_HIGH_SHIFT = 31
_LOW_BITS = (1 << _HIGH_SHIFT) - 1
_SLOTS = 4  # words beside X and Y in the longest pattern that can be set


class Masks(NamedTuple):
    """Rows starts[d]:starts[d + 1] are for d words between X and Y. X is at place `context`."""

    starts: np.ndarray
    places: np.ndarray  # of the words kept beside X and Y, in five bits each; _NO_PLACE for fewer than four
    rules: np.ndarray  # as bits: the same places, and above them the places in gaps
    shapes: np.ndarray  # where in the pattern X and Y stand
    context: int
    word_bits: int


@cache
def masks_for(settings: Settings, gap: int | None = None) -> Masks:
    """Returns all legal subsequences, or those whose one gap is before word number `gap` (0: no gap)."""
    starts, rows = [0], []
    for between in range(settings.window + 1):
        x, y = settings.context, settings.context + between + 1
        others = [place for place in range(y + settings.context + 1) if place not in (x, y)]
        for size in range(settings.max_length - 1):
            for chosen in combinations(others, size):
                places = sorted((*chosen, x, y))
                gaps = [right - left - 1 for left, right in pairwise(places)]
                is_wanted = gap is None or (np.flatnonzero(gaps) + 1).tolist() == [gap] * bool(gap)
                if is_wanted and max(gaps) <= settings.max_gap and sum(gaps) <= settings.max_total_gap:
                    skipped = set(range(places[0], places[-1])) - set(places)
                    shape = places.index(x) << _PLACE_BITS | places.index(y)
                    slots = (*chosen, *[_NO_PLACE] * (_SLOTS - size))
                    packed = sum(place << 5 * slot for slot, place in enumerate(slots))
                    rows.append((packed, _bits(chosen) | _bits(skipped) << _HIGH_SHIFT, shape))
        starts.append(len(rows))
    word_bits = (63 - 2 * _PLACE_BITS) // (settings.max_length - 2)
    packed_places, rules, shapes = np.array(rows, np.int64).reshape(-1, 3).T.copy()
    return Masks(np.array(starts), packed_places, rules, shapes, settings.context, word_bits)


def _bits(places: Sequence[int] | set[int]) -> int:
    return sum(1 << place for place in places)


def pattern_text(key: int, words: Sequence[str], settings: Settings) -> str:
    """Returns the words that a key packs, with X and Y in their places."""
    word_bits = masks_for(settings).word_bits
    x, y = divmod(key % (1 << 2 * _PLACE_BITS), 1 << _PLACE_BITS)
    key >>= 2 * _PLACE_BITS
    parts = []
    while key:
        key, word = divmod(key, 1 << word_bits)
        parts.append(words[word])
    parts.insert(x, "X")
    parts.insert(y, "Y")
    return " ".join(parts)


def tally_patterns(index: Index, snippets: Snippets, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Every pattern's key, and in two columns how often and with how many pairs it occurs."""
    keys, is_first_of_pair = _all_keys(_text(index, settings), snippets, masks_for(settings))
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct, np.stack([counts, np.unique(keys[is_first_of_pair], return_counts=True)[1]], axis=1)


class PatternSet:
    def __init__(self, keys: np.ndarray, words: Sequence[str], settings: Settings) -> None:
        self.keys = keys
        self._words, self._settings = words[: 1 << masks_for(settings).word_bits], settings
        self._table, self._bloom_filter = build_table(keys), build_bloom_filter(keys)

    @classmethod
    def from_texts(cls, texts: Sequence[str], words: Sequence[str], settings: Settings) -> "PatternSet":
        """A model's patterns in the words of another corpus. One that it cannot hold gets an unused key."""
        word_bits = masks_for(settings).word_bits
        ids = {word: number for number, word in enumerate(words[: 1 << word_bits])}
        ids |= {"X": _X, "Y": _Y, "\n": _END}
        parts = " \n ".join([*texts, ""]).split(" ")[:-1]
        keys = _pack(
            np.fromiter(map(ids.get, parts, repeat(MISSING)), np.int64, len(parts)), len(texts), word_bits
        )
        return cls(keys, words, settings)

    @property
    def texts(self) -> list[str]:
        return [pattern_text(key, self._words, self._settings) for key in self.keys.tolist()]

    def __len__(self) -> int:
        return len(self.keys)

    def frequencies(self, index: Index, snippets: Snippets, gap: int | None = None) -> sparse.csr_array:
        """f(a, b, p): a row for each pair in each order, as in `Snippets`, and a column for each pattern."""
        masks = masks_for(self._settings, gap)
        arrays = _count_known(
            _text(index, self._settings), snippets, masks, self._table, self._bloom_filter, len(self)
        )
        return sparse.csr_array(arrays, shape=(len(snippets.starts) - 1, len(self)))


@compiled
def _pack(words: np.ndarray, count: int, word_bits: int) -> np.ndarray:
    keys = np.zeros(count, np.int64)
    row = place = slot = 0
    is_known = True
    for word in words:
        if word == _END:
            if not is_known:
                keys[row] = (row + 1) << 2 * _PLACE_BITS  # X and Y both first, as in no pattern
            row, place, slot, is_known = row + 1, -1, 0, True
        elif word == _X:
            keys[row] |= place << _PLACE_BITS
        elif word == _Y:
            keys[row] |= place
        else:
            is_known &= word != MISSING
            keys[row] |= word << (2 * _PLACE_BITS + slot * word_bits)
            slot += 1
        place += 1
    return keys


class _Text(NamedTuple):
    tokens: np.ndarray
    terms: np.ndarray
    word_of_token: np.ndarray
    negations: np.ndarray


def _text(index: Index, settings: Settings) -> _Text:
    own = [
        index.words.index(word)
        for word in get_language(settings.lang).pattern_negations
        if word in index.words
    ]
    return _Text(index.tokens, index.terms, index.word_of_token, np.array(own, np.int64))


@compiled(inline="always")
def _snippet_keys(
    text: _Text, first: int, second: int, masks: Masks, words: np.ndarray, keys: np.ndarray
) -> int:
    """Write the keys of one snippet's patterns, and return how many there are. `words` is scratch space."""
    tokens, terms = text.tokens, text.terms
    first_end, second_end = term_end(terms, first), term_end(terms, second)
    start, stop = snippet_bounds(tokens, terms, first, second, masks.context)
    usable = negated = 0
    place = masks.context - (first - start)
    position = start
    while position < stop:
        if position in (first, second):
            position = first_end if position == first else second_end
        else:
            word = text.word_of_token[tokens[position]]
            words[place] = word
            # A further X or Y would break rule (i). Words too rare to pack are too rare to matter.
            if (
                terms[position] != terms[first]
                and terms[position] != terms[second]
                and not word >> masks.word_bits
            ):
                usable |= 1 << place
            for negation in text.negations:
                negated |= (word == negation) << place
            position += 1
        place += 1

    size = 0
    between = second - first_end
    barred = ~usable & _LOW_BITS | negated << _HIGH_SHIFT
    bits, rules, shapes, places = masks.word_bits, masks.rules, masks.shapes, masks.places
    for mask in range(np.uint64(masks.starts[between]), np.uint64(masks.starts[between + 1])):
        # An unused slot has the last place, where `words` holds 0.
        packed = 0
        for slot in range(_SLOTS - 1, -1, -1):
            packed = packed << bits | words[places[mask] >> 5 * slot & _NO_PLACE]
        keys[np.uint64(size)] = shapes[mask] | packed << 2 * _PLACE_BITS
        size += rules[mask] & barred == 0
    return size


@compiled
def _all_keys(text: _Text, snippets: Snippets, masks: Masks) -> tuple[np.ndarray, np.ndarray]:
    words = np.zeros(64, np.int64)
    keys = np.empty(len(snippets.spans) * np.diff(masks.starts).max(), np.int64)
    is_first_of_pair = np.empty(len(keys), np.bool_)
    size = 0
    for pair in range(len(snippets.counts)):
        begin = size
        for snippet in range(snippets.starts[2 * pair], snippets.starts[2 * pair + 2]):
            size += _snippet_keys(
                text, snippets.spans[snippet, 0], snippets.spans[snippet, 1], masks, words, keys[size:]
            )
        keys[begin:size].sort()
        for place in range(begin, size):
            is_first_of_pair[place] = place == begin or keys[place] != keys[place - 1]
    return keys[:size], is_first_of_pair[:size]


@compiled
def _count_known(
    text: _Text,
    snippets: Snippets,
    masks: Masks,
    table: np.ndarray,
    bloom_filter: np.ndarray,
    pattern_count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keys are looked up in batches, since one at a time each would wait for memory."""
    most_keys = np.diff(masks.starts).max()
    words = np.zeros(64, np.int64)
    most_snippets = np.diff(snippets.starts).max() if len(snippets.counts) else 0
    keys = np.empty(_BATCH + most_keys * most_snippets, np.int64)
    capacity = len(snippets.spans) * most_keys
    counts, patterns = np.empty(capacity + 1, np.float32), np.empty(capacity + 1, np.int32)
    starts, key_ends = np.zeros((2, len(snippets.starts)), np.int32)
    last_entry = np.full(pattern_count, -1, np.int32)
    size = key_count = first_row = 0
    for row in range(len(starts) - 1):
        for snippet in range(snippets.starts[row], snippets.starts[row + 1]):
            first, second = snippets.spans[snippet, 0], snippets.spans[snippet, 1]
            key_count += _snippet_keys(text, first, second, masks, words, keys[key_count:])
        key_ends[row] = key_count
        if key_count < _BATCH and row < len(starts) - 2:
            continue
        found = rows_of_keys(table, bloom_filter, keys[:key_count])
        begin = 0
        for done in range(first_row, row + 1):
            end = size
            for place in range(begin, key_ends[done]):  # drops the unknown ones, with no branch to guess
                patterns[end] = found[place]
                end += found[place] != MISSING
            begin = key_ends[done]
            for entry in range(size, end):
                pattern = patterns[entry]
                is_new = last_entry[pattern] < starts[done]
                patterns[size], counts[size] = pattern, 0
                last_entry[pattern] = size if is_new else last_entry[pattern]
                counts[last_entry[pattern]] += 1
                size += is_new
            starts[done + 1] = size
        key_count, first_row = 0, row + 1
    return counts[:size].copy(), patterns[:size].copy(), starts

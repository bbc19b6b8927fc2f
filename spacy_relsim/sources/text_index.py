"""A source over tokenised pages. The other sources use it too, to cut snippets from what they fetch."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce

import numpy as np

from ..corpus.index import fill_positions
from ..corpus.tokens import BREAK, BREAK_ID, HYPHEN, HYPHEN_ID, Token, tokenize
from ..corpus.words import listed_inflections
from ..lang import get_language
from ..model.storage import Section
from ..settings import Settings
from .protocol import Snippet

_PAGE_MARK = "\ue000"
_QUOTED_TOKENS = 12  # on each side


class Strings:
    """A list of strings in two arrays, which need not be read to be opened."""

    def __init__(self, letters: np.ndarray, starts: np.ndarray) -> None:
        self._letters, self._starts = letters.data, starts.data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, place: int) -> str:
        return str(self._letters[self._starts[place] : self._starts[place + 1]], "utf-8")

    @staticmethod
    def arrays(name: str, strings: Iterable[str]) -> Section:
        """Returns `strings` as the two arrays to save, called `name` and `name`_starts."""
        encoded = [string.encode() for string in strings]
        starts = np.cumsum([0, *map(len, encoded)])
        return {name: np.frombuffer(b"".join(encoded) + b" ", np.uint8), f"{name}_starts": starts}


def as_page(text: str) -> str:
    """Returns `text` behind the mark that starts a page."""
    return f"{_PAGE_MARK}\n{text.replace(_PAGE_MARK, ' ')}"


def index_arrays(tokens: Sequence[Token], ids: np.ndarray) -> Section:
    """Returns the arrays of a `TextSource`, from the tokens of texts that went through `as_page`.

    A token is looked up by its key, which is its text in lower case.
    """
    folded = [token.text.casefold() if any(map(str.isalnum, token.text)) else "" for token in tokens]
    keys = sorted({*folded} - {""})
    key_ids = {key: number for number, key in enumerate(keys)}
    key_of_token = np.array([key_ids.get(key, -1) for key in folded], np.int32)
    at_position = key_of_token[ids]
    starts = np.cumsum(np.bincount(at_position + 1, minlength=len(keys) + 1))
    starts -= starts[0]
    positions = np.empty(starts[-1], np.uint32 if len(ids) < 2**32 else np.int64)
    fill_positions(at_position, starts[:-1].copy(), positions)
    is_mark = np.array([token.text == _PAGE_MARK for token in tokens])
    return {
        "tokens": ids,
        "key_of_token": key_of_token,
        "starts": starts,
        "positions": positions,
        "pages": np.flatnonzero(is_mark[ids]),
        **Strings.arrays("keys", keys),
        **Strings.arrays("texts", (token.text.replace(_PAGE_MARK, "") for token in tokens)),
        **Strings.arrays("words", (token.word for token in tokens)),
    }


class TextSource:
    """A `Source` over indexed pages. Case never matters. With `inflected`, "sofa" also finds "sofas"."""

    def __init__(self, arrays: Section, lang: str = "en", inflected: bool = True) -> None:
        self._arrays, self._tokens = arrays, arrays["tokens"]
        self._lang, self._inflected = lang, inflected
        self._keys, texts, words = (
            Strings(arrays[n], arrays[f"{n}_starts"]) for n in ("keys", "texts", "words")
        )
        self._text_of, self._word_of = (lru_cache(200_000)(strings.__getitem__) for strings in (texts, words))
        self._occurrences = lru_cache(256)(self._find)

    @classmethod
    def of(cls, pages: Iterable[str], lang: str = "en", inflected: bool = True) -> "TextSource":
        """Returns a source over `pages`, indexed in memory."""
        return cls(index_arrays(*tokenize("\n".join(map(as_page, pages)), lang)), lang, inflected)

    def page_total(self) -> int:
        return len(self._arrays["pages"])

    def page_counts(self, queries: Sequence[tuple[str, ...]]) -> list[int]:
        return [len(reduce(np.intersect1d, (self._pages(term)[0] for term in terms))) for terms in queries]

    def term_snippets(self, term: str, limit: int) -> list[str]:
        starts, ends = self._occurrences(term)
        _, firsts, counts = self._pages(term)
        best = firsts[np.argsort(-counts, kind="stable")[:limit]]
        return [
            self._quote(start, end)
            for start, end in zip(starts[best].tolist(), ends[best].tolist(), strict=True)
        ]

    def pair_snippets(
        self, pairs: Sequence[tuple[str, str]], window: int, limit: int, context: int = Settings.context
    ) -> list[list[Snippet]]:
        found = []
        for first, second in pairs:
            distinct: dict[tuple[object, ...], Snippet] = {}
            for snippet in self._snippets(first, second, window, context):
                distinct.setdefault(snippet[:4], snippet)
                if len(distinct) == limit:
                    break
            found.append(list(distinct.values()))
        return found

    def term_frequencies(self, first: str, second: str, limit: int) -> list[tuple[int, int]]:
        counts = self.counts_by_page(first, second)
        rankings = (*counts.T, counts.min(axis=1))
        best = [np.argsort(-own, kind="stable")[: min(limit, np.count_nonzero(own))] for own in rankings]
        return list(map(tuple, counts[np.unique(np.concatenate(best))].tolist()))

    def counts_by_page(self, *terms: str) -> np.ndarray:
        """Returns how often each term occurs, with a row for each page and a column for each term."""
        counts = np.zeros((self.page_total(), len(terms)), np.int64)
        for column, term in enumerate(terms):
            pages, _, own = self._pages(term)
            counts[pages, column] = own
        return counts

    def _pages(self, term: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Those with the term, and its first occurrence and its count in each."""
        pages = np.searchsorted(self._arrays["pages"], self._occurrences(term)[0]) - 1
        return np.unique(pages, return_index=True, return_counts=True)

    def _find(self, term: str) -> tuple[np.ndarray, np.ndarray]:
        """Where each occurrence starts and ends. A hyphen parts a term's words as a space does."""
        arrays, none = self._arrays, np.empty(0, np.int64)
        words = [self._key_ids(word) for word in words_of(term, self._lang)]
        if not words:
            return none, none
        runs = [
            [arrays["positions"][slice(*arrays["starts"][key : key + 2])] for key in keys] for keys in words
        ]
        rarest = min(range(len(words)), key=lambda place: sum(map(len, runs[place])))
        edges = np.tile(np.sort(np.concatenate([none, *runs[rarest]])), (2, 1))  # first and last tokens
        for side, step, others in ((0, -1, words[:rarest][::-1]), (1, 1, words[rarest + 1 :])):
            for keys in others:
                edges[side] += step
                edges[side] += step * (self._tokens[edges[side]] == HYPHEN_ID)
                edges = edges[:, np.isin(arrays["key_of_token"][self._tokens[edges[side]]], keys)]
        return edges[0], edges[1] + 1

    def _key_ids(self, word: str) -> list[int]:
        forms = _forms(self._lang).get(word, [word]) if self._inflected else [word]
        places = ((bisect_left(self._keys, form), form) for form in forms)
        return [place for place, form in places if place < len(self._keys) and self._keys[place] == form]

    def _snippets(self, first: str, second: str, window: int, context: int) -> Iterator[Snippet]:
        """In an order that looks random, so that the first few are a fair sample of the pages."""
        one, other = self._occurrences(first), self._occurrences(second)
        spans = np.vstack([_spans(one, other, window, False), _spans(other, one, window, True)])
        order = np.argsort((spans[:, 0] * 1021 + spans[:, 2]) * 0x9E3779B1 % 2**32, kind="stable")
        variables = {
            key: name for name, term in (("X", first), ("Y", second)) for key in self._lone_keys(term)
        }
        key_of_token = self._arrays["key_of_token"].data

        def words(ids: list[int]) -> tuple[str, ...]:
            return tuple([variables.get(key_of_token[token]) or self._word_of(token) for token in ids])

        for start, gap, other_start, end, is_reversed in spans[order].tolist():
            if BREAK_ID not in (between := self._tokens[gap:other_start].tolist()):
                before, after = self._around(start, end, context)
                yield Snippet(
                    words(before), words(between), words(after), bool(is_reversed), self._quote(start, end)
                )

    def _lone_keys(self, term: str) -> list[int]:
        words = words_of(term, self._lang)
        return self._key_ids(words[0]) if len(words) == 1 else []

    def _around(self, start: int, end: int, size: int) -> tuple[list[int], list[int]]:
        """The tokens on each side, within the sentence."""
        before = [*self._tokens[max(0, start - size) : start][::-1].tolist(), BREAK_ID]
        after = [*self._tokens[end : end + size].tolist(), BREAK_ID]
        return before[: before.index(BREAK_ID)][::-1], after[: after.index(BREAK_ID)]

    def _quote(self, start: int, end: int) -> str:
        before, after = self._around(start, end, _QUOTED_TOKENS)
        return get_language(self._lang).joined(
            map(self._text_of, [*before, *self._tokens[start:end].tolist(), *after])
        )


def _spans(
    left: tuple[np.ndarray, np.ndarray], right: tuple[np.ndarray, np.ndarray], window: int, is_reversed: bool
) -> np.ndarray:
    """A row of both starts and ends for each right occurrence that follows a left one within the window."""
    low, high = np.searchsorted(right[0], left[1]), np.searchsorted(right[0], left[1] + window, "right")
    owners = np.repeat(np.arange(len(low)), high - low)
    others = low[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners)
    flags = np.full(len(owners), is_reversed)
    return np.column_stack([left[0][owners], left[1][owners], right[0][others], right[1][others], flags])


@lru_cache(4096)
def words_of(term: str, lang: str) -> list[str]:
    """Returns the words of `term` in lower case, without punctuation."""
    if term.isascii() and term.isalpha():
        return [term.lower()]
    tokens, ids = tokenize(term, lang)
    kept = (tokens[token] for token in ids.tolist() if tokens[token] not in (BREAK, HYPHEN))
    return [token.text.casefold() for token in kept if any(map(str.isalnum, token.text))]


@cache
def _forms(lang: str) -> dict[str, list[str]]:
    """All the forms of each word, under each of them."""
    forms: dict[str, list[str]] = {}
    for form, base in listed_inflections(lang)[0].items():
        forms[form] = forms.setdefault(base, [base])
        forms[form].append(form)
    return forms

"""The terms of a model, and how typed text finds them."""

from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from typing import Any
from unicodedata import is_normalized

import numpy as np

from ..lang import Language
from .storage import Section, pack_strings, unpack_strings


def folded(word: str, inflections: Mapping[str, str]) -> str:
    """A form that is listed with a capital comes first: "Schrauben" is a plural, and "schrauben" a verb."""
    return inflections.get(word) or inflections.get(lower := word.casefold(), lower)


def by_head(word: str, inflections: Mapping[str, str], bases: Container[str]) -> str:
    """With the base of the longest noun that it ends in."""
    heads = (
        (at, folded(word[at:].capitalize(), inflections))
        for at in range(max(3, len(word) - 30), len(word) - 3)
    )
    return next((word[:at] + head for at, head in heads if head in bases), word)


class _Found(dict[str, int]):
    """Quicker than `functools.cache`, which counts on a million texts."""

    def __init__(self, find: Callable[[str], int | None]) -> None:
        self._find = find

    def __missing__(self, text: str) -> int:
        return self.setdefault(text, -1 if (term := self._find(text)) is None else term)


class Vocabulary:
    """Terms by id: commonest first, and then any that were added to the model later.

    A term's key is its words in lower case and base form. The exception is an acronym that also spells
    an ordinary word ("US"), whose key is in capitals.
    """

    def __init__(
        self,
        keys: Sequence[str],
        names: Sequence[str],
        counts: np.ndarray,
        inflections: dict[str, str],
        variant_groups: np.ndarray,
        stop_words: Collection[str],
        language: Language,
    ) -> None:
        self.keys = keys
        self.names = names  # as the corpus mostly writes them
        self.counts = counts
        self.inflections = inflections
        self.variant_groups = variant_groups  # equal for terms that differ only in case or inflection
        self.stop_words = frozenset(stop_words)  # the language's, with its words for numbers
        self.language = language
        self.may_be_dropped = language.analyzer_stop_words or self.stop_words  # by a search server
        self._ids = dict(zip(keys, range(len(keys)), strict=True))
        self.id_of_key = self._ids.get
        # The tokenizer keeps "B-52" whole, and look-up parts it at the hyphen.
        for key in [key for key in keys if "-" in key]:
            self._ids.setdefault(self.key(key), self._ids[key])

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, text: str) -> int | None:
        term = self._ids.get(text)
        return self._ids.get(self.key(text)) if term is None else term

    def find_loosely(self, text: str) -> int | None:
        """Also through what a span of text brings along: "the sofa", "dog's", "sofa."."""
        term = self._ids.get(text)
        if term is None and (term := self._ids.get(self.key(text))) is None:
            return self.find(self.language.bare(text))
        return term

    def find_many(self, texts: Iterable[str], find: Callable[[str], int | None] | None = None) -> np.ndarray:
        """-1 stands for an unknown term. `find` is asked once for each distinct text."""
        return np.fromiter(map(_Found(find or self.find).__getitem__, texts), np.int32)

    def key(self, text: str) -> str:
        if not isinstance(text, str):
            raise TypeError(f"A term must be a str, not {type(text).__name__}.")
        # Most words, and no acronym.
        if text.isalpha() and text[1:].islower() and (text.isascii() or is_normalized("NFKC", text)):
            return folded(text, self.inflections)
        words = self.language.words(text)
        if len(words) == 1 and (acronym := self.language.acronym_in(words[0])) and acronym in self._ids:
            return acronym
        return " ".join([folded(word, self.inflections) for word in words])

    def base_key(self, text: str) -> str:
        """As `key`, but a compound that the model lacks is folded as its last part is."""
        key = self.key(text)
        if not self.language.linking_endings or key in self._ids:
            return key
        words = key.split(" ")
        return " ".join(
            [word if word in self._ids else by_head(word, self.inflections, self._ids) for word in words]
        )

    def spells_a_stop_word(self, text: str) -> bool:
        """Whether the text is an acronym such as "ALL"."""
        return self.language.acronym_in(text) == text and text.casefold() in self.stop_words

    def to_section(self) -> Section:
        return {
            "keys": pack_strings(self.keys),
            "names": pack_strings(["" if n == k else n for n, k in zip(self.names, self.keys, strict=True)]),
            "counts": np.asarray(self.counts),
            "forms": pack_strings(list(self.inflections)),
            "bases": pack_strings(list(self.inflections.values())),
            "echo_groups": np.asarray(self.variant_groups, np.int32),
            "stop_words": pack_strings(sorted(self.stop_words)),
        }

    @classmethod
    def from_section(cls, section: Section, language: Language) -> "Vocabulary":
        keys = unpack_strings(section["keys"])
        names = [name or key for name, key in zip(unpack_strings(section["names"]), keys, strict=True)]
        forms, bases = unpack_strings(section["forms"]), unpack_strings(section["bases"])
        inflections = dict(zip(forms, bases, strict=True))
        stop_words = unpack_strings(section["stop_words"])
        return cls(keys, names, section["counts"], inflections, section["echo_groups"], stop_words, language)


class GrowingVocabulary(Vocabulary):
    """A copy that takes new terms. Whatever found a term before still finds it, but for new acronyms."""

    keys: list[str]
    names: list[str]
    counts: Any
    variant_groups: Any

    @classmethod
    def of(cls, base: Vocabulary) -> "GrowingVocabulary":
        counts, groups = base.counts.tolist(), base.variant_groups.tolist()
        return cls(
            list(base.keys),
            list(base.names),
            counts,
            dict(base.inflections),
            groups,
            base.stop_words,
            base.language,
        )

    def add_inflections(self, inflections: Mapping[str, str], used: Collection[str]) -> None:
        bases = set(used)
        self.inflections = {
            form: base for form, base in inflections.items() if base in bases
        } | self.inflections

    def add(self, name: str, *, key: str | None = None, count: int = 0) -> int:
        """The term's id, old or new."""
        term = self.find(name) if key is None else self._ids.get(key)
        if term is None:
            key = key or self.key(name)
            term = self._ids[key] = len(self.keys)
            self.keys.append(key)
            self.names.append(" ".join(name.split()))
            self.counts.append(0)
            self.variant_groups.append(term)
        self.counts[term] += count
        return term

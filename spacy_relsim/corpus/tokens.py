"""Documents become shards of token ids, by spaCy's tokenizer."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.attrs import LIKE_NUM
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ..errors import RelsimError
from ..normalise import clean
from ..work import Work

SHARD_CHARS = 16_000_000
MAX_WORD_CHARS = 80  # anything longer is an address or data, and slow to tokenise


class Token(NamedTuple):
    text: str
    word: str  # as it stands in a pattern: lower case, "not" for "n't", D for a number


BREAK = Token("", "")  # ends a sentence
HYPHEN = Token("-", "-")  # inside a word; a phrase may span it
DASH = Token("—", "—")
_MANY_RUNS = 20_000
_LINE_END = "\0"
_SENTENCE_ENDS = frozenset(Sentencizer.default_punct_chars) | {"...", "。"}
_HYPHENS = {"-", "‐", "–"}
_DASHES = {*_HYPHENS, "--", "—"}
# Most runs are a plain word with at most one mark after it, which every language's rules split alike.
_PLAIN_RUN = re.compile(r"([A-Za-z]+)([,;)]?|(?<=[a-z])\.)")
_AFTER_WORD = {"": (), ".": (Token(".", "."), BREAK)} | {mark: (Token(mark, mark),) for mark in ",;)"}
_SPACE = re.compile(r"\s")


@dataclass(frozen=True)
class TokenizedCorpus:
    tokens: list[Token]  # BREAK is 0 and HYPHEN is 1
    shards: list[Path]  # arrays of ids that begin and end with BREAK
    documents: int


def tokenize_corpus(texts: Iterable[str], lang: str, work: Work) -> TokenizedCorpus:
    blank_pipeline(lang)
    documents = count()
    counted = (text for text, _ in zip(texts, documents, strict=False))
    ids = _new_ids()
    shards: list[Path] = []
    for tokens, local_ids in work.map_in_processes(partial(tokenize, lang=lang), _shard_texts(counted)):
        shards.append(work.folder / f"tokens-{len(shards)}.npy")
        np.save(shards[-1], np.fromiter(map(ids.__getitem__, tokens), np.int32)[local_ids])
    return TokenizedCorpus(list(ids), shards, next(documents))


def tokenize(text: str, lang: str) -> tuple[list[Token], np.ndarray]:
    """The distinct tokens, and the text as indices into them.

    spaCy tokenises each run between spaces on its own, so it need only see each distinct run once.
    """
    run_ids: dict[str, int] = defaultdict(count().__next__)
    runs = f"\n{text}\n".replace("\n", f" {_LINE_END} ").split()
    text_runs = np.fromiter(map(run_ids.__getitem__, runs), np.int32, len(runs))
    # A splitter takes a while to make, and remembers every word, so only short texts share one.
    split = _shared_splitter(lang) if len(run_ids) < _MANY_RUNS else _run_splitter(lang)
    split_runs = list(map(split, run_ids))
    ids = _new_ids()
    flat = np.fromiter(map(ids.__getitem__, chain.from_iterable(split_runs)), np.int32)
    run_lengths = np.fromiter(map(len, split_runs), np.int64)
    lengths = run_lengths[text_runs]
    shifts = np.cumsum(run_lengths)[text_runs] - np.cumsum(lengths)
    return list(ids), flat[np.repeat(shifts, lengths) + np.arange(lengths.sum())]


@cache
def blank_pipeline(lang: str) -> Language:
    try:
        # spaCy's default for Chinese makes a word of each character.
        return spacy.blank(
            lang, config={"nlp": {"tokenizer": {"segmenter": "jieba"}}} if lang == "zh" else {}
        )
    except ImportError as error:
        raise RelsimError(f"spaCy cannot tokenise the language {lang!r}: {error}") from None


def number_test(lang: str) -> Callable[[str], bool]:
    return {**LEX_ATTRS, **blank_pipeline(lang).Defaults.lex_attr_getters}[LIKE_NUM]


def _new_ids() -> dict[Token, int]:
    return defaultdict(count(2).__next__, {BREAK: 0, HYPHEN: 1})


def _shard_texts(texts: Iterable[str]) -> Iterator[str]:
    batch: list[str] = []
    size = 0
    for piece in chain.from_iterable(map(_pieces, texts)):
        batch.append(piece)
        size += len(piece) + 1
        if size >= SHARD_CHARS:
            yield "\n".join(batch)
            batch, size = [], 0
    if batch:
        yield "\n".join(batch)


def _pieces(text: str) -> Iterator[str]:
    """A document, cut at spaces if it is longer than a shard."""
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}. For a spaCy Doc, pass doc.text.")
    start = 0
    while len(text) - start > SHARD_CHARS and (space := _SPACE.search(text, start + SHARD_CHARS)):
        yield text[start : space.start()]
        start = space.end()
    yield text[start:]


@cache
def _shared_splitter(lang: str) -> Callable[[str], Sequence[Token]]:
    return _run_splitter(lang)


def _run_splitter(lang: str) -> Callable[[str], Sequence[Token]]:
    nlp = blank_pipeline(lang)
    tokenizer, special_cases = nlp.tokenizer, None
    like_num = number_test(lang)
    if isinstance(tokenizer, Tokenizer):
        special_cases = tokenizer.rules
        # Most of spaCy's time goes on the attributes of new words, and a bare vocabulary has none.
        tokenizer = Tokenizer(Vocab()).from_bytes(tokenizer.to_bytes(exclude=["vocab"]))

    @cache
    def token_of(text: str, norm: str) -> Token:
        if text in _DASHES:
            return DASH
        if not text.isalpha() and like_num(text):
            return Token(text, "D")
        return Token(text, (norm or BASE_NORMS.get(text, text)).lower())

    def split(run: str) -> Sequence[Token]:
        if run == _LINE_END or (special_cases is not None and len(run) > MAX_WORD_CHARS):
            return (BREAK,)
        if special_cases is not None and (plain := _PLAIN_RUN.fullmatch(run)):
            word, mark = plain.groups()
            if run not in special_cases and word not in special_cases:
                return (Token(word, word.lower()), *_AFTER_WORD[mark])
        parts = [(part.text, part.norm_) for part in tokenizer(clean(run))]
        tokens = []
        for place, (text, norm) in enumerate(parts):
            if text in _HYPHENS and 0 < place < len(parts) - 1:
                tokens.append(HYPHEN)
            elif not text.isspace():
                tokens.append(token_of(text, norm))
            if text in _SENTENCE_ENDS:
                tokens.append(BREAK)
        return tokens

    return split

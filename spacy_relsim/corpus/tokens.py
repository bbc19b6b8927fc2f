"""Documents become shards of token ids, by spaCy's tokenizer."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, count
from typing import Any, NamedTuple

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
from ..lang import get_language
from ..lang.normalise import clean
from ..model.private_text import is_private
from ..work import Results, Work
from .tokenizer_cache import Parts, by_shape

SHARD_CHARS = 8_000_000
MAX_WORD_CHARS = 80  # anything longer is an address or data, and slow to tokenise


class Token(NamedTuple):
    """A distinct token of the corpus."""

    text: str
    word: str  # as it stands in a pattern: lower case, clitics spelt out, D for a number


BREAK = Token("", "")  # ends a sentence
HYPHEN = Token("-", "-")  # inside a word; a phrase may span it
DASH = Token("—", "—")
BREAK_ID, HYPHEN_ID = 0, 1
_MANY_RUNS = 20_000
_LINE_END = "\0"
_SENTENCE_ENDS = frozenset(Sentencizer.default_punct_chars) | {"...", "。"}
_HYPHENS = {"-", "‐", "–"}
_DASHES = {*_HYPHENS, "--", "—"}
# Most runs are a plain word with at most one mark after it, which every language's rules split alike.
_PLAIN_RUN = re.compile(r"([A-Za-z]+)([,;)]?|(?<=[a-z])\.)")
_AFTER_WORD = {"": (), ".": (Token(".", "."), BREAK)} | {mark: (Token(mark, mark),) for mark in ",;)"}
_SCRIPT_RUN = re.compile(r"[!-~]+|[^!-~]+")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_SPACE = re.compile(r"\s")


@dataclass(frozen=True)
class TokenizedCorpus:
    """The distinct tokens, and the text as their ids, on disk."""

    tokens: list[Token]  # a token's id is its place
    shards: Results[np.ndarray]  # arrays of ids that begin and end with BREAK


def tokenize_corpus(texts: Iterable[str], lang: str, work: Work) -> tuple[TokenizedCorpus, Work]:
    """Returns `texts` tokenised, and the `Work` in which stages that use them keep their checkpoints."""
    blank_pipeline(lang)
    work = work.scoped("language", lang)
    parts = work.map_texts("Tokenising", partial(_tokenize_shard, lang=lang), _shard_texts(texts))
    work = work.scoped("corpus", [path.name for path in parts.paths])
    ids: dict[Any, int] = _new_ids()
    numbers = work.each(
        "token numbers",
        (np.fromiter(map(ids.__getitem__, zip(*part[:2], strict=True)), np.int32) for part in parts),
    )
    shards = work.map("Numbering tokens", lambda shard: numbers[shard][parts[shard][2]], parts.numbers)
    distinct = list(ids)
    ids.clear()
    for number, token in enumerate(distinct):  # in place, for there can be millions
        distinct[number] = Token(*token)
    return TokenizedCorpus(distinct, shards), work


def _tokenize_shard(text: str, lang: str) -> tuple[list[str], list[str], np.ndarray]:
    """Lists of strings are many times quicker to save and load than a list of tokens."""
    tokens, ids = tokenize(text, lang)
    return [token.text for token in tokens], [token.word for token in tokens], ids


def tokenize(text: str, lang: str) -> tuple[list[Token], np.ndarray]:
    """The distinct tokens, and the text as indices into them.

    spaCy tokenises each run between spaces on its own, so it need only see each distinct run once.
    """
    run_ids: dict[str, int] = defaultdict(count().__next__)
    runs = chain.from_iterable((*line.split(), _LINE_END) for line in f"\n{text}".split("\n"))
    text_runs = np.fromiter(map(run_ids.__getitem__, runs), np.int32)
    # A splitter takes a while to make, and remembers every word, so only short texts share one.
    split = _shared_splitter(lang) if len(run_ids) < _MANY_RUNS else _run_splitter(lang)
    split_runs = list(map(split, run_ids))
    ids = _new_ids()
    flat = np.fromiter(map(ids.__getitem__, chain.from_iterable(split_runs)), np.int32)
    run_lengths = np.fromiter(map(len, split_runs), np.int32)
    lengths = run_lengths[text_runs]
    shifts = np.cumsum(run_lengths, dtype=np.int32)[text_runs] - np.cumsum(lengths, dtype=np.int32)
    return list(ids), flat[np.repeat(shifts, lengths) + np.arange(lengths.sum(), dtype=np.int32)]


@cache
def blank_pipeline(lang: str) -> Language:
    """Returns spaCy's blank pipeline for `lang`, or raises if spaCy cannot tokenise it."""
    try:
        # spaCy's default for Chinese makes a word of each character.
        return spacy.blank(
            lang, config={"nlp": {"tokenizer": {"segmenter": "jieba"}}} if lang == "zh" else {}
        )
    except ImportError as error:
        cause = "Give a code such as en or de." if "E048" in str(error) else error
        raise RelsimError(f"spaCy cannot tokenise the language {lang!r}. {cause}") from None


def number_test(lang: str) -> Callable[[str], bool]:
    """Returns the function by which spaCy tells whether a text in `lang` is a number."""
    return {**LEX_ATTRS, **blank_pipeline(lang).Defaults.lex_attr_getters}[LIKE_NUM]


def _new_ids() -> dict[Token, int]:
    return defaultdict(count(2).__next__, {BREAK: BREAK_ID, HYPHEN: HYPHEN_ID})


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

    def parts_of(run: str) -> Parts:
        return [(part.text, part.norm_) for part in tokenizer(run)]

    language = get_language(lang)
    quick_parts_of = by_shape(parts_of, special_cases or ()) if language.splits_by_shape else parts_of

    def split(run: str) -> Sequence[Token]:
        if run == _LINE_END or (special_cases is not None and len(run) > MAX_WORD_CHARS):
            return (BREAK,)
        if special_cases is not None and (plain := _PLAIN_RUN.fullmatch(run)):
            word, mark = plain.groups()
            if run not in special_cases and word not in special_cases:
                return (Token(word, word.lower()), *_AFTER_WORD[mark])
        if is_private(cleaned := clean(run)):
            # Where spaces do not part words, a run may be a whole paragraph.
            pieces = [] if special_cases is not None else _SCRIPT_RUN.findall(cleaned)
            return [BREAK, *(token for piece in pieces if not is_private(piece) for token in split(piece))]
        if language.linking_endings and len(sides := _INNER_HYPHEN.split(cleaned, 1)) == 2:
            return [*split(sides[0]), HYPHEN, *split(sides[1])]  # spaCy keeps "E-Mail" whole there
        parts = quick_parts_of(language.without_gender(cleaned))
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

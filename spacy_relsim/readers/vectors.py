"""Pretrained vectors, from a spaCy pipeline or a file in word2vec's text or binary format."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy

from ..errors import RelsimError
from .files import UTF_8, content_suffix, open_bytes, read_lines

logger = logging.getLogger("spacy_relsim")

_MAX_DIMENSIONS = 10_000
_MAX_ENTRY_CHARS = 1_000_000


def read_vectors(source: str) -> Iterator[tuple[str, np.ndarray]]:
    """Each word with its vector, in the source's order, which has the commonest first."""
    path = Path(source)
    if not path.is_file():
        return _read_pipeline(source)
    return _whole_words(path, _read_binary(path) if content_suffix(path) == ".bin" else _read_text(path))


def _whole_words(path: Path, entries: Iterator[tuple[str, np.ndarray]]) -> Iterator[tuple[str, np.ndarray]]:
    """word2vec cuts long words at a count of bytes, which may fall inside a character."""
    skipped = 0
    for word, vector in entries:
        if "\ufffd" in word:
            skipped += 1
        else:
            yield word, vector
    if skipped:
        logger.warning("Skipped %d of the words in %s, which are not whole UTF-8.", skipped, path)


def _too_short(path: Path, found: int, promised: int) -> RelsimError:
    return RelsimError(
        f"{path} is truncated: it has {found:,} of the {promised:,} vectors that its first line promises. "
        "Download it again or, if you shortened it, correct that line."
    )


def _read_pipeline(name: str) -> Iterator[tuple[str, np.ndarray]]:
    try:
        vocab = spacy.load(name).vocab
    except (OSError, ValueError):
        raise RelsimError(
            f"The vectors {name!r} are neither a file nor a spaCy pipeline that loads. "
            "Check the path, or install the pipeline."
        ) from None
    if not vocab.vectors.key2row:
        raise RelsimError(
            f"The spaCy pipeline {name!r} has no table of word vectors. Use one like en_core_web_lg."
        )
    table = np.asarray(vocab.vectors.data)
    # In a pruned table, only the first key of a row owns it. The others borrow their nearest neighbour's.
    owners: dict[int, int] = {}
    for key, row in vocab.vectors.key2row.items():
        owners.setdefault(row, key)
    for row, key in sorted(owners.items()):
        yield vocab.strings[key], table[row]


def _read_text(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    found = promised = dimensions = 0
    for number, line in read_lines(path, max_chars=_MAX_ENTRY_CHARS, encoding=UTF_8, replace_bad_bytes=True):
        fields = line.encode().split()  # as bytes, since a word may hold a no-break space
        if not fields:
            continue
        if not dimensions and (header := _header(line.encode())):
            promised, dimensions = header
            continue
        dimensions = dimensions or len(fields) - 1
        try:
            vector = np.array(fields[-dimensions:], np.float32)
        except ValueError:
            vector = np.array([np.nan])
        has_word = len(fields) > dimensions or line[0].isspace()  # some tables have a vector for the space
        if not dimensions or not has_word or len(vector) < dimensions or not np.isfinite(vector).all():
            raise RelsimError(
                f"{path}, line {number}: not a word followed by {dimensions or 'some'} numbers. "
                "Give word2vec's text format, or its binary format in a file named *.bin."
            )
        found += 1
        yield b" ".join(fields[:-dimensions]).decode(), vector
    if found < promised:
        raise _too_short(path, found, promised)


def _read_binary(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    with open_bytes(path) as (stream, _):
        if not (header := _header(stream.readline(100))):
            raise RelsimError(
                f"{path} is not in word2vec's binary format. If it is fastText's, use the .vec file."
            )
        entries, dimensions = header
        for found in range(entries):
            word = bytearray()
            while (byte := stream.read(1)) not in (b" ", b""):
                word += byte
                if len(word) > _MAX_ENTRY_CHARS:
                    raise RelsimError(f"{path} is damaged after {found:,} vectors. Download it again.")
            if len(data := stream.read(4 * dimensions)) < 4 * dimensions:
                raise _too_short(path, found, entries)
            yield word.decode(errors="replace").strip(), np.nan_to_num(np.frombuffer(data, "<f4"))


def _header(line: bytes) -> tuple[int, int] | None:
    fields = line.split()
    if len(fields) == 2 and all(map(bytes.isdigit, fields)) and 0 < int(fields[1]) <= _MAX_DIMENSIONS:
        return int(fields[0]), int(fields[1])
    return None

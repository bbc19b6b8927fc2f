import gzip

import numpy as np
import pytest
import spacy

from spacy_relsim import RelsimError
from spacy_relsim.readers.vectors import read_vectors

VECTORS = {"cat": [1.0, 0.5], "café": [-2.0, 0.25]}
BINARY = b"2 2\n" + b"".join(
    word.encode() + b" " + np.array(row, "<f4").tobytes() + b"\n" for word, row in VECTORS.items()
)


def read(source):
    return {word: vector.tolist() for word, vector in read_vectors(str(source))}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.txt", "2 2\ncat 1 0.5\ncafé -2 0.25\n".encode()),
        ("v.vec", "\ufeffcat 1 0.5 \r\n\r\ncafé\t-2\t0.25".encode()),
        ("v.bin", BINARY),
        ("v.bin.gz", gzip.compress(BINARY, mtime=0)),
    ],
)
def test_word2vec_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == VECTORS


def test_a_spacy_pipeline(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "empty")
    for word, row in VECTORS.items():
        nlp.vocab.set_vector(word, np.array(row))
    nlp.to_disk(tmp_path / "full")
    assert read(tmp_path / "full") == VECTORS
    with pytest.raises(RelsimError, match="no table of word vectors"):
        read(tmp_path / "empty")
    with pytest.raises(RelsimError, match="neither a file nor"):
        read(tmp_path / "absent")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"cat 1 2\ndog 1\n", "line 2"),
        ("v.txt", b"cat 1 nan\n", "line 1"),
        ("v.vec", b"5000 2\ncat 1 2\ndog 1 2\n", "2 of the 5,000 vectors"),
        ("v.vec", b"cat 1 2\n1990 1\n", "line 2"),
        ("v.bin", BINARY[:-5], "truncated"),
        ("v.bin", b"\xba\x16O/", "not in word2vec's binary format"),
    ],
)
def test_faulty_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RelsimError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.vec", b"3 2\ncat 1 0.5\ncaf\xc3 7 7\ncaf\xc3\xa9 -2 0.25\n"),
        ("v.bin", b"3 2\ncaf\xc3 " + bytes(8) + BINARY[3:]),
    ],
)
def test_a_word_cut_inside_a_character_is_skipped_and_counted(tmp_path, caplog, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == VECTORS
    assert "Skipped 1 of the words" in caplog.text

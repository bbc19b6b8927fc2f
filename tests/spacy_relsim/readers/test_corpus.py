import bz2
import gzip
import lzma
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_relsim import RelsimError
from spacy_relsim.readers.corpus import corpus_files, read_corpus
from spacy_relsim.readers.files import read_lines

COMPRESSORS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def texts(*paths):
    return [text.strip() for text in read_corpus(corpus_files(paths))]


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "one café\n\ntwo\n"),
        ("a.TXT", "\ufeffone café\r\n\r\ntwo"),
        ("a.jsonl", '\ufeff{"text": "one caf\\u00e9"}\n\n{"id": 2, "Text": "two"}\n'),
        ("wiki_00", '{"text": "one café"}\n{"text": "two"}'),
    ],
)
def test_every_way_of_saving_reads_alike(tmp_path, suffix, name, content):
    (tmp_path / f"{name}{suffix}").write_bytes(COMPRESSORS[suffix](content.encode()))
    assert texts(tmp_path) == ["one café", "two"]


def test_folders_are_read_in_order_once_without_hidden_or_foreign_files(tmp_path, caplog):
    for name in ("b.txt", "a/z.txt", ".git/config", "photo.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert texts(tmp_path, tmp_path / "b.txt") == ["a/z.txt", "b.txt"]
    assert "photo.jpg" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"body": "x"}', 'no "text" field'),
        (b'{"text": 3}', '"text" is not a string'),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_bytes(b'{"text": "fine"}\n\n' + line)
    with pytest.raises(RelsimError, match=rf"a\.jsonl, line 3: {cause}"):
        texts(tmp_path)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_a_truncated_archive(tmp_path, suffix):
    data = COMPRESSORS[suffix]("".join(f"line {number}\n" for number in range(9999)).encode())
    (tmp_path / f"a.txt{suffix}").write_bytes(data[: len(data) // 2])
    with pytest.raises(RelsimError, match=rf"a\.txt{suffix} is truncated"):
        texts(tmp_path)


def test_a_line_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("short\n" + "x" * 100)
    with pytest.raises(RelsimError, match="line 2: over 50 characters"):
        list(read_lines(tmp_path / "a.txt", max_chars=50))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,Title,Body\n1,One,"Two, ""2"""\n2,,Three\n'),
        ("a.CSV", '\ufeffExport\r\n\r\n"Title";"Body"\r\nOne;"Two, ""2"""\r\n;\r\n;Three\r\n'),
        ("a.tsv", 'title\tbody\nOne\tTwo, "2"\n\tThree\n'),
        ("a.jsonl", '{"Title": "One", "body": ["Two, \\"2\\""]}\n{"body": "Three", "n": 1}\n'),
    ],
)
def test_named_columns_and_fields(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert list(read_corpus([tmp_path / name], fields=["title", "body"])) == ['One\nTwo, "2"', "Three"]


def test_dotted_paths(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": [{"b": "One"}, {"b": null}]}\n{"a.b": "Two"}\n{"c": 1}\n')
    assert list(read_corpus([tmp_path / "a.jsonl"], fields=["a.b"])) == ["One", "Two"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,One\n", "no column headed 'body', only: id, text"),
        ("a.csv", "id,body\n1,One\n2,Two, three\n", "line 3: more cells"),
        ("a.csv", 'id,body\n1,"One\n2,Two\n', "line 2: unexpected end"),
        ("a.jsonl", '{"text": "One"}\n', 'has a "body" field'),
        ("a.spacy", "text", "not a whole DocBin"),
    ],
)
def test_faulty_columns_and_fields(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(RelsimError, match=message):
        list(read_corpus([tmp_path / name], fields=["body"]))


def test_a_docbin(tmp_path):
    texts = ["One, two.", "Three!"]
    DocBin(docs=spacy.blank("en").pipe(texts)).to_disk(tmp_path / "a.spacy")
    assert list(read_corpus(corpus_files([tmp_path]))) == texts


@pytest.mark.parametrize(
    "data", [b"A zorbic kinase (ZK).", gzip.compress(b'{"text": "A zorbic kinase (ZK)."}')]
)
def test_standard_input(toy_folder, tmp_path, data):
    command = [Path(sys.executable).with_name("relsim"), "train", "-", "--base", toy_folder, "-o", tmp_path]
    assert b"1 new abbreviations" in subprocess.check_output([*command, "--workers", "1"], input=data)

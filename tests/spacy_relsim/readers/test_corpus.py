import bz2
import gzip
import lzma
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from xopen import xopen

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
        (b'{"text": "a\0"}', "a NUL"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_bytes(b'{"text": "fine"}\n\n' + line)
    with pytest.raises(RelsimError, match=rf"a\.jsonl, line 3: {cause}"):
        texts(tmp_path)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:10] + b"\xff" * 60 + data[70:],
        lambda _: b"plain",
    ],
)
def test_a_damaged_archive(tmp_path, suffix, damage):
    with xopen(path := tmp_path / f"a.txt{suffix}", "w", threads=0) as file:
        file.writelines(f"line {number}\n" for number in range(9999))
    assert texts(path)[-1] == "line 9998"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(RelsimError, match=rf"a\.txt{suffix} is truncated or damaged"):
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
        ("a.spacy", "text", "DocBin, which has no fields"),
        ("a.txt", "Some prose.\nBody\nMore of it.\n", "Plain text has no columns"),
        ("a.tsv", 'id\tbody\tby\n1\t"One\n2\tTwo\tAnn\n3\tThree"\tBob\n', "line 2: a quote runs over"),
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
    (tmp_path / "a.spacy").write_text("text")
    with pytest.raises(RelsimError, match="not a whole DocBin"):
        list(read_corpus([tmp_path / "a.spacy"]))


@pytest.mark.parametrize(
    "data", [b"A zorbic kinase (ZK).", gzip.compress(b'{"text": "A zorbic kinase (ZK)."}')]
)
def test_standard_input(toy_folder, tmp_path, data):
    command = [Path(sys.executable).with_name("relsim"), "train", "-", "--base", toy_folder, "-o", tmp_path]
    assert b"1 new abbreviations" in subprocess.check_output([*command, "--workers", "1"], input=data)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("export.txt", "customer\ttext\nAnn Lee\tA sofa.\n"),
        ("export", "customer;text\nAnn Lee;A sofa.\n"),
        ("export.txt", '{ "customer": "Ann Lee", "text": "A sofa." }\n'),
        ("export.csv", "Text\ncustomer,text\nAnn Lee,A sofa.\n"),
        ("export.csv", '"id, old",text,customer\n1,A sofa.,Ann Lee\n'),
    ],
)
def test_only_the_named_column_is_read(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert list(read_corpus([tmp_path / name], fields=["text"])) == ["A sofa."]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le"])
def test_the_encodings_that_excel_saves(tmp_path, encoding):
    rows = ["A sofa."] * 2000 + ["It’s a “café” – €5"]
    content = "id;text\r\n" + "".join(f"1;{row}\r\n" for row in rows)
    (tmp_path / "a.csv").write_bytes(content.encode(encoding))
    assert texts(tmp_path) == rows


@pytest.mark.parametrize(
    "content",
    [
        "text\ncafé\n".encode() + b"caf\xe9 noir\n",
        "text\nмашина\n".encode("cp1251"),
        "text\nŁódź leży w środkowej Polsce.\n".encode("cp1250"),
        "text\nMěsto leží na řece.\n".encode("cp1250"),
        "text\nab".encode("utf-16")[:-1],
    ],
)
def test_other_encodings_are_refused_and_not_garbled(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(RelsimError, match=r"line \d: not UTF-8"):
        texts(tmp_path)


@pytest.mark.parametrize("before", [0, 40])
@pytest.mark.parametrize("rows", [['"One', "Two", 'A 3"'], ['"One', 'Two"'], ['"One" he said', '"Two']])
def test_a_stray_quote_in_a_tsv_is_text(tmp_path, before, rows):
    rows = ["Plain"] * before + rows
    (tmp_path / "a.tsv").write_text("id\ttext\n" + "".join(f"1\t{row}\n" for row in rows))
    assert texts(tmp_path) == rows


@pytest.mark.parametrize("layout", ["{0}\t{1}\n", "{1}\t{0}\n", "{0}\t{1}\t{0}\n"])
def test_a_quoted_cell_of_a_tsv_may_hold_lines(tmp_path, layout):
    rows = [("id", "text"), (1, '"One\n\n""1"""'), (2, "Two")]
    (tmp_path / "a.tsv").write_text("".join(layout.format(*row) for row in rows))
    assert texts(tmp_path) == ['One\n\n"1"', "Two"]

import bz2
import gzip
import lzma

import pytest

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

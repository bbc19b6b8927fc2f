import pytest
from deciding import rules

from spacy_relsim import RelsimError
from spacy_relsim.decisions.changes import Change, planned
from spacy_relsim.review.decisions_file import DecisionsFile

CLEAN = "decision\trule\torigin\ttime\naccept\tsofa, couch\nreject\ttv => telly\nblock\tapple\n"


@pytest.fixture
def opened(toy, tmp_path):
    def make(text=None, encoding="utf-8"):
        if text is not None:
            (tmp_path / "decisions.tsv").write_bytes(text.encode(encoding))
        return DecisionsFile(tmp_path / "decisions.tsv", toy.overlay)

    return make


def adding(*lines, overwrite=False):
    return lambda decisions: planned(decisions, rules(*lines), lambda *_: overwrite)


def texts(found):
    return [f"{rule.verdict} {rule.text}" for rule in found]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("accept sofa,couch\n\n# why\n  REJECT  tv=>telly # too broad\nblock apple", "utf-8"),
        ("Our decisions\r\n\r\n" + CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\t", ";") + ";;;\n", "utf-16"),
        ('"Decision","Rule"\n"accept","sofa, couch"\nreject,tv => telly,,\nblock,apple', "utf-8"),
    ],
)
def test_it_is_read_as_people_save_it(opened, text, encoding):
    assert list(opened(text, encoding).read()) == list(opened(CLEAN).read())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("acept sofa, couch", "'acept' is not accept"),
        ("reject\tsofa\tcouch", "only one term"),
        ("accept a => b => c", "more than one =>"),
        ("accept", "no term"),
        ("block sofa -> couch", "arrow is not =>"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("sofa, couch", "relsim review"),
    ],
)
def test_a_bad_line_is_named_and_the_last_good_decisions_stay(opened, line, message):
    file = opened(CLEAN)
    good = file.read()
    opened(CLEAN + line)
    for use in (file.read, lambda: file.change(adding("accept a1, b1"))):
        with pytest.raises(RelsimError, match=f"line 5: .*{message}"):
            use()
    assert file.decisions is good and file.path.read_text() == CLEAN + line


def test_saving_keeps_comments_a_link_and_what_another_wrote(opened, tmp_path):
    (tmp_path / "decisions.tsv").symlink_to("in-git.tsv")
    mine, theirs = opened("# ours\naccept  a1 ,b1\n"), opened()
    mine.read()
    theirs.change(adding("reject c1 => d1"))
    mine.change(adding("accept +e1 => @f1"))
    assert (
        tmp_path / "in-git.tsv"
    ).read_text() == "# ours\naccept  a1 ,b1\nreject\tc1 => d1\naccept\t\\+e1 => @f1\n"
    mine.change(lambda _: Change([], rules("reject c1 => d1"), []))
    assert texts(theirs.read()) == ["accept a1, b1", "accept +e1 => @f1"]


@pytest.mark.parametrize(
    ("earlier", "new", "overwrite", "result", "kept"),
    [
        ("reject a1 => b1", "accept A1 => b1", False, ["reject a1 => b1"], 1),
        ("reject a1 => b1", "accept a1 => b1", True, ["accept a1 => b1"], 0),
        ("reject a1 => b1", "accept b1 => a1", False, ["reject a1 => b1", "accept b1 => a1"], 0),
        ("reject a1 => b1", "accept a1, b1, c1", False, ["reject a1 => b1", "accept a1, b1, c1"], 1),
        ("accept a1, b1, c1", "reject a1 => b1", False, ["accept a1, b1, c1"], 1),
        ("accept a1, b1, c1", "reject a1 => b1", True, ["accept a1, b1, c1", "reject a1 => b1"], 0),
        ("reject a1, b1", "accept a1 => b1", True, ["accept a1 => b1", "reject b1 => a1"], 0),
        ("accept a1, b1", "accept B1, a1", False, ["accept a1, b1"], 0),
    ],
)
def test_nothing_is_overwritten_unasked(opened, earlier, new, overwrite, result, kept):
    change = opened(earlier).change(adding(new, overwrite=overwrite))
    assert texts(opened().read()) == result and len(change.kept) == kept

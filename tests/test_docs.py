"""Runs every example in the README and the docs, in order, among the files and the index that they name."""

import json
import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import clinic
import live
import pytest
import toy_language
from hatchling.builders.wheel import WheelBuilder

from benchmarks.service_rig import serving
from spacy_relsim import load
from spacy_relsim.readers.pairs import read_labelled_pairs

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# The commands of contributing.md are those that run these tests.
DOCS = [path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if path.stem != "contributing"]
TITLES = ["red sofa", "red couch", "purple sofa cover", "velvet cushion", "ceiling fan"]
TEXTS = [*clinic.documents(), *["Flexamine, also known as dorvitol, is what the nurse gave the surgeon."] * 5]
SAVED_AS = {"toml": "recipe.toml", "jsonl": "glossary.jsonl"}
FILES = {
    "my-corpus/notes.txt": "\n".join(TEXTS),
    "corpus/all.txt": "\n".join(toy_language.documents()),
    "labels.tsv": "\n".join(map("\t".join, toy_language.training_rows())),
    "synonyms.txt": "sofa, couch, settee\ntv => television\n",
    "decisions.tsv": "reject\trug => carpet\n",
    "searches.csv": "query,count\nred sofa,20\ncieling fan,5\n",
    "tags.txt": "JS\nsofa\nJavaScript\n",
    "rated.csv": "word1,word2,score\nsofa,couch,9\ncar,truck,6\nhot,cold,1\ncat,tax,0\n",
    "my-collection/corpus.jsonl": "\n".join(json.dumps({"_id": title, "text": title}) for title in TITLES),
    "my-collection/queries.jsonl": '{"_id": "q", "text": "red sofa"}',
    "my-collection/qrels/test.tsv": "query-id\tcorpus-id\tscore\nq\tred couch\t1\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("url", live.URLS[:1] or [None], indirect=True)
@pytest.mark.parametrize(
    "doc", [path for path in DOCS if "```" in path.read_text()], ids=lambda path: path.stem
)
def test_the_examples_run(doc, url, make_index, relsim, adapted_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    if "--output my-model" not in doc.read_text():
        Path("my-model").symlink_to(adapted_folder)
    index = make_index(TITLES)
    names, address = {"__name__": "__main__", "client": index.client, "texts": TEXTS}, None

    def run(program, *arguments):
        nonlocal address
        if program == "make":  # `.ci/run` does
            return
        if program == "curl":
            aimed = [one.replace("localhost:8700", address) for one in arguments]
            assert "couch" in subprocess.check_output(
                [program, "--fail", "--noproxy", "*", *aimed], text=True
            )
        elif arguments[0] == "serve":
            address, _ = services.enter_context(serving(*arguments[1:]))
        else:
            result = relsim(*arguments)
            assert (program, result.exit_code) == ("relsim", 0), result.output

    with ExitStack() as services:
        for kind, code in BLOCK.findall(doc.read_text().replace("products", index.name).replace("$URL", url)):
            Path("example").write_text(code)
            if kind == "python":
                exec(compile(code, doc.name, "exec"), names)
            elif kind == "sh":
                for line in code.splitlines():
                    run(*shlex.split(line, comments=True))
            elif kind == "csv":
                assert len(read_labelled_pairs(Path("example"))) == len(code.splitlines()) - 1
            elif kind == "text":
                assert len(list(load(decisions="example").overlay)) == len(code.splitlines())
            elif kind == "ini":  # a model's pyproject.toml
                Path("pyproject.toml").write_text(code)
                Path("model").symlink_to(adapted_folder)
                with ZipFile(next(WheelBuilder(str(tmp_path)).build(versions=["standard"]))) as wheel:
                    wheel.extractall("site")
                monkeypatch.syspath_prepend("site")
                assert load("nl").id == load(adapted_folder).id
            elif kind in SAVED_AS:
                Path(SAVED_AS[kind]).write_text(code)
            else:
                pytest.fail(f"Nothing runs a block of {kind!r}.")

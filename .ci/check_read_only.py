"""Checks that a plain install trains, indexes, reviews and expands where it and the home are read-only."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import toy_language

import spacy_relsim
from es_expander import Expander

for folder in (Path(spacy_relsim.__file__).parent, Path.home()):
    assert not os.access(folder, os.W_OK), f"{folder} can be written, so this would check nothing"
assert "couch" in str(Expander(spacy_relsim.load(), fields="title").expand({"match": {"title": "sofa"}}))

with tempfile.TemporaryDirectory() as name:
    work, family = Path(name), toy_language.UNTAUGHT[0]
    (work / "corpus.txt").write_text("\n".join(toy_language.documents()))
    (work / "pairs.tsv").write_text("\n".join(map("\t".join, toy_language.training_rows())))
    (work / "review.csv").write_text(f"decision,word1,word2\naccept,{family.word},{family.sibling}\n")
    for command in (
        "train corpus.txt --pairs pairs.tsv --output model --workers 1 --quiet",
        "index corpus.txt --output index --workers 1 --quiet",
        "review review.csv --model model",
    ):
        subprocess.run([Path(sys.executable).with_name("relsim"), *command.split()], cwd=work, check=True)
    assert spacy_relsim.load(work / "model").explain(family.word, family.sibling).basis == "decision"
print("A read-only install works.")

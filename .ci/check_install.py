"""Checks the wheel's size and contents, and that the installed product scores."""

import subprocess
import sys
import zipfile
from pathlib import Path

import spacy

wheel = Path(sys.argv[1])
entries = zipfile.ZipFile(wheel).infolist()
assert wheel.stat().st_size <= 95e6
assert max(entry.file_size for entry in entries) <= 50e6
assert not {"cli.py", "models"} & {entry.filename.split("/")[0] for entry in entries}

nlp = spacy.blank("en")
nlp.add_pipe("relsim")
cheap, inexpensive, expensive = nlp("cheap inexpensive expensive")
assert cheap._.relsim(inexpensive) >= 0.7 > cheap._.relsim(expensive)
assert sys.prefix in str(sys.modules["spacy_relsim"].__file__)
command = [Path(sys.executable).with_name("relsim"), "similar", "sofa"]
assert "couch" in subprocess.check_output(command, text=True, cwd=wheel.parent)
print(f"The installed product works. The wheel has {wheel.stat().st_size / 1e6:.1f} MB.")

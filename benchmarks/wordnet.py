"""Princeton's WordNet 3.0 through NLTK, as a peer. Debian's wordnet-base installs it."""

import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nltk
from nltk.corpus.reader import WordNetCorpusReader

DEBIAN_FOLDER = Path("/usr/share/wordnet")


class Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """NLTK would download its own copy, to map senses onto."""


@contextmanager
def opened(folder: Path = DEBIAN_FOLDER) -> Iterator[Reader]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "wordnet"))
        # Debian leaves this file out.
        (copy / "lexnames").write_text("".join(f"{n:02}\tfile{n}\t1\n" for n in range(45)))
        nltk.data.path.append(scratch)
        with warnings.catch_warnings(action="ignore"):
            reader = Reader(str(copy), None)
        yield reader


def antonyms() -> dict[str, set[str]]:
    """The direct opposites of each word, in lower case."""
    opposites = defaultdict(set)
    with opened() as wordnet:
        for lemma in (lemma for own in wordnet.all_synsets() for lemma in own.lemmas()):
            for other in lemma.antonyms():
                opposites[_spaced(lemma.name())].add(_spaced(other.name()))
    return opposites


def _spaced(name: str) -> str:
    return name.replace("_", " ").lower()

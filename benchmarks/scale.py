"""Training's time, memory and disk as the corpus grows, and its time beside gensim's skip-gram.

python -m benchmarks.scale sizes DATA [--memory-limit 2GB]
python -m benchmarks.scale race DATA [--timed-epochs 5] [--keep DIR]
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import typer
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess

from spacy_relsim import load
from spacy_relsim.building.labels import read_holdout
from spacy_relsim.building.recipe import read_recipe
from spacy_relsim.readers.corpus import corpus_files, read_corpus

from . import footprint
from .ablation import RECIPE

app = typer.Typer()
EPOCHS = 5


def documents(data: Path) -> Iterator[str]:
    return read_corpus(corpus_files([data / "corpus"]))


def train(folder: Path, *arguments: object) -> footprint.Footprint:
    options = ["--output", folder / "model", "--work-dir", folder / "work", "--workers", 2]
    return footprint.measure(
        [sys.executable, "cli.py", "train", *map(str, (*arguments, *options))], folder / "work"
    )


@app.command()
def sizes(data: Path, memory_limit: str = "2GB") -> None:
    """The corpus is short of 100 million tokens, so the largest size has the test collections too."""
    print("| Tokens | Terms | Pairs scored | Minutes | Peak memory | Peak disk |\n|---|---|---|---|---|---|")
    for stride in (92, 9, 1):
        with TemporaryDirectory() as name:
            corpus = [(folder := Path(name)) / "corpus.jsonl"]
            with corpus[0].open("w") as file:
                file.writelines(
                    json.dumps({"text": text}) + "\n"
                    for n, text in enumerate(documents(data))
                    if n % stride == 0
                )
            corpus += sorted(data.glob("retrieval/*/corpus.jsonl.gz")) if stride == 1 else []
            used = train(folder, *corpus, "--memory-limit", memory_limit)
            counts = load(folder / "model").metadata.counts
            sizes = " | ".join(f"{counts[kind]:,}" for kind in ("tokens", "terms", "pairs_scored"))
            print(
                f"| {sizes} | {used.minutes:.1f} | {used.memory / 1e9:.2f} GB | {used.disk / 1e9:.1f} GB |",
                flush=True,
            )


@app.command()
def race(data: Path, timed_epochs: int = EPOCHS, keep: Path | None = None) -> None:
    """gensim is handed the text already split into words, in the file format that it reads fastest.

    The time of fewer `timed_epochs` is scaled up to all five. `keep` is a folder for relsim's model.
    """
    with TemporaryDirectory() as name:
        holdout = Path(name, "holdout.tsv")
        holdout.write_text(
            "word1\tword2\n"
            + "".join(f"{a}\t{b}\n" for a, b in read_holdout(read_recipe(RECIPE, data).holdout))
        )
        ours = train(Path(name), data / "corpus", "--holdout", holdout)
        if keep:
            load(Path(name, "model")).to_disk(keep)
        print(f"relsim: {ours}", flush=True)
        with (words := Path(name, "words.txt")).open("w") as file:
            lines = (line for text in documents(data) for line in text.split("\n"))
            file.writelines(" ".join(simple_preprocess(line, min_len=1, max_len=80)) + "\n" for line in lines)
        peer = Word2Vec(vector_size=300, sg=1, epochs=timed_epochs, workers=2)
        counting = timeit(lambda: peer.build_vocab(corpus_file=str(words)), number=1)
        options = {"corpus_file": str(words), "total_words": peer.corpus_total_words, "epochs": timed_epochs}
        minutes = (counting + timeit(lambda: peer.train(**options), number=1) * EPOCHS / timed_epochs) / 60
    print(f"gensim: {minutes:.1f} minutes. Ratio: {ours.minutes / minutes:.2f}")


if __name__ == "__main__":
    app()

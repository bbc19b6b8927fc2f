"""Rebuilds everything in this folder: `python -m models.build DATA --vectors en_core_web_lg`."""

import lzma
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from huggingface_hub import snapshot_download

from benchmarks import datasets, footprint, quality
from spacy_relsim import load
from spacy_relsim.model.card import CARD, model_card
from spacy_relsim.model.normalise import split_words
from spacy_relsim.readers.pairs import LabelledPair
from spacy_relsim.util.atomic import replacing
from spacy_relsim.util.packaged import packaged

from .offensive_terms import derive_offensive_terms
from .wordnet import DEBIAN_FOLDER, WordNet
from .wordnet_inflections import derive_inflections
from .wordnet_pairs import as_lexicon, derive_pairs

HERE = Path(__file__).parent
ENCODER = "sentence-transformers/paraphrase-mpnet-base-v2"


def build(
    data: Annotated[Path, typer.Argument(help="Holds corpus/, similarity/ and relations/.")],
    vectors: str = "en_core_web_lg",
    wordnet: Path = DEBIAN_FOLDER,
) -> None:
    database = WordNet(wordnet)
    inflections = derive_inflections(database)
    folds = {form: base for form, base, use in inflections if use == "fold"}
    pairs = derive_pairs(database, folds)
    held_out = datasets.held_out_pairs(data)

    def key(first: str, second: str) -> frozenset[str]:
        terms = (split_words(term.casefold()) for term in (first, second))
        return frozenset(" ".join(folds.get(word, word) for word in words) for words in terms)

    barred = {key(*pair) for pair in held_out}
    _write(HERE / "en-inflections.tsv.xz", inflections)
    _write(HERE / "en-pairs.tsv.xz", _rows([pair for pair in pairs if key(*pair[:2]) not in barred]))
    _write(HERE / "en-offensive.tsv.xz", derive_offensive_terms(data / "knowledge"))
    for name in ("en-inflections.tsv.xz", "en-pairs.tsv.xz", "en-offensive.tsv.xz"):
        with replacing(packaged(name)) as installed:  # training reads the installed copies
            installed.write((HERE / name).read_bytes())

    with TemporaryDirectory() as folder:
        lexicon, holdout = Path(folder, "wordnet-3.0.tsv.xz"), Path(folder, "rated-and-test-pairs.tsv.xz")
        _write(lexicon, _rows(as_lexicon(pairs)))
        _write(holdout, [("word1", "word2"), *held_out])
        options = {
            "--output": HERE / "en",
            "--vectors": vectors,
            "--encoder": fetched(ENCODER),
            "--lexicon": lexicon,
            "--holdout": holdout,
            "--notice": HERE / "notice.md",
        }
        arguments = [str(part) for option in options.items() for part in option]
        print(
            footprint.measure(
                [sys.executable, str(HERE.parent / "cli.py"), "train", str(data / "corpus"), *arguments]
            )
        )

    model = load(HERE / "en")
    results = quality.report(model, data, vectors, database)
    with replacing(HERE / "en" / CARD) as card:
        card.write(f"{model_card(model.id, model.metadata)}\n## Results\n\n{results}\n".encode())


def fetched(encoder: str) -> str:
    """Downloads it, since training opens only what is on this machine."""
    snapshot_download(encoder, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    return encoder


def _rows(pairs: Sequence[LabelledPair]) -> list[tuple[str, ...]]:
    rows = [(pair.first, pair.second, pair.relation.label, f"{pair.weight:.2g}") for pair in pairs]
    return [("word1", "word2", "relation", "weight"), *rows]


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with replacing(path) as file:
        file.write(lzma.compress("".join("\t".join(row) + "\n" for row in rows).encode()))


if __name__ == "__main__":
    typer.run(build)

"""Rebuilds everything in this folder: `python -m models.build DATA --vectors en_core_web_lg`."""

import lzma
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from lemminflect import getAllLemmas

from benchmarks import datasets, footprint, quality
from spacy_relsim import Model, load
from spacy_relsim.corpus.pipeline import index_corpus
from spacy_relsim.corpus.words import listed_inflections
from spacy_relsim.model.card import CARD, model_card
from spacy_relsim.model.normalise import split_words
from spacy_relsim.readers.corpus import corpus_files, read_corpus
from spacy_relsim.readers.pairs import LabelledPair
from spacy_relsim.readers.vectors import read_vectors
from spacy_relsim.util.atomic import replacing
from spacy_relsim.util.packaged import packaged
from spacy_relsim.work import working

from .enrich import enrich
from .knowledge.offensive_terms import derive_offensive_terms
from .knowledge.tables import TERMS_WITH_CONTEXT
from .senses.fit_weights import with_fitted_weights
from .senses.slots import SlotVectors, learn_slots
from .wordnet.database import DEBIAN_FOLDER, WordNet
from .wordnet.inflections import derive_inflections
from .wordnet.pairs import as_lexicon, derive_pairs

HERE = Path(__file__).parent
ENCODER = "sentence-transformers/paraphrase-mpnet-base-v2"


def build(
    data: Annotated[
        Path, typer.Argument(help="Holds corpus/, knowledge/, context/, similarity/ and relations/.")
    ],
    vectors: str = "en_core_web_lg",
    wordnet: Path = DEBIAN_FOLDER,
) -> None:
    database = WordNet(wordnet)
    lexicon = write_lists(data, database)
    with TemporaryDirectory() as folder:
        core = train_core(data, lexicon, vectors, Path(folder))
        with working() as work:
            texts, named = read_corpus(corpus_files([data / "corpus"])), {t for p in lexicon for t in p[:2]}
            slots = learn_slots(
                index_corpus(texts, named, core.metadata.settings, work)[0], TERMS_WITH_CONTEXT
            )
        finish(core, data, vectors, slots).to_disk(HERE / "en")
    write_card(data, vectors, database)


def write_lists(data: Path, database: WordNet) -> list[LabelledPair]:
    """Writes the inflections, the training pairs and the offensive terms. Returns WordNet as a lexicon."""
    inflections = derive_inflections(database)
    folds = {form: base for form, base, use in inflections if use == "fold"}
    pairs = derive_pairs(database, folds)

    def key(first: str, second: str) -> frozenset[str]:
        terms = (split_words(term.casefold()) for term in (first, second))
        return frozenset(" ".join(folds.get(word, word) for word in words) for words in terms)

    barred = {key(*pair) for pair in datasets.held_out_pairs(data)}
    lists: dict[str, Sequence[Sequence[str]]] = {
        "en-inflections.tsv.xz": inflections,
        "en-pairs.tsv.xz": _rows([pair for pair in pairs if key(*pair[:2]) not in barred]),
        "en-offensive.tsv.xz": derive_offensive_terms(data / "knowledge"),
    }
    for name, rows in lists.items():
        _write(HERE / name, rows)
        with replacing(packaged(name)) as installed:  # training reads the installed copies
            installed.write((HERE / name).read_bytes())
    return as_lexicon(pairs)


def train_core(data: Path, lexicon: Sequence[LabelledPair], vectors: str, folder: Path) -> Model:
    """With `relsim train`, as a user would."""
    listed, holdout = folder / "wordnet-3.0.tsv.xz", folder / "rated-and-test-pairs.tsv.xz"
    _write(listed, _rows(lexicon))
    _write(holdout, [("word1", "word2"), *datasets.held_out_pairs(data)])
    options = {
        "output": folder / "core",
        "vectors": vectors,
        "encoder": ENCODER,
        "lexicon": listed,
        "holdout": holdout,
    }
    arguments = [f"--{option}={value}" for option, value in options.items()]
    print(
        footprint.measure(
            [sys.executable, str(HERE.parent / "cli.py"), "train", str(data / "corpus"), *arguments]
        )
    )
    return load(folder / "core")


def finish(core: Model, data: Path, vectors: str, slots: SlotVectors) -> Model:
    """Adds the knowledge, the senses and the credits."""
    model = enrich(core, data / "knowledge", dict(read_vectors(vectors)), slots, verb_forms())
    model = with_fitted_weights(model, datasets.substitutions(data, "coinco-dev"))
    sources = model.metadata.sources | {"notice": (HERE / "notice.md").read_text(encoding="utf-8")}
    return Model(replace(model.parts, metadata=replace(model.metadata, sources=sources)).to_contents())


def verb_forms() -> dict[str, str]:
    """Forms of verbs that are also words of their own, such as "saw" and "building", with their verbs."""
    folds, apart = listed_inflections("en")
    lemmas = {form: getAllLemmas(form, "VERB").get("VERB", ()) for form in apart}
    return {form: folds.get(own, own) for form, found in lemmas.items() for own in found[::-1] if own != form}


def write_card(data: Path, vectors: str, database: WordNet) -> None:
    model = load(HERE / "en")
    results = quality.report(model, data, vectors, database)
    with replacing(HERE / "en" / CARD) as card:
        card.write(f"{model_card(model.id, model.metadata)}\n## Results\n\n{results}\n".encode())


def _rows(pairs: Sequence[LabelledPair]) -> list[tuple[str, ...]]:
    rows = [(pair.first, pair.second, pair.relation.label, f"{pair.weight:.2g}") for pair in pairs]
    return [("word1", "word2", "relation", "weight"), *rows]


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    with replacing(path) as file:
        file.write(lzma.compress("".join("\t".join(row) + "\n" for row in rows).encode()))


if __name__ == "__main__":
    typer.run(build)

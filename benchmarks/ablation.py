"""What the lexicon, the pretrained vectors and the pattern clusters each add, by training without them.

python -m benchmarks.ablation DATA [--vectors en_core_web_lg]
"""

from dataclasses import replace
from pathlib import Path

import typer

from models.wordnet import DEBIAN_FOLDER, WordNet
from models.wordnet_inflections import derive_inflections
from models.wordnet_pairs import as_lexicon, derive_pairs
from spacy_relsim.corpus.build import index_corpus
from spacy_relsim.progress import progress_bars
from spacy_relsim.readers.corpus import corpus_files, read_corpus
from spacy_relsim.readers.pairs import default_pairs
from spacy_relsim.readers.vectors import read_vectors
from spacy_relsim.settings import Settings
from spacy_relsim.training.examples import Labelled
from spacy_relsim.training.judging import judge
from spacy_relsim.training.pipeline import assemble, held_out_keys
from spacy_relsim.training.vectors import corpus_vectors, pretrained_vectors
from spacy_relsim.work import working

from . import datasets, quality

# Pretrained vectors, pattern clusters, lexicon.
VARIANTS = {
    "No `--lexicon`": (True, True, False),
    "No `--lexicon`, no `--vectors`": (False, True, False),
    "Packaged, no clusters": (True, False, True),
    "No `--lexicon`, no `--vectors`, no clusters": (False, False, False),
}


def main(data: Path, vectors: str = "en_core_web_lg", wordnet: Path = DEBIAN_FOLDER) -> None:
    database, pairs, settings = WordNet(wordnet), default_pairs(), Settings()
    folded = {form for form, _, use in derive_inflections(database) if use == "fold"}
    lexicon = as_lexicon(derive_pairs(database, folded))
    models = {}
    with progress_bars() as progress, working(progress=progress) as work:
        texts = read_corpus(corpus_files([data / "corpus"]))
        index, vocabulary = index_corpus(texts, {term for pair in pairs for term in pair[:2]}, settings, work)
        own = corpus_vectors(index, settings.seed, work)
        with_pretrained = {**own, "pretrained": pretrained_vectors(read_vectors(vectors), vocabulary, own)}
        listed, held_out = (
            Labelled.of(pairs, vocabulary),
            held_out_keys(datasets.held_out_pairs(data), vocabulary),
        )
        for name, (use_vectors, use_clusters, use_lexicon) in VARIANTS.items():
            variant = replace(settings, use_clusters=use_clusters)
            judgement = judge(
                index, vocabulary, with_pretrained if use_vectors else own, listed, held_out, variant, work
            )
            models[name] = assemble(
                index, vocabulary, judgement, lexicon if use_lexicon else (), variant, {}, work
            )
    systems = {name: quality.relsim_system(model) for name, model in models.items()}
    print(quality.table(systems, next(iter(models.values())), data, database))


if __name__ == "__main__":
    typer.run(main)

"""What the lexicon, the pretrained vectors and the pattern clusters each add, by training without them.

python -m benchmarks.ablation DATA [--vectors en_core_web_lg] [--only NAME] [--work-dir DIR]
"""

from pathlib import Path

import typer

from models.build import ENCODER, fetched
from models.wordnet import DEBIAN_FOLDER, WordNet
from models.wordnet_inflections import derive_inflections
from models.wordnet_pairs import as_lexicon, derive_pairs
from spacy_relsim.readers.corpus import corpus_files, read_corpus
from spacy_relsim.readers.encoder import read_encoder
from spacy_relsim.readers.vectors import read_vectors
from spacy_relsim.settings import Settings
from spacy_relsim.trainer import train_on
from spacy_relsim.training.pipeline import Inputs
from spacy_relsim.util.progress import progress_bars
from spacy_relsim.work import working

from . import datasets, quality

# Pretrained vectors and the encoder, pattern clusters, lexicon. In this order most checkpoints are shared.
VARIANTS = {
    "No lexicon": (True, True, False),
    "Packaged, no clusters": (True, False, True),
    "Corpus only": (False, True, False),
    "Corpus only, no clusters": (False, False, False),
}


def main(
    data: Path,
    vectors: str = "en_core_web_lg",
    wordnet: Path = DEBIAN_FOLDER,
    only: list[str] | None = None,
    work_dir: Path | None = None,
) -> None:
    database, encoder = WordNet(wordnet), read_encoder(fetched(ENCODER))
    folded = {form for form, _, use in derive_inflections(database) if use == "fold"}
    lexicon = as_lexicon(derive_pairs(database, folded))
    systems = {}
    with progress_bars() as progress, working(progress=progress, folder=work_dir) as work:
        for name in only or VARIANTS:
            use_vectors, use_clusters, use_lexicon = VARIANTS[name]
            inputs = Inputs(
                read_corpus(corpus_files([data / "corpus"])),
                lexicon=lexicon if use_lexicon else (),
                vectors=read_vectors(vectors) if use_vectors else None,
                encoder=encoder if use_vectors else None,
                holdout=datasets.held_out_pairs(data),
                settings=Settings(use_clusters=use_clusters),
            )
            systems[name] = quality.relsim_system(model := train_on(inputs, work))
    print(quality.table(systems, model, data, database))


if __name__ == "__main__":
    typer.run(main)

"""What the lexicon, the pretrained vectors, the patterns and their clustering each add.

python -m benchmarks.ablation DATA [--vectors en_core_web_lg] [--only NAME] [--work-dir DIR]
"""

from pathlib import Path

import typer

from models.build import ENCODER
from models.wordnet.database import DEBIAN_FOLDER, WordNet
from models.wordnet.inflections import derive_inflections
from models.wordnet.pairs import as_lexicon, derive_pairs
from spacy_relsim import Model
from spacy_relsim.readers.corpus import corpus_files, read_corpus
from spacy_relsim.readers.encoder import read_encoder
from spacy_relsim.readers.vectors import read_vectors
from spacy_relsim.settings import Settings
from spacy_relsim.training.pipeline import Inputs, train_from_scratch
from spacy_relsim.util.progress import progress_bars
from spacy_relsim.work import working

from . import datasets, quality

# Pretrained vectors and the encoder, lexicon, settings. In this order most checkpoints are shared.
VARIANTS = {
    "No lexicon": (True, False, Settings()),
    "Packaged, no patterns": (True, True, Settings(use_clusters=False)),
    "Corpus only": (False, False, Settings()),
    "Corpus only, one cluster a pattern": (False, False, Settings(merge_patterns=False)),
    "Corpus only, no patterns": (False, False, Settings(use_clusters=False)),
}


def main(
    data: Path,
    vectors: str = "en_core_web_lg",
    wordnet: Path = DEBIAN_FOLDER,
    only: list[str] | None = None,
    work_dir: Path | None = None,
) -> None:
    database, encoder = WordNet(wordnet), read_encoder(ENCODER)
    folded = {form for form, _, use in derive_inflections(database) if use == "fold"}
    lexicon = as_lexicon(derive_pairs(database, folded))
    systems = {}
    with progress_bars() as progress, working(progress=progress, folder=work_dir) as work:
        for name in only or VARIANTS:
            use_vectors, use_lexicon, settings = VARIANTS[name]
            inputs = Inputs(
                read_corpus(corpus_files([data / "corpus"])),
                pairs=None,
                lexicon=lexicon if use_lexicon else (),
                vectors=read_vectors(vectors) if use_vectors else None,
                encoder=encoder if use_vectors else None,
                holdout=datasets.held_out_pairs(data),
                settings=settings,
                sources={},
            )
            systems[name] = quality.relsim_system(model := Model(train_from_scratch(inputs, work).contents))
    print(quality.table(systems, model, data, database))


if __name__ == "__main__":
    typer.run(main)

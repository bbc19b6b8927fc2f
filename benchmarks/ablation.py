"""What the lexicon, the pretrained vectors, the patterns and their clustering each add.

python -m benchmarks.ablation DATA [--only NAME] [--work-dir DIR] [--keep DIR]
"""

from pathlib import Path

import typer

from spacy_relsim import Model
from spacy_relsim.building.dictionaries import read_dictionaries
from spacy_relsim.building.labels import read_holdout
from spacy_relsim.building.recipe import read_recipe
from spacy_relsim.building.wordnet_pairs import as_lexicon, derive_pairs
from spacy_relsim.lang import get_language
from spacy_relsim.readers.corpus import corpus_files, read_corpus
from spacy_relsim.readers.encoder import read_encoder
from spacy_relsim.readers.vectors import read_vectors
from spacy_relsim.settings import Settings
from spacy_relsim.training.pipeline import Inputs, train_core
from spacy_relsim.util.progress import progress_bars
from spacy_relsim.work import working

from . import quality

RECIPE = Path(__file__).parents[1] / "models/en/recipe.toml"
# Pretrained vectors and the encoder, lexicon, settings. In this order most checkpoints are shared.
VARIANTS = {
    "No lexicon": (True, False, Settings()),
    "Packaged, no patterns": (True, True, Settings(use_clusters=False)),
    "Corpus only": (False, False, Settings()),
    "Corpus only, one cluster a pattern": (False, False, Settings(merge_patterns=False)),
    "Corpus only, no patterns": (False, False, Settings(use_clusters=False)),
}


def main(
    data: Path, only: list[str] | None = None, work_dir: Path | None = None, keep: Path | None = None
) -> None:
    recipe = read_recipe(RECIPE, data)
    wordnets = [one for one in recipe.dictionaries if one.kind == "wordnet"]
    systems = {}
    with progress_bars() as progress, working(progress=progress, folder=work_dir) as work:
        for name in only or VARIANTS:
            use_vectors, use_lexicon, settings = VARIANTS[name]
            inputs = Inputs(
                read_corpus(corpus_files(recipe.corpus)),
                pairs=None,
                lexicon=as_lexicon(
                    derive_pairs(read_dictionaries(wordnets, get_language("en")).synsets, "en")
                )
                if use_lexicon
                else (),
                vectors=read_vectors(recipe.vectors) if use_vectors and recipe.vectors else None,
                encoder=read_encoder(recipe.encoder) if use_vectors and recipe.encoder else None,
                holdout=read_holdout(recipe.holdout),
                settings=settings,
                sources={},
            )
            systems[name] = quality.relsim_system(model := Model(train_core(inputs, work)[0].contents))
            if keep:
                model.to_disk(keep / name)
    print(quality.table(systems, model, data))


if __name__ == "__main__":
    typer.run(main)

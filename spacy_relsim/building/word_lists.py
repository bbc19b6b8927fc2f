"""Renews the lists in a language's folder: `python -m spacy_relsim.building.word_lists RECIPE DATA`.

They serve every model of the language, so they are no part of a build. Sources lie beside its dictionaries.
"""

import lzma
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

import typer

from ..corpus.words import listed_inflections
from ..lang import get_language
from ..util.atomic import replacing
from .dictionaries import Row, read_dictionaries, read_rows
from .labels import read_holdout
from .recipe import Dictionary, read_recipe
from .wordnet_pairs import derive_pairs


def renew(recipe: Path, data: Path) -> None:
    inputs = read_recipe(recipe, data)
    language = get_language(inputs.settings.lang)
    folder = Path(__file__).parents[1] / "lang" / language.code

    @cache
    def read(name: str) -> list[Row]:
        return read_rows(Dictionary(inputs.dictionaries[0].file.with_name(f"{name}.jsonl.xz"), "list"))

    if language.file("derive.py"):
        for name, table in import_module(f"..lang.{language.code}.derive", __package__).lists(read).items():
            _write(folder / name, table)
    if not language.file("pairs.tsv.xz"):
        return
    folds = listed_inflections(language.code)[0]

    def key(pair: Sequence[str]) -> frozenset[str]:
        return frozenset(" ".join(folds.get(w, w) for w in language.words(term.casefold())) for term in pair)

    barred = set(map(key, read_holdout(inputs.holdout)))
    synsets = read_dictionaries(
        [one for one in inputs.dictionaries if one.kind == "wordnet"], language
    ).synsets
    pairs = (pair for pair in derive_pairs(synsets, language.code) if key(pair[:2]) not in barred)
    rows = [(pair.first, pair.second, pair.relation.label, f"{pair.weight:.2g}") for pair in pairs]
    _write(folder / "pairs.tsv.xz", [("word1", "word2", "relation", "weight"), *rows])


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    text = "".join("\t".join(row) + "\n" for row in rows).encode()
    with replacing(path) as file:
        file.write(lzma.compress(text) if path.suffix == ".xz" else text)


if __name__ == "__main__":
    typer.run(renew)

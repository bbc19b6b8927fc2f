"""Fits the splitting of a language's compounds to the `compounds.tsv` in its folder.

python -m benchmarks.fit_compounds MODEL
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer

from spacy_relsim import Model, lang, load
from spacy_relsim.scoring.compounds import SPLIT_FROM, WEIGHTS_FILE, fit_of
from spacy_relsim.util.network import Network

from .fit_network import Example, averaged, fitted, save

_FOLDS = 5


def examples(model: Model) -> Iterator[Example]:
    splitter = model.resolver.splitter
    for key, label in splitter.labels.items():
        if found := splitter.candidates(key):
            fits = np.array([fit_of(split, label) for split in found])
            yield Example(list(found.values()), fits / (fits.sum() or 1), key)


def fit(found: Sequence[Example]) -> Network:
    return averaged([fitted(found, hidden=8, decay=4, seed=seed) for seed in range(2)])


def main(model: str) -> None:
    loaded, tally = load(model), Counter[str]()
    folder, name = Path(lang.__file__).with_name(loaded.lang), Path(WEIGHTS_FILE).stem
    (folder / WEIGHTS_FILE).unlink(missing_ok=True)
    for _ in range(2):  # a first part may be a compound, which only a fit can tell
        save(name, fit(found := list(examples(load(model)))), folder)
    for fold in range(_FOLDS):
        network = fit([one for at, one in enumerate(found) if at % _FOLDS != fold])
        for one in found[fold::_FOLDS]:
            odds = network.odds(one.rows)
            tally["compounds"] += any(one.right)
            if odds.sum() / (1 + odds.sum()) >= SPLIT_FROM:
                tally["split rightly" if one.right[int(odds.argmax())] else "split wrongly"] += 1
    print(f"Of {len(found)} words, each left out of a fit: {dict(tally)}")


if __name__ == "__main__":
    typer.run(main)

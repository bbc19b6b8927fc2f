"""The tables of both papers, on a local corpus, beside the published figures.

python -m benchmarks.papers DATA INDEX [--model DIR]

INDEX is built from DATA/corpus if it does not exist.
"""

import random
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import compress, product
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.stats import binomtest
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from spacy_relsim import Model, load
from spacy_relsim.building.dictionaries import read_rows
from spacy_relsim.building.recipe import Dictionary
from spacy_relsim.evaluation.correlation import pearson, spearman
from spacy_relsim.measures import trained
from spacy_relsim.measures.catalogue import Choice
from spacy_relsim.measures.untrained import Pair
from spacy_relsim.sources.local import LocalSource
from spacy_relsim.sources.protocol import snippets_of

from . import datasets, wordnet
from .wordnet_measures import wordnet_measures

# Bollegala et al. 2009: Pearson on Miller and Charles (Tables 1 and 2), and Spearman on WS-353 (Table 3).
PUBLISHED = {
    "jaccard": (0.260, None),
    "dice": (0.267, None),
    "overlap": (0.382, None),
    "pmi": (0.549, None),
    "ngd": (0.205, None),
    "sahami-heilman": (0.580, None),
    "codc": (0.694, None),
    "svm-2007": (0.834, None),
    "relational": (0.867, 0.504),
    "Edge counting": (0.664, 0.27),
    "Jiang and Conrath": (0.848, 0.34),
    "Leacock and Chodorow": (None, 0.36),
    "Lin": (0.822, 0.36),
    "Resnik": (0.745, 0.37),
    "Li et al.": (0.891, None),
}
MENAHA_ACCURACY = {"svm-swd": 0.95, "svm-counts": 0.92}
MENAHA_PAIRS = (
    "car-automobile gem-jewel journey-voyage tool-implement midday-noon food-fruit lad-brother "
    "shore-woodland magician-wizard food-rooster"
)
SYNONYM_PAIRS = 2000
_MIN_PAGES = 20


def noun_synonyms(data: Path, source: LocalSource, barred: set[str]) -> list[Pair]:
    """As in section 5: a pair from each synset, in their first sense, and no tested word."""
    draw, pairs = random.Random(0), []
    for row in read_rows(Dictionary(data / "knowledge/oewn.jsonl.xz", "wordnet")):
        words = [
            word
            for word in row["terms"]
            if word.islower() and word not in barred and row["ranks"].get(word) == 1
        ]
        if row["pos"] == "noun" and len(words) > 1:
            counts = source.page_counts([(word,) for word in words])
            used = [word for word, count in zip(words, counts, strict=True) if count >= _MIN_PAGES]
            if len(used) > 1:
                first, second = draw.sample(used, 2)
                pairs.append((first, second))
    return draw.sample(pairs, len(pairs))


def attested(synonyms: list[Pair], source: LocalSource, name: str) -> list[Pair]:
    """Those of which the measure finds a snippet."""
    return list(compress(synonyms, snippets_of(source, synonyms, trained.SETTINGS[name])))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    head, *body = (
        [f"{cell:.3f}" if isinstance(cell, float | np.floating) else str(cell or "") for cell in row]
        for row in rows
    )
    print(
        "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body)),
        end="\n\n",
        flush=True,
    )


def bollegala(model: Model, source: LocalSource, data: Path, synonyms: list[Pair]) -> None:
    rated = [datasets.rated(data, name) for name in ("mc28", "rg65", "ws353")]
    pairs = [[pair[:2] for pair in own] for own in rated]
    choices: dict[str, Choice] = {name: name for name in list(PUBLISHED)[:7]}
    for name in ("svm-2007", "linear"):
        choices[name] = trained.train_measure(name, source, synonyms[:SYNONYM_PAIRS])
    choices["svm-2007, literal"] = trained.train_measure(
        "svm-2007", source, synonyms[:SYNONYM_PAIRS], literal=True
    )
    met = attested(synonyms, source, "relational")[:SYNONYM_PAIRS]
    choices["relational"] = trained.train_measure("relational", source, met)
    choices["relational, θ = 1"] = trained.train_measure("relational", source, met, theta=1)
    choices["relational, literal"] = measure = trained.train_measure("relational", source, met, literal=True)
    print(f"{len(met):,} attested pairs. Eq. 8 chooses θ = {measure.settings.theta}.\n", flush=True)
    choices["relational, the model's clusters"] = "relational"
    scores = {
        name: [model.with_source(source, choice).score_many(own) for own in pairs]
        for name, choice in choices.items()
    }
    scores["ngd"] = [-np.nan_to_num(own, posinf=own[np.isfinite(own)].max()) for own in scores["ngd"]]

    columns = {
        name: (scores[name][0] - scores[name][0].min()) / np.ptp(scores[name][0])
        for name in list(PUBLISHED)[:9]
    }
    rows = [
        (f"{a}-{b}", rating, *(own[n] for own in columns.values()))
        for n, (a, b, rating) in enumerate(rated[0])
    ]
    print_table([("Table 1, scaled to [0, 1]", "people", *columns), *rows])

    with wordnet.opened() as reader:
        for name, similarity in wordnet_measures(reader, model).items():
            values = [np.array([similarity(*pair) for pair in own]) for own in pairs]
            scores[name] = [np.where(np.isfinite(own), own, np.nanmin(own)) for own in values]
    ratings = [np.array([pair.rating for pair in own]) for own in rated]
    summary: list[Sequence[object]] = [
        ("Measure", "MC-28, Pearson", "Published", "RG-65, Pearson", "WS-353, Spearman", "Published")
    ]
    for name, (few, more, many) in scores.items():
        published = PUBLISHED.get(name, (None, None))
        summary.append(
            (
                name,
                pearson(few, ratings[0]),
                published[0],
                pearson(more, ratings[1]),
                spearman(many, ratings[2]),
                published[1],
            )
        )
    print_table(summary)


def menaha(model: Model, source: LocalSource, synonyms: list[Pair]) -> None:
    half, met = SYNONYM_PAIRS // 2, attested(synonyms, source, "svm-swd")
    is_synonym = np.arange(2 * half) < half
    hundred = np.concatenate([np.arange(50), half + np.arange(50)])
    small = StratifiedShuffleSplit(1, test_size=20, random_state=0).split(hundred, is_synonym[hundred])
    few = [(hundred[train], hundred[test]) for train, test in small]
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(is_synonym, is_synonym))
    summary: list[Sequence[object]] = [
        (
            "Table 2, accuracy",
            "Synonyms",
            "80 to train, 20 to test",
            "Published",
            f"Five folds of {2 * half:,} pairs",
        )
    ]
    for (name, published), (kind, own), rates in product(
        MENAHA_ACCURACY.items(), (("attested", met), ("any", synonyms)), (True, False)
    ):
        positives, negatives = own[:half], trained.shuffled(own)[:half]
        evidence = trained.gather(
            name, source, positives + negatives, trained.SETTINGS[name], for_rates=rates
        )
        of_few, of_all = (_accuracy(name, evidence, is_synonym, splits) for splits in (few, folds))
        summary.append((name if rates else f"{name}, literal", kind, of_few, f"{published:.0%}", of_all))

    pairs = [(first, second) for first, second in (pair.split("-") for pair in MENAHA_PAIRS.split())]
    choices: dict[str, Choice] = {name: name for name in ("jaccard", "dice", "overlap", "pmi", "swd")}
    choices["P(synonyms) by svm-swd"] = trained.train_measure("svm-swd", source, positives, negatives)
    columns = [model.with_source(source, choice).score_many(pairs) for choice in choices.values()]
    print_table([("Table 1", *choices), *zip(MENAHA_PAIRS.split(), *columns, strict=True)])
    print_table(summary)


def _accuracy(
    name: str,
    evidence: trained.Evidence,
    is_synonym: np.ndarray,
    splits: Iterable[tuple[np.ndarray, np.ndarray]],
) -> str:
    """Patterns and clusters are learned anew in each split, from its training pairs alone."""
    is_right: list[bool] = []
    for train, test in splits:
        measure = trained.fit(name, evidence.take(train.tolist()), is_synonym[train])
        is_right += ((measure.judge(evidence.take(test.tolist())) >= 0.5) == is_synonym[test]).tolist()
    low, high = binomtest(sum(is_right), len(is_right)).proportion_ci()
    return f"{np.mean(is_right):.1%} ({low:.1%} to {high:.1%})"


def main(data: Path, index: Path, folder: Annotated[Path | None, typer.Option("--model")] = None) -> None:
    relsim = [sys.executable, "cli.py"]
    if not index.exists():
        subprocess.run([*relsim, "index", str(data / "corpus"), "--output", str(index)], check=True)
    model, source = load(folder), LocalSource(index)
    barred = {
        word.lower()
        for name in ("mc30", "rg65", "ws353")
        for pair in datasets.rated(data, name)
        for word in pair[:2]
    }
    synonyms = noun_synonyms(data, source, barred | set(MENAHA_PAIRS.replace("-", " ").split()))
    bollegala(model, source, data, synonyms)
    menaha(model, source, synonyms)
    start = time.perf_counter()
    load().with_source(LocalSource(index), "relational").score_many(
        p[:2] for p in datasets.rated(data, "ws353")
    )
    print(f"Opening the model and the index, and Eq. 3 on WS-353, took {time.perf_counter() - start:.1f} s.")
    start = time.perf_counter()
    options = ["--measure", "relational", "--source", str(index)]
    subprocess.run([*relsim, "evaluate", str(data / "similarity/ws353.tsv"), *options], check=True)
    print(f"The same as a command, with its imports, took {time.perf_counter() - start:.1f} s.")


if __name__ == "__main__":
    typer.run(main)

"""The tables of both papers, on a local corpus, beside the published figures.

python -m benchmarks.papers DATA INDEX      (INDEX is built from DATA/corpus if it does not exist)
"""

import random
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from scipy.stats import binomtest
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from models.wordnet.database import DEBIAN_FOLDER, WordNet
from spacy_relsim import Model, load
from spacy_relsim.evaluation.correlation import pearson, spearman
from spacy_relsim.measures import trained
from spacy_relsim.measures.catalogue import Choice
from spacy_relsim.measures.untrained import Pair
from spacy_relsim.sources.local import LocalSource
from spacy_relsim.sources.protocol import snippets_of

from . import datasets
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


def noun_synonyms(wordnet: WordNet, source: LocalSource, barred: set[str]) -> list[Pair]:
    """As in section 5: a pair from each synset, in their first sense, and no tested word."""
    draw, pairs = random.Random(0), []
    for synset_id, synset in wordnet.synsets.items():
        words = [
            word
            for word in synset.words
            if word.islower() and word not in barred and wordnet.senses[word].get("n", [None])[0] == synset_id
        ]
        if len(words) > 1:
            counts = source.page_counts([(word,) for word in words])
            if (
                len(used := [word for word, count in zip(words, counts, strict=True) if count >= _MIN_PAGES])
                > 1
            ):
                first, second = draw.sample(used, 2)
                pairs.append((first, second))
    return draw.sample(pairs, len(pairs))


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


def bollegala(model: Model, source: LocalSource, data: Path, synonyms: list[Pair], wordnet: Path) -> None:
    rated = [datasets.rated(data, name) for name in ("mc28", "rg65", "ws353")]
    pairs = [[pair[:2] for pair in own] for own in rated]
    choices: dict[str, Choice] = {name: name for name in list(PUBLISHED)[:7]}
    for name in ("svm-2007", "linear"):
        choices[name] = trained.train_measure(name, source, synonyms[:SYNONYM_PAIRS])
    found = snippets_of(source, synonyms, trained.SETTINGS["relational"])
    attested = list(compress(synonyms, found))[:SYNONYM_PAIRS]
    choices["relational"] = trained.train_measure("relational", source, attested)
    choices["relational, θ = 1"] = trained.train_measure("relational", source, attested, theta=1)
    choices["relational, literal"] = measure = trained.train_measure(
        "relational", source, attested, literal=True
    )
    print(f"{len(attested):,} attested pairs. Eq. 8 chooses θ = {measure.settings.theta}.\n", flush=True)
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

    with TemporaryDirectory() as scratch:
        for name, similarity in wordnet_measures(wordnet, Path(scratch), model).items():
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
    half = SYNONYM_PAIRS // 2
    positives, negatives = synonyms[:half], trained.shuffled(synonyms)[:half]
    is_synonym = np.arange(len(positives) + len(negatives)) < len(positives)
    hundred = np.concatenate([np.arange(50), len(positives) + np.arange(50)])
    summary: list[Sequence[object]] = [
        (
            "Table 2, accuracy",
            "80 to train, 20 to test",
            "Published",
            f"Five folds of {len(is_synonym):,} pairs",
        )
    ]
    for name, published in MENAHA_ACCURACY.items():
        evidence = trained.gather(name, source, positives + negatives, trained.SETTINGS[name])
        small = StratifiedShuffleSplit(1, test_size=20, random_state=0).split(hundred, is_synonym[hundred])
        folds = StratifiedKFold(5, shuffle=True, random_state=0).split(is_synonym, is_synonym)
        few = _accuracy(
            name, evidence, is_synonym, [(hundred[train], hundred[test]) for train, test in small]
        )
        summary.append((name, few, f"{published:.0%}", _accuracy(name, evidence, is_synonym, folds)))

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


def main(data: Path, index: Path, wordnet: Path = DEBIAN_FOLDER) -> None:
    relsim = [sys.executable, "cli.py"]
    if not index.exists():
        subprocess.run([*relsim, "index", str(data / "corpus"), "--output", str(index)], check=True)
    model, source = load(), LocalSource(index)
    barred = {
        word.lower()
        for name in ("mc30", "rg65", "ws353")
        for pair in datasets.rated(data, name)
        for word in pair[:2]
    }
    synonyms = noun_synonyms(WordNet(wordnet), source, barred | set(MENAHA_PAIRS.replace("-", " ").split()))
    bollegala(model, source, data, synonyms, wordnet)
    menaha(model, source, synonyms[:SYNONYM_PAIRS])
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

"""What adapting to the three medical collections finds and costs, and how senses fit two other domains.

python -m benchmarks.adaptation DATA [--sample FILE] [--python-docs FOLDER]
"""

import json
import random
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from es_expander.evaluation.beir import read_collection
from spacy_relsim import Model, UnknownTermWarning, load
from spacy_relsim.evaluation.correlation import evaluate
from spacy_relsim.review.table import review_rows

from . import datasets, footprint

COLLECTIONS = ("nfcorpus", "scifact", "med")
SAMPLE = 100
COMMONEST_WORDS = 100


def adapted(texts: Sequence[str], folder: Path) -> Model:
    folder.mkdir()
    (corpus := folder / "corpus.jsonl").write_text(
        "".join(json.dumps({"text": text}) + "\n" for text in texts)
    )
    print(f"{sum(len(text.split()) for text in texts):,} words:", flush=True)
    command = [
        sys.executable,
        "cli.py",
        "train",
        str(corpus),
        "--base",
        "en",
        "-q",
        "-o",
        str(folder / "model"),
    ]
    print(footprint.measure(command))
    return load(folder / "model")


def schwartz_hearst(text: str) -> Iterator[tuple[str, str]]:
    """Schwartz and Hearst 2003, for "long form (short form)": match letters from the right, greedily."""
    for bracket in re.finditer(r" \((\w[^()\s;,]{1,9})[);,]", text):
        short = bracket[1]
        if not any(map(str.isalpha, short)):
            continue
        words = text[max(0, bracket.start() - 300) : bracket.start()].rsplit(". ", 1)[-1].split()
        window = " ".join(words[-min(len(short) + 5, 2 * len(short)) :])
        lower, place = window.lower(), len(window)
        for rank, letter in reversed(list(enumerate(filter(str.isalnum, short.lower())))):
            place = lower.rfind(letter, 0, place)
            while rank == 0 and place > 0 and lower[place - 1].isalnum():
                place = lower.rfind(letter, 0, place)
            if place < 0:
                break
        else:
            long = window[window.rfind(" ", 0, place) + 1 :]
            if len(long) > len(short) and short not in long.split():
                yield short, long


def print_vocabulary(base: Model, model: Model, texts: Sequence[str], data: Path) -> None:
    defined = Counter((short, long.lower()) for text in set(texts) for short, long in schwartz_hearst(text))
    recurring = [pair for pair, count in defined.items() if count > 1]
    with warnings.catch_warnings(category=UnknownTermWarning, action="ignore"):
        for name, scorer in (("base", base), ("adapted", model)):
            found = (scorer.score_many(recurring) >= scorer.threshold).mean()
            print(f"{name}: finds {found:.1%} of {len(recurring):,} abbreviations defined twice or more")
            for rated in ("simlex999", "umnsrs-sim"):
                result = evaluate(scorer, datasets.rated(data, rated))
                print(f"{name}: {rated} Spearman {result.spearman}, coverage {result.coverage:.1%}")


def new_pairs(model: Model) -> list[tuple[str, str, str]]:
    """A random sample of each kind of new pair, with its kind."""
    kinds: dict[str, list[tuple[str, str, str]]] = {}
    for row in review_rows(model):
        kind = row["basis"] if row["basis"] in ("abbreviation", "spelling") else "synonym"
        kinds.setdefault(kind, []).append((kind, row["word1"], row["word2"]))
    print("New pairs:", {kind: len(rows) for kind, rows in kinds.items()})
    return [row for rows in kinds.values() for row in random.Random(0).sample(rows, min(len(rows), SAMPLE))]


def synonyms_of_common_words(base: Model, model: Model) -> list[tuple[str, str, str]]:
    """For the corpus's commonest content words: which models give each synonym, the word and the synonym."""
    known = base.vocabulary
    uses = model.vocabulary.counts[: len(known)] - known.counts
    keys = (known.keys[term] for term in (-uses).argsort(kind="stable"))
    words = (key for key in keys if key.isalpha() and len(key) > 2 and key not in known.stop_words)
    rows = []
    for word in islice(words, COMMONEST_WORDS):
        scorers = {"base": base, "adapted": model}
        for other in sorted({name for scorer in scorers.values() for name, _ in scorer.similar(word)}):
            if given := [name for name, one in scorers.items() if one.score(word, other) >= one.threshold]:
                rows.append(("+".join(given), word, other))
    return rows


def write_sample(rows: list[tuple[str, str, str]], path: Path) -> None:
    """Pairs to label, with no score or source. The sources go into a second file."""
    path.write_text("".join(f"{n}\t{first}\t{second}\n" for n, (_, first, second) in enumerate(rows)))
    Path(f"{path}.sources").write_text("".join(f"{n}\t{row[0]}\n" for n, row in enumerate(rows)))


def main(data: Path, sample: Path | None = None, python_docs: Path | None = None) -> None:
    def documents(*names: str) -> list[str]:
        return [text for name in names for _, text in read_collection(data / "retrieval" / name).documents()]

    with TemporaryDirectory() as folder:
        base, texts = load(), documents(*COLLECTIONS)
        model = adapted(texts, Path(folder, "medicine"))
        print_vocabulary(base, model, texts, data)
        if not sample:
            return
        write_sample(new_pairs(model), sample)
        domains = {"homedepot": documents("homedepot")}
        if python_docs:
            domains["python"] = [path.read_text("utf-8") for path in sorted(python_docs.rglob("*.txt"))]
        for name, own in domains.items():
            rows = synonyms_of_common_words(base, adapted(own, Path(folder, name)))
            write_sample(rows, sample.with_stem(f"{sample.stem}-{name}"))


if __name__ == "__main__":
    typer.run(main)

"""What adapting to the documents of the three medical collections finds, and what it costs.

python -m benchmarks.adaptation DATA [--sample FILE]
"""

import json
import random
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess

from es_expander.evaluation.beir import read_collection
from spacy_relsim import Model, UnknownTermWarning, load
from spacy_relsim.editing.review_table import review_rows
from spacy_relsim.evaluation.correlation import evaluate

from . import datasets, footprint

COLLECTIONS = ("nfcorpus", "scifact", "med")
SAMPLE = 100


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


def write_sample(base: Model, model: Model, texts: Sequence[str], path: Path) -> None:
    """Pairs to label, shuffled, with no score or source. The sources go into a second file."""
    with warnings.catch_warnings(category=UnknownTermWarning, action="ignore"):
        new = [row for row in review_rows(model) if base.score(row["word1"], row["word2"]) < base.threshold]
    print("New synonym pairs:", dict(Counter(row["basis"] for row in new)))
    draw = random.Random(0)
    groups = {
        "relsim": new,
        **{kind: [r for r in new if r["basis"] == kind] for kind in ("spelling", "patterns")},
    }
    sample = [
        (source, row["basis"], row["word1"], row["word2"])
        for source, rows in groups.items()
        for row in draw.sample(rows, min(len(rows), SAMPLE if source == "relsim" else SAMPLE // 2))
    ]
    peer = Word2Vec([simple_preprocess(text) for text in texts], sg=1, workers=2).wv
    nearest = {
        frozenset((word, other)): cosine
        for word in peer.index_to_key
        for other, cosine in peer.most_similar(word, topn=1)
    }
    surest = sorted(nearest, key=nearest.__getitem__, reverse=True)[: len(new)]
    sample += [("word2vec", "", min(pair), max(pair)) for pair in draw.sample(surest, SAMPLE)]
    draw.shuffle(sample)
    path.write_text("".join(f"{n}\t{first}\t{second}\n" for n, (*_, first, second) in enumerate(sample)))
    path.with_suffix(".sources").write_text(
        "".join(f"{n}\t{row[0]}\t{row[1]}\n" for n, row in enumerate(sample))
    )


def main(data: Path, sample: Path | None = None) -> None:
    texts = [
        text for name in COLLECTIONS for _, text in read_collection(data / "retrieval" / name).documents()
    ]
    with TemporaryDirectory() as folder:
        adapted(texts[::10], Path(folder, "tenth"))
        base, model = load(), adapted(texts, Path(folder, "all"))
        print_vocabulary(base, model, texts, data)
        if sample:
            write_sample(base, model, texts, sample)


if __name__ == "__main__":
    typer.run(main)

"""How often a term's first neighbour can stand in for it, beside spaCy's nearest word.

python -m benchmarks.neighbours DRAFT [--vectors en_core_web_lg]     writes the pairs to label
python -m benchmarks.neighbours benchmarks/neighbours.tsv            counts the labels
"""

import csv
import random
from pathlib import Path

import typer
from scipy.stats import binomtest

from spacy_relsim import load

from . import quality

COMMONEST, SAMPLE = 5_000, 200


def main(labels: Path, vectors: str = "en_core_web_lg") -> None:
    """The file has `term`, `neighbour` and `usable` (1 or 0). It does not say who proposed which."""
    model = load()
    vocabulary = model.vocabulary
    common = [name for name in vocabulary.names[:COMMONEST] if name.lower() not in vocabulary.stop_words]
    terms = (draw := random.Random(0)).sample(common, SAMPLE)
    systems = {"relsim": quality.relsim_system(model), "spaCy": quality.spacy_system(vectors, model)}
    proposed = {
        name: [(term, system.top_five(term)[0]) for term in terms] for name, system in systems.items()
    }
    if not labels.exists():
        pairs = sorted({pair for own in proposed.values() for pair in own})
        rows = (f"{term}\t{neighbour}\t\n" for term, neighbour in draw.sample(pairs, len(pairs)))
        labels.write_text("term\tneighbour\tusable\n" + "".join(rows))
        return
    with labels.open() as file:
        usable = {
            (row["term"], row["neighbour"]): int(row["usable"])
            for row in csv.DictReader(file, delimiter="\t")
        }
    for name, own in proposed.items():
        for kind, chosen in (("all", own), ("not names", [pair for pair in own if pair[0].islower()])):
            result = binomtest(sum(usable[pair] for pair in chosen), len(chosen))
            low, high = result.proportion_ci()
            print(
                f"{name}, {kind}: {result.k} of {result.n}, {result.statistic:.1%} ({low:.0%} to {high:.0%})"
            )


if __name__ == "__main__":
    typer.run(main)

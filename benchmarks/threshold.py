"""How often two terms that reach the threshold mean the same: words, names and phrases.

python -m benchmarks.threshold DRAFT                        writes the pairs to label
python -m benchmarks.threshold benchmarks/threshold.tsv     counts the labels
"""

import csv
import random
from pathlib import Path

import typer
from scipy.stats import binomtest

from spacy_relsim import Model, load

KINDS, SAMPLE = ("words", "names", "phrases"), 100


def kind_of(first: str, second: str) -> str:
    if not (first.islower() and second.islower()):
        return "names"
    return "phrases" if " " in first + second else "words"


def drawn_pairs(model: Model) -> list[tuple[str, str]]:
    """A random term or rare name, and a random one of the synonyms that `similar` gives for it."""
    knowledge, draw = model.parts.knowledge, random.Random(0)
    assert knowledge
    pairs: dict[str, list[tuple[str, str]]] = {kind: [] for kind in KINDS}
    while min(map(len, pairs.values())) < SAMPLE:
        # Half are the corpus's terms, though the rare names outnumber them.
        entry = draw.randrange(*draw.choice([(0, len(model)), (len(model), len(knowledge.sense_starts) - 1)]))
        term = model.resolver.of_entry(entry).name
        if synonyms := [other for other, score in model.similar(term) if score >= model.threshold]:
            pair = term, draw.choice(synonyms)
            pairs[kind_of(*pair)].append(pair)
    return [pair for own in pairs.values() for pair in own[:SAMPLE]]


def main(labels: Path) -> None:
    """The file has `first`, `second` and `same` (1 or 0)."""
    if not labels.exists():
        rows = (f"{first}\t{second}\t\n" for first, second in drawn_pairs(load()))
        labels.write_text("first\tsecond\tsame\n" + "".join(rows), encoding="utf-8")
        return
    with labels.open(encoding="utf-8") as file:
        labelled = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for kind in KINDS:
        own = [int(row["same"]) for row in labelled if kind_of(row["first"], row["second"]) == kind]
        low, high = binomtest(sum(own), len(own)).proportion_ci()
        print(f"{kind}: {sum(own)} of {len(own)} ({low:.0%} to {high:.0%})")


if __name__ == "__main__":
    typer.run(main)

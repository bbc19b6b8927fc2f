"""Substitutes in context, through the spaCy pipe: SemEval-2007 task 10 and CoInCo.

python -m benchmarks.substitutes DATA [--model DIR] [--sets NAME]...
"""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import spacy
import typer

from spacy_relsim import UnknownTermWarning
from spacy_relsim.building.fit_substitutes import Substitution, targets

from . import datasets

REPORTED = ["semeval07-test", "coinco-test"]
PIPELINES = {
    "`en_core_web_sm`": ("en_core_web_sm", True),
    "`spacy.blank`": (None, True),
    "`context=False`": (None, False),
}


def generalised_average_precision(ranked: Sequence[str], gold: Mapping[str, int]) -> float:
    """GAP (Kishida 2005): average precision, in which a substitute counts by its votes."""

    def summed(votes: Sequence[int]) -> float:
        return float((np.cumsum(votes) / np.arange(1, len(votes) + 1))[np.array(votes) > 0].sum())

    return summed([gold.get(one, 0) for one in ranked]) / summed(sorted(gold.values(), reverse=True))


def measure(nlp: spacy.Language, items: Sequence[Substitution]) -> tuple[list[float], list[bool]]:
    """Each item's GAP over its one-word candidates, as published, and whether its first guess is gold."""
    key = nlp.get_pipe("relsim").scorer.vocabulary.key  # type: ignore[attr-defined]
    gaps, hits = [], []
    for item, token in zip(items, targets(nlp, items), strict=True):
        if gold := {one: votes for one, votes in item.gold.items() if datasets.is_one_word(one)}:
            candidates = sorted(filter(datasets.is_one_word, set(item.candidates)))
            gaps.append(
                generalised_average_precision(sorted(candidates, key=token._.relsim, reverse=True), gold)
            )
        hits.append(any(key(first) in map(key, item.gold) for first, _ in token._.relsim_similar(1)))
    return gaps, hits


def main(data: Path, model: str | None = None, sets: list[str] = REPORTED) -> None:
    warnings.simplefilter("ignore", UnknownTermWarning)
    print(f"| GAP; first suggestion | {' | '.join(sets)} |\n|---|{'---|' * len(sets)}")
    for title, (name, use_context) in PIPELINES.items():
        nlp = spacy.load(name) if name else spacy.blank("en")
        nlp.add_pipe("relsim", config={"model": model, "context": use_context})
        cells = [
            "; ".join(f"{np.mean(own):.3f} ± {1.96 * np.std(own) / len(own) ** 0.5:.3f}" for own in measured)
            for measured in (measure(nlp, datasets.substitutions(data, one)) for one in sets)
        ]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)

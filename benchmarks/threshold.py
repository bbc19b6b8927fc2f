"""How far the threshold can be trusted: the pairs that reach it, everyday pairs, and `group` on real lists.

python -m benchmarks.threshold DATA LABELS [--model DIR]

Pairs that LABELS lacks are added to it, to be labelled 1 if they mean the same and else 0. Then run it again.
"""

import csv
import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import typer
from scipy.stats import binomtest
from sklearn.cluster import AgglomerativeClustering
from wordfreq import top_n_list

from spacy_relsim import Model, load
from spacy_relsim.readers.encoder import read_encoder

from .quality import MINILM

Pair = tuple[str, str]

EVERYDAY = Path(__file__).with_name("everyday.tsv")
SAMPLE, COMMONEST = 300, 10_000
MINILM_CUT = 0.9


def common_pairs(model: Model, seed: int = 1) -> list[Pair]:
    """A random sample of all those at the threshold."""
    common = set(map(model.vocabulary.key, top_n_list(model.lang, COMMONEST)))
    pairs = [pair for pair in model.synonym_names() if common.issuperset(map(model.vocabulary.key, pair))]
    return random.Random(seed).sample(sorted(pairs), SAMPLE)


def rare_pairs(model: Model, seed: int = 1) -> list[Pair]:
    """A random rare word, name or phrase, and a random one of the synonyms that `similar` gives for it."""
    knowledge, draw, pairs = model.parts.knowledge, random.Random(seed), list[Pair]()
    assert knowledge
    while len(pairs) < SAMPLE:
        # Half are the corpus's terms, though the rare names outnumber them.
        edges = [(COMMONEST, knowledge.term_count), (knowledge.term_count, len(knowledge.sense_starts) - 1)]
        term = model.resolver.of_entry(draw.randrange(*edges[len(pairs) % 2])).name
        if synonyms := [other for other, score in model.similar(term) if score >= model.threshold]:
            pairs.append((term, draw.choice(synonyms)))
    return pairs


def minilm_groups(terms: Sequence[str]) -> list[list[str]]:
    grouper = AgglomerativeClustering(
        None, metric="cosine", linkage="complete", distance_threshold=1 - MINILM_CUT
    )
    numbers = grouper.fit_predict(read_encoder(MINILM)(terms))
    return [[terms[at] for at in np.flatnonzero(numbers == number).tolist()] for number in set(numbers)]


def merges(groups: list[list[str]]) -> list[Pair]:
    """Those that only fold case are too easy to count."""
    return [
        (one, other)
        for group in groups
        for one, other in combinations(group, 2)
        if one.lower() != other.lower()
    ]


def read_labels(path: Path) -> dict[Pair, str]:
    with path.open(encoding="utf-8") as file:
        return {
            (one, other): same
            for one, other, same in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        }


def share(title: str, hits: Sequence[bool]) -> str:
    low, high = binomtest(sum(hits), len(hits)).proportion_ci()
    return f"{title}: {sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({low:.0%} to {high:.0%})"


def main(data: Path, labels: Path, model: Path | None = None) -> None:
    own, everyday = load(model), read_labels(EVERYDAY)
    is_merged = own.score_many(everyday) >= own.threshold
    for title, label in (("Everyday synonyms found", "1"), ("Near misses merged", "0")):
        print(share(title, is_merged[np.array(list(everyday.values())) == label].tolist()))
    lists = [
        list(dict.fromkeys(path.read_text("utf-8").splitlines())) for path in sorted(data.glob("lists/*"))
    ]
    samples = {
        "Common words": common_pairs(own),
        "Rare words and phrases": rare_pairs(own),
        "Merges in the lists": [pair for terms in lists for pair in merges(own.group(terms))],
        "MiniLM's merges": [pair for terms in lists for pair in merges(minilm_groups(terms))],
    }
    labels.touch()
    known = read_labels(labels)
    if missing := sorted({pair for pairs in samples.values() for pair in pairs} - known.keys()):
        random.Random(0).shuffle(missing)
        with labels.open("a", encoding="utf-8") as file:
            file.writelines(f"{one}\t{other}\t\n" for one, other in missing)
        raise SystemExit(f"Label the {len(missing)} new rows of {labels}.")
    for title, pairs in samples.items():
        print(share(title, [known[pair] == "1" for pair in pairs]))


if __name__ == "__main__":
    typer.run(main)

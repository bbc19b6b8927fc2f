"""Agreement with people, and opposites told from synonyms, beside spaCy's vectors and MiniLM.

python -m benchmarks.quality DATA [--vectors en_core_web_lg] [--model DIR]
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import spacy
import typer
from scipy.stats import bootstrap, mannwhitneyu

from spacy_relsim import Model, UnknownTermWarning, load
from spacy_relsim.embeddings.space import unit
from spacy_relsim.evaluation.correlation import Correlation, pearson, spearman
from spacy_relsim.readers.encoder import read_encoder
from spacy_relsim.readers.vectors import read_vectors

from . import datasets, wordnet

COMMONEST = 15_000
MINILM = "Xenova/all-MiniLM-L6-v2"  # its int8 ONNX weights
RATED_SETS = {
    "simlex999": ("SimLex-999, Spearman", spearman),
    "mc30": ("MC-30, Pearson", pearson),
    "ws353": ("WS-353, Spearman", spearman),
    "ws353-sim": ("WS-353 similarity subset, Spearman", spearman),
    "rg65": ("RG-65, Spearman", spearman),
    "umnsrs-sim": ("UMNSRS (medical), Spearman", spearman),
    "card660": ("CARD-660 (rare words), Spearman", spearman),
    "wikisrs-sim": ("WikiSRS similarity (names), Spearman", spearman),
    "ehr-rel-b": ("EHR-Rel B (clinical phrases), Spearman (tuned on)", spearman),
    "bird": ("BiRD (two-word phrases), Spearman (tuned on)", spearman),
    "simverb3500": ("SimVerb-3500, Spearman (tuned on)", spearman),
    "men3000": ("MEN, Spearman (tuned on)", spearman),
}


@dataclass(frozen=True)
class System:
    scores: Callable[[Sequence[tuple[str, str]]], np.ndarray]
    top_five: Callable[[str], list[str]]


def relsim_system(model: Model) -> System:
    def scores(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        with warnings.catch_warnings(category=UnknownTermWarning, action="ignore"):
            return model.score_many(pairs)

    return System(scores, lambda word: [term for term, _ in model.similar(word, 5)])


def spacy_system(pipeline: str, model: Model) -> System:
    """Its neighbours come from the model's terms, or case and inflection would fill its top five."""
    nlp = spacy.load(pipeline)
    table = dict(read_vectors(pipeline))
    words = [name for name in model.vocabulary.names[: model.metadata.common_terms] if name in table]
    matrix = unit(np.array([table[word] for word in words]))

    def scores(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        first, second = (
            unit(np.array([nlp.make_doc(text).vector for text in side])) for side in zip(*pairs, strict=True)
        )
        return (first * second).sum(axis=1)

    def top_five(word: str) -> list[str]:
        nearest = np.argsort(-(matrix @ nlp.make_doc(word).vector))[:10]
        return [words[row] for row in nearest if words[row] not in word.split()][:5]

    return System(scores, top_five)


def encoder_system(model: Model, name: str = MINILM) -> System:
    encode = read_encoder(name)
    words = model.vocabulary.names[: 2 * COMMONEST]
    matrix, rows = unit(encode(words)), {word: row for row, word in enumerate(words)}

    def scores(pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return np.vecdot(*(unit(encode(side)) for side in zip(*pairs, strict=True)))

    def top_five(word: str) -> list[str]:
        vector = matrix[rows[word]] if word in rows else encode([word])[0]
        return [words[row] for row in np.argsort(-(matrix @ vector))[:6] if words[row] != word][:5]

    return System(scores, top_five)


def table(systems: dict[str, System], model: Model, data: Path) -> str:
    """`model` sets the vocabulary, so that all systems are asked the same."""
    rows = [["", *systems], ["---"] * (len(systems) + 1)]
    for name, (title, correlate) in RATED_SETS.items():
        rated = datasets.rated(data, name)
        pairs, ratings = [pair[:2] for pair in rated], np.array([pair.rating for pair in rated])
        rows.append([title, *(str(correlate(system.scores(pairs), ratings)) for system in systems.values())])

    test = datasets.labelled(data, "antsyn", "test")
    known = [row for row in test if row[0] in model and row[1] in model]
    is_synonym = np.array([label == "synonym" for *_, label in known])
    title = f"Synonym against antonym, AUC ({len(known) / len(test):.0%} of `antsyn` test rows are known)"
    rows.append(
        [
            title,
            *(str(auc(system.scores([row[:2] for row in known]), is_synonym)) for system in systems.values()),
        ]
    )

    antonyms, find = wordnet.antonyms(), model.vocabulary.find
    words = [
        word
        for word in [name for name in model.vocabulary.names if " " not in name][:COMMONEST]
        if word.lower() in antonyms
    ]

    def share_with_antonym(system: System) -> float:
        return float(
            np.mean(
                [
                    bool({*map(find, antonyms[word.lower()])} & {*map(find, system.top_five(word))})
                    for word in words
                ]
            )
        )

    title = f"WordNet antonym in the top 5 ({len(words):,} of the {COMMONEST:,} commonest words have one)"
    rows.append([title, *(f"{share_with_antonym(system):.1%}" for system in systems.values())])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def auc(scores: np.ndarray, is_positive: np.ndarray) -> Correlation:
    def area(positives: np.ndarray, negatives: np.ndarray) -> float:
        return mannwhitneyu(positives, negatives).statistic / len(positives) / len(negatives)

    samples = scores[is_positive], scores[~is_positive]
    interval = bootstrap(samples, area, n_resamples=1000, method="percentile", rng=0).confidence_interval
    return Correlation(area(*samples), *interval)


def main(data: Path, vectors: str = "en_core_web_lg", model: Path | None = None) -> None:
    own = load(model)
    systems = {
        "relsim": relsim_system(own),
        f"spaCy {Path(vectors).name}": spacy_system(vectors, own),
        "MiniLM": encoder_system(own),
    }
    print(table(systems, own, data))


if __name__ == "__main__":
    typer.run(main)

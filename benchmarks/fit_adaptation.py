"""Fits the weights of adapting to `models/labels/en/in-domain.tsv`, and writes them into the package.

python -m benchmarks.fit_adaptation DATA PYTHON_DOCS [--unlabelled FILE] [--model DIR]

The 100 commonest words of each corpus are never fitted to. They are reported on.
"""

import csv
import json
import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from spacy_relsim import Model, load
from spacy_relsim.adaptation import weights
from spacy_relsim.adaptation.domain_senses import MIN_FIT
from spacy_relsim.adaptation.equivalents import near_synonyms, used_alike
from spacy_relsim.adaptation.new_terms import add_terms
from spacy_relsim.adaptation.sense_evidence import SenseEvidence
from spacy_relsim.adaptation.usage import Usage
from spacy_relsim.adaptation.weights import Features
from spacy_relsim.corpus.pipeline import index_corpus
from spacy_relsim.editing.draft import Draft
from spacy_relsim.work import working

from . import datasets

LABELS = Path(__file__).parents[1] / "models/labels/en/in-domain.tsv"
REPORTED_WORDS, _FITTED_WORDS = 100, 250
_CLOSE, _EQUIVALENTS = 0.65, 200  # the score from which a pair is asked about; how many of those to ask
_PENALTY = 0.02
_WORTH_OF_A_SYNONYM = 2  # to lose one that fits costs more than to keep one that does not


class Pair(NamedTuple):
    word: str
    other: str
    is_reported: bool
    row: int
    other_row: int | None
    as_equivalents: Features | None = None


class Corpus:
    def __init__(self, base: Model, texts: Sequence[str]) -> None:
        assert base.parts.knowledge and base.parts.context
        self.base, settings = base, base.metadata.settings.changed(min_count=3)
        with working() as work:
            index, own, work = index_corpus(texts, base.vocabulary.names, settings, work)
            draft = Draft(base)
            usage = Usage.of(draft, index, own, add_terms(draft, own), settings.seed, work)
            self.evidence = SenseEvidence(base, base.parts.knowledge, base.parts.context, usage, work)
            near = list(near_synonyms(base, usage, *used_alike(base, usage, work)))
        self._terms, self._row_of = (
            usage.readings,
            {t.id: row for row, t in enumerate(usage.readings) if t.id >= 0},
        )
        plain = (row for row, key in enumerate(own.keys) if key.isalpha() and len(key) > 2)
        words = (row for row in plain if usage.is_content[row] and self._terms[row].id >= 0)
        self._ranks = {row: rank for rank, row in enumerate(words)}
        self.equivalents = [self._pair(one, self._terms[other].name, own) for one, other, own in near]

    def close_pairs(self) -> Iterator[Pair]:
        for row in islice(self._ranks, REPORTED_WORDS + _FITTED_WORDS):
            least = self.base.threshold if self._ranks[row] < REPORTED_WORDS else _CLOSE
            similar = self.base.similar(self._terms[row].name)
            yield from (self._pair(row, other) for other, score in similar if score >= least)

    def labelled(self, word: str, other: str) -> Pair | None:
        row = self._row_of.get(self.base.resolver.resolve(word).id)
        return None if row is None else self._pair(row, other)

    def _pair(self, row: int, other: str, features: Features | None = None) -> Pair:
        is_reported = self._ranks.get(row, REPORTED_WORDS) < REPORTED_WORDS
        other_row = self._row_of.get(self.base.resolver.resolve(other).id)
        return Pair(self._terms[row].name, other, is_reported, row, other_row, features)


Example = tuple[Corpus, Pair, bool]


def fit_senses(examples: Sequence[Example]) -> dict[str, float]:
    """Such that a synonym fits just where the senses that it shares with the word are the likely ones."""
    cases, names = [], []
    for corpus, pair, fits in examples:
        concepts, features, _ = corpus.evidence.sense_features(pair.row)
        its = corpus.base.resolver.senses(corpus.base.resolver.resolve(pair.other))
        if 0 < sum(is_shared := [concept in its for concept in concepts]) < len(concepts):
            names = list(features)
            cases.append(
                (np.column_stack(list(features.values())), np.array(is_shared) == fits, 1 if fits else 0.5)
            )

    def loss(values: np.ndarray) -> float:
        likelihood = sum(w * np.log(0.1 + softmax(rows @ values) @ agrees) for rows, agrees, w in cases)
        return _PENALTY * values @ values - likelihood

    return dict(zip(names, minimize(loss, np.ones(len(names))).x.round(3).tolist(), strict=True))


def synonym_features(corpus: Corpus, pair: Pair, of_senses: dict[str, float]) -> Features:
    concepts, features, _ = corpus.evidence.sense_features(pair.row)
    chances = softmax(sum(w * features[name] for name, w in of_senses.items())) if concepts else []
    other = corpus.base.resolver.resolve(pair.other)
    return corpus.evidence.synonym_features(
        pair.row, dict(zip(concepts, chances, strict=True)), other, pair.other_row
    )


def fit_logistic(
    question: str, examples: Sequence[tuple[Features, bool, bool]], worth: float = 1
) -> dict[str, float]:
    """Each example has its features, its label, and whether it is reported on. A fitting one has `worth`."""
    rows = np.array([list(features.values()) for features, _, _ in examples], float)
    labels, is_reported = np.array([one[1:] for one in examples]).T
    fitted = LogisticRegression(
        C=1 / _PENALTY, fit_intercept=False, max_iter=2000, class_weight={0: 1, 1: worth}
    )
    fitted.fit(rows[~is_reported], labels[~is_reported])
    kept = expit(fitted.decision_function(rows[~is_reported & labels])) >= MIN_FIT
    print(f"{question}: fitted to {(~is_reported).sum():,} pairs; {kept.mean():.0%} of the fitting are kept")
    if is_reported.sum() >= REPORTED_WORDS:
        before = np.array([weights.log_odds(question, one[0]) for one in examples])
        for name, odds in (("before", before), ("now", fitted.decision_function(rows))):
            area = roc_auc_score(labels[is_reported], odds[is_reported])
            fits, is_kept = labels[is_reported], expit(odds[is_reported]) >= MIN_FIT
            print(f"  {name}, on {len(fits)}: AUC {area:.3f}, {fits[is_kept].mean():.0%} of the kept fit;")
            print(f"    {is_kept[fits].mean():.0%} of the fitting are kept")
    return dict(zip(examples[0][0], fitted.coef_[0].round(3).tolist(), strict=True))


def uses_of(word: str, text: str) -> str:
    """A few, for the labeller."""
    found = [match.start() for match in re.finditer(rf"\b{re.escape(word)}s?\b", text)]
    places = random.Random(0).sample(found, min(3, len(found)))
    return " | ".join(" ".join(text[max(0, at - 35) : at + 45].split()[1:-1]) for at in places)


def main(data: Path, python_docs: Path, unlabelled: Path | None = None, model: Path | None = None) -> None:
    base, examples, equivalents, asked = load(model), [], [], []
    with LABELS.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = {(row["corpus"], row["word"], row["other"]): row["fits"] == "yes" for row in rows}
    for name, texts in datasets.domains(data, python_docs).items():
        corpus = Corpus(base, texts)
        if unlabelled:
            drawn = random.Random(0).sample(corpus.equivalents, min(_EQUIVALENTS, len(corpus.equivalents)))
            pairs = {one[:2] for one in (*corpus.close_pairs(), *drawn) if (name, *one[:2]) not in labels}
            text = " ".join(texts).lower()
            uses = {word: uses_of(word.lower(), text) for word in {word for word, _ in pairs}}
            asked += [f"{name}\t{word}\t{other}\t{uses[word]}\n" for word, other in sorted(pairs)]
        known = {one[:2]: one for one in corpus.equivalents}
        for (own, word, other), fits in labels.items():
            if own == name and (near := known.get((word, other))):
                equivalents.append((near.as_equivalents or {}, fits, near.is_reported))
            if own == name and base.score(word, other) >= _CLOSE and (pair := corpus.labelled(word, other)):
                examples.append((corpus, pair, fits))
    if unlabelled:
        unlabelled.write_text("".join(asked), encoding="utf-8")
        return
    of_senses = fit_senses([one for one in examples if not one[1].is_reported])
    synonyms = [(synonym_features(c, pair, of_senses), fits, pair.is_reported) for c, pair, fits in examples]
    fitted = {
        "fit": fit_logistic("fit", synonyms, _WORTH_OF_A_SYNONYM),
        "equivalent": fit_logistic("equivalent", equivalents),
    }
    weights.PATH.write_text(json.dumps({"sense": of_senses, **fitted}, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)

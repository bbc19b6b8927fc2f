"""Gathers what the page shows."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from scipy import sparse

from ..errors import RelsimError, UnknownTermWarning
from ..measures.theta import try_thetas
from ..measures.trained import SETTINGS
from ..model.explanation import Explanation
from ..model.relations import Relation
from ..readers.pairs import read_rated_pairs
from ..scoring.model import StoredModel
from ..sources.pattern_counts import PatternReader, frequent_patterns
from ..sources.protocol import Source, snippets_of
from . import plots
from .correlation import evaluate

_SHOWN_RELATIONS = {
    Relation.SYNONYM: "synonym",
    Relation.ANTONYM: "antonym",
    Relation.BROADER: "broader or narrower",
    Relation.SIBLING: "sibling",
}
_CLUSTERS_SHOWN = 8
_PATTERNS_SHOWN = 4
_PAIRS_FOR_THETA = 2000


def render(model: StoredModel, ratings: Sequence[Path] = (), source: Source | None = None) -> str:
    """Returns the HTML page about `model`, with a plot for each file of `ratings`.

    The plots against θ use the patterns in `source`, or else those that the model stores.
    """
    pairs = dict.fromkeys([*model.synonym_names(), *(one[:2] for one in model.decisions)])
    synonyms = [one for one in starmap(model.explain, pairs) if one.score >= model.threshold]
    synonyms.sort(key=lambda one: (not one.is_learned, -one.score * min(one.snippets, 20), -one.score))
    language = model.vocabulary.language
    if not ratings and (own := language.file(language.ratings)):
        ratings = [own]
    template = Environment(loader=PackageLoader("spacy_relsim", "evaluation"), autoescape=True).get_template(
        "page.html"
    )
    return template.render(
        model=model,
        box=plots,
        clusters=_strongest_clusters(model),
        theta_plots=_theta_plots(synonyms[:_PAIRS_FOR_THETA], source),
        has_source=source is not None,
        rating_plots=[_rating_plot(model, path) for path in ratings],
        synonyms=[
            [one.first, one.second, round(one.score, 2), one.basis, one.snippets, one.patterns]
            for one in synonyms
        ],
    )


def _strongest_clusters(model: StoredModel) -> dict[str, list[dict[str, Any]]]:
    """For each relation, the clusters with a cue for it whose log-odds most favour it over every other."""
    patterns, votes = model.parts.patterns, model.parts.clusters.votes.astype(np.float32)

    def strongest(relation: Relation) -> Iterator[dict[str, Any]]:
        is_cue = np.ones(len(patterns.mu), bool)  # format 1 marks none
        if patterns.cues is not None:
            is_cue = np.isin(patterns.cues[:, 0], [relation, relation.inverse])
        leads = votes[:, relation] - np.delete(votes, relation, axis=1).max(axis=1)
        leads *= np.bincount(patterns.clusters, is_cue) > 0
        for cluster in np.argsort(-leads)[: min(_CLUSTERS_SHOWN, int((leads > 0).sum()))]:
            own = np.flatnonzero(patterns.clusters == cluster)
            cues = own[is_cue[own]]
            best = cues[np.argsort(patterns.mu[cues])[::-1][:_PATTERNS_SHOWN]]
            yield {
                "lead": leads[cluster],
                "size": len(own),
                "patterns": [(patterns.shown[n], patterns.mu[n]) for n in best],
            }

    return {label: list(strongest(relation)) for relation, label in _SHOWN_RELATIONS.items()}


def _theta_plots(synonyms: Sequence[Explanation], source: Source | None) -> list[plots.Plot]:
    if source is None:
        ids: dict[str, int] = {}
        cells = [
            (row, ids.setdefault(text, len(ids)), count)
            for row, one in enumerate(synonyms)
            for text, count in one.patterns
        ]
        rows, columns, counts = np.array(cells, np.int32).reshape(-1, 3).T
        frequencies = sparse.csr_array(
            (counts.astype(np.float32), (rows, columns)), shape=(len(synonyms), len(ids))
        )
    else:
        settings = SETTINGS["relational"]
        found = snippets_of(source, [(one.first, one.second) for one in synonyms], settings)
        if not (texts := frequent_patterns(found, settings)):
            raise RelsimError(
                "No pattern connects the model's synonyms often enough in this source. Leave it out."
            )
        frequencies = PatternReader(texts, settings).frequencies(found)
    if not frequencies.nnz:
        return []
    thetas, means, sparsities = zip(*try_thetas(frequencies), strict=True)
    return [
        plots.plot("Mean Eq. 3 score of synonyms", "θ", "score", thetas, means),
        plots.plot("Clusters with a single pattern", "θ", "share", thetas, sparsities),
    ]


def _rating_plot(model: StoredModel, path: Path) -> plots.Plot:
    rated = read_rated_pairs(path)
    result = evaluate(model, rated)
    with warnings.catch_warnings(category=UnknownTermWarning, action="ignore"):
        scores = model.score_many(pair[:2] for pair in rated).tolist()
    known = f"{result.coverage:.0%} of {len(rated):,} pairs known"
    title = f"{path.stem}: Spearman {result.spearman or 'undefined'}, {known}"
    names = [f"{pair.first} / {pair.second}" for pair in rated]
    return plots.plot(title, "human rating", "score", [pair.rating for pair in rated], scores, names)

"""Search with a model adapted to each collection, beside tuned RM3 and dense retrieval.

python -m benchmarks.retrieval DATA --url http://127.0.0.1:9255
"""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

import numpy as np
import typer
from scipy.stats import bootstrap

from es_expander.backend.server import Server, connect
from es_expander.evaluation.beir import Collection, read_collection
from es_expander.evaluation.compare import (
    MEASURES,
    Comparison,
    Run,
    compare,
    per_query,
    plain_query,
    scratch_index,
    search_all,
)
from models.build import fetched
from spacy_relsim import train
from spacy_relsim.embeddings.space import unit
from spacy_relsim.readers.encoder import read_encoder

from .rm3 import GRID, RM3, Setting
from .search import COLLECTIONS, print_changes, run_with

DENSE = "sentence-transformers/all-MiniLM-L6-v2"
TUNING_SPLITS = {"homedepot": "dev", "nfcorpus": "dev", "scifact": "train"}
TUNING_QUERIES = 400  # of each


def tuned_rm3(server: Server, indices: dict[str, str], data: Path) -> dict[str, Setting]:
    """For each measure, the setting with the best mean gain on the development queries."""
    results: dict[Setting, list[dict[str, Comparison]]] = {setting: [] for setting in GRID}
    for name, split in TUNING_SPLITS.items():
        collection, index = read_collection(data / "retrieval" / name, split), indices[name]
        collection = replace(collection, queries=dict(islice(collection.queries.items(), TUNING_QUERIES)))
        plain, peer = search_all(server, index, collection, plain_query), RM3(server, index)
        for setting, own in results.items():
            own.append(
                compare(
                    collection, plain, search_all(server, index, collection, partial(peer.expand, setting))
                )
            )

    def gain(measure: str, setting: Setting) -> float:
        return mean(result[measure].change or 0 for result in results[setting])

    return {measure: max(GRID, key=partial(gain, measure)) for measure in MEASURES}


def dense_run(collection: Collection) -> Run:
    encode = read_encoder(fetched(DENSE))
    keys, texts = zip(*collection.documents(), strict=True)
    cosines = unit(encode(list(collection.queries.values()))) @ unit(encode(texts)).T
    return {
        query: [keys[row] for row in np.argsort(-own)[:100]]
        for query, own in zip(collection.queries, cosines, strict=True)
    }


def print_interval(title: str, collections: list[Collection], runs: list[list[Run]]) -> None:
    """Of one system's mean gain less another's. Each collection has the plain run, and then those two."""
    for measure in MEASURES:
        lead = []
        for collection, own in zip(collections, runs, strict=True):
            plain, first, second = (per_query(collection, run)[measure] for run in own)
            lead.append((first - second) / plain.mean())

        def mean_lead(*samples: np.ndarray, axis: int) -> np.ndarray:
            return np.mean([sample.mean(axis=axis) for sample in samples], axis=0)

        low, high = bootstrap(
            lead, mean_lead, n_resamples=2000, method="percentile", rng=0
        ).confidence_interval
        print(f"{title}, {measure}: 95% interval {low:+.1%} to {high:+.1%}")


def main(data: Path, url: str = "http://127.0.0.1:9255") -> None:
    server = connect(url)
    collections = {name: read_collection(data / "retrieval" / name) for name in COLLECTIONS}
    results: dict[str, dict[str, dict[str, Comparison]]] = {}
    compared: dict[str, list[list[Run]]] = {}
    with ExitStack() as stack:
        indices = {
            name: stack.enter_context(scratch_index(server, collection, {"analyzer": "english"}))
            for name, collection in collections.items()
        }
        settings = tuned_rm3(server, indices, data)
        print(settings, flush=True)
        for name, collection in collections.items():
            index, model = indices[name], train((text for _, text in collection.documents()), base="en")
            search, rm3 = partial(search_all, server, index, collection), RM3(server, index)
            plain, ours = search(plain_query), run_with(server, index, collection, model, ranking="feedback")
            peers = {
                f"RM3, tuned for {measure}": search(partial(rm3.expand, own))
                for measure, own in settings.items()
            }
            runs = {
                "Adapted model, `feedback`": ours,
                "Adapted model, `blend`": run_with(server, index, collection, model),
                **peers,
                "Dense retrieval, all-MiniLM-L6-v2": dense_run(collection),
            }
            for system, run in runs.items():
                results.setdefault(system, {})[name] = compare(collection, plain, run)
            for system, run in {"the plain query": plain, **peers}.items():
                compared.setdefault(system, []).append([plain, ours, run])
    print_changes(results)
    for system, own_runs in compared.items():
        print_interval(f"`feedback` over {system}", list(collections.values()), own_runs)


if __name__ == "__main__":
    typer.run(main)

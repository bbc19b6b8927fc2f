"""Search with and without expansion on a live server with stemmers, beside its peers.

python -m benchmarks.search DATA --url http://127.0.0.1:9255 [--keep DIR] [--only PATTERN]
"""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import typer
from scipy.stats import bootstrap

from es_expander import Expander
from es_expander.backend.connecting import connect
from es_expander.backend.server import TIMEOUT, Server
from es_expander.dsl.clauses import Query
from es_expander.evaluation.beir import Collection, read_collection
from es_expander.evaluation.compare import (
    FIELD,
    MEASURES,
    Run,
    expanded,
    per_query,
    plain_query,
    scratch_index,
    search_all,
)
from es_expander.synonyms import solr_rules as rules
from es_expander.synonyms.index_terms import IndexTerms
from spacy_relsim import Model, load, train
from spacy_relsim.model.related_tables import ENCODED_TOKENS
from spacy_relsim.readers.encoder import read_encoder

from . import datasets
from . import search_peers as peers

COLLECTIONS = ("homedepot", "nfcorpus", "scifact", "cranfield", "med", "dbpedia-simplewiki")
_PLAIN, _BEST, _HYBRID = (
    "Plain query",
    "The same, with the encoder on the query and `relax`",
    "BM25 + MiniLM hybrid",
)
_TIMED_QUERIES = 300
_encoder = cache(partial(read_encoder, "Xenova/all-MiniLM-L6-v2", ENCODED_TOKENS))


@dataclass(frozen=True)
class Bench:
    """One collection in its index. Models, vectors and runs are kept in `folder`."""

    server: Server
    index: str
    name: str
    collection: Collection
    folder: Path

    def search(self, query_of: Callable[[str], Query]) -> Run:
        return search_all(self.server, self.index, self.collection, query_of)

    def expander(self, training: str | None = None, **options: Any) -> Expander:
        """`training` is "corpus" or "encoder", or None for the packaged model."""
        path = self.folder / "models" / f"{self.name}-{training}" if training else None
        if path and not path.exists():
            train(self._texts(), base="en", encoder=_encoder() if training == "encoder" else None).to_disk(
                path
            )
        client = self.server.client
        return Expander(load(path), client=client, index=self.index, fields=FIELD, timeout=TIMEOUT, **options)

    def relsim(
        self, training: str | None = None, query_of: Callable[[str], Query] = plain_query, **options: Any
    ) -> Run:
        expander = self.expander(training, **options)
        return self.search(lambda text: expanded(expander, query_of(text)))

    def hybrid(self) -> Run:
        if not (path := self.folder / f"{self.name}.docs.npy").exists():
            np.save(path, _encoder()(self._texts()))
        queries = _encoder()(list(self.collection.queries.values()))
        return peers.hybrid_run(self.server, self.index, self.collection, queries, np.load(path))

    def exported_rules(self) -> Run:
        terms = IndexTerms(self.server, self.index, self.server.text_fields(self.index, [FIELD]))
        found = list(rules.safe_rules(load(), terms))
        usable = rules.without(found, terms.broken(rules.terms_of(found)) or set())
        return peers.run_with_rules(self.server, self.collection, usable)

    def systems(self) -> dict[str, Callable[[], Run]]:
        return {
            _PLAIN: partial(self.search, plain_query),
            "Packaged model": self.relsim,
            "The same, without synonyms": partial(self.relsim, max_synonyms=0),
            "Trained without an encoder": partial(self.relsim, "corpus"),
            "Trained with an encoder": partial(self.relsim, "encoder"),
            _BEST: lambda: self.relsim("encoder", encoder=_encoder(), relax=True),
            "Packaged model, `feedback`": partial(self.relsim, ranking="feedback"),
            "Packaged model, `exact_first`": partial(self.relsim, ranking="exact_first"),
            "Exported rules for the index": self.exported_rules,
            _HYBRID: self.hybrid,
            "RM3": partial(self.search, peers.RM3(self.server, self.index).expand),
            "A stock query": partial(self.search, peers.stock_query),
            "Packaged model on it": partial(self.relsim, None, peers.stock_query),
            "Trained with an encoder on it": partial(self.relsim, "encoder", peers.stock_query),
        }

    def measured(self, system: str, run: Callable[[], Run]) -> dict[str, np.ndarray]:
        """Each measure for each query."""
        path = self.folder / f"{self.name}.{'-'.join(re.findall('[a-z0-9]+', system.lower()))}.json"
        if not path.exists():
            path.write_text(json.dumps(run()))
        return per_query(self.collection, json.loads(path.read_text()))

    def _texts(self) -> list[str]:
        return [text for _, text in self.collection.documents()]


def print_quality(benches: Sequence[Bench], only: str) -> None:
    results: dict[str, list[dict[str, np.ndarray]]] = {}
    for bench in benches:
        for system, run in bench.systems().items():
            if system == _PLAIN or re.search(only, system):
                results.setdefault(system, []).append(bench.measured(system, run))
    plain = results.pop(_PLAIN)
    print(f"| nDCG@10 / recall@100 | {' | '.join(bench.name for bench in benches)} | Mean |")
    print(f"{'|---' * (len(benches) + 2)}|")
    cells = (" / ".join(f"{own[measure].mean():.3f}" for measure in MEASURES) for own in plain)
    print(f"| {_PLAIN} | {' | '.join(cells)} | |")
    for system, measured in results.items():
        pairs = zip(measured, plain, strict=True)
        changes = [[own[name].mean() / base[name].mean() - 1 for name in MEASURES] for own, base in pairs]
        changes.append([mean(column) for column in zip(*changes, strict=True)])
        print(f"| {system} | {' | '.join(' / '.join(f'{c:+.1%}' for c in pair) for pair in changes)} |")
    for name in MEASURES if {_BEST, _HYBRID} <= results.keys() else ():
        runs = zip(results[_BEST], results[_HYBRID], plain, strict=True)
        leads = [(best[name] - hybrid[name]) / base[name].mean() for best, hybrid, base in runs]
        low, high = bootstrap(
            leads, _mean_lead, n_resamples=2000, method="percentile", rng=0
        ).confidence_interval
        print(f"Lead of the best row over hybrid, {name}: 95% interval {low:+.1%} to {high:+.1%}")


def _mean_lead(*samples: np.ndarray, axis: int) -> np.ndarray:
    return np.mean([sample.mean(axis=axis) for sample in samples], axis=0)


def print_rescues(bench: Bench) -> None:
    """Of the queries that find nothing under `operator: and`."""
    strict = bench.search(partial(plain_query, operator="and"))
    texts = {key: bench.collection.queries[key] for key, hits in strict.items() if not hits}
    empty = Collection(bench.collection.corpus, texts, bench.collection.judgements)

    def rescued(expander: Expander) -> int:
        run = search_all(
            bench.server, bench.index, empty, lambda text: expanded(expander, plain_query(text, "and"), 10)
        )
        return sum(any(empty.judgements[key].get(hit, 0) > 0 for hit in run[key][:10]) for key in run)

    for relax in (False, True):
        count = rescued(bench.expander(relax=relax))
        print(f"Of {len(texts)} empty queries, {count} get a relevant hit in the top ten, relax={relax}.")


def median_times(
    server: Server, index: str, expanders: Mapping[str, Expander | None], texts: Sequence[str]
) -> dict[str, float]:
    """Milliseconds for a search. The setups take turns, so that a busy moment slows each alike."""
    times: dict[str, list[float]] = {name: [] for name in expanders}
    for query in map(plain_query, texts):
        for name, expander in expanders.items():
            start = time.perf_counter()
            body = {"query": expanded(expander, query, 10) if expander else query}
            server.ask("search", index=index, body=body)
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: median(own) for name, own in times.items()}


def print_costs(bench: Bench) -> None:
    expanders = {
        _PLAIN: None,
        "Packaged model": bench.expander(),
        "Packaged model, `relax`": bench.expander(relax=True),
        "Packaged model, `feedback`": bench.expander(ranking="feedback"),
        "Trained without an encoder": bench.expander("corpus"),
        "Trained with an encoder": bench.expander("encoder"),
        _BEST: bench.expander("encoder", encoder=_encoder(), relax=True),
    }

    medians = partial(median_times, bench.server, bench.index, expanders)
    texts = list(bench.collection.queries.values())
    medians(texts[-50:])  # warms the server
    new, repeated = medians(texts[:_TIMED_QUERIES]), medians(texts[:_TIMED_QUERIES])
    print(f"Median plain search: {new[_PLAIN]:.2f} ms, and repeated {repeated[_PLAIN]:.2f} ms.")
    for name in list(expanders)[1:]:
        print(f"| {name} | {new[name] / new[_PLAIN]:.1f} | {repeated[name] / repeated[_PLAIN]:.1f} |")


def print_traps(model: Model, data: Path) -> None:
    expander, key = Expander(model, fields=FIELD), model.vocabulary.key
    for name, splits in (("bless", ("train", "val", "test")), ("antsyn", ("test",))):
        rows, added = datasets.labelled(data, name, *splits), Counter[str]()
        for typed, other, label in rows:
            added[label] += key(other) in {
                key(one.term)
                for one in expander.explain(plain_query(typed)).added
                if one.relation != "related"
            }
        totals = Counter(label for *_, label in rows)
        print(
            f"`{name}`, added:", ", ".join(f"{label} {added[label] / n:.1%}" for label, n in totals.items())
        )


def main(data: Path, url: str = "http://127.0.0.1:9255", keep: Path | None = None, only: str = "") -> None:
    """--keep saves models and runs for the next time. --only prints just the rows that match."""
    server = connect(url)
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        benches = []
        for name in COLLECTIONS:
            collection = read_collection(data / "retrieval" / name)
            index = stack.enter_context(scratch_index(server, collection, {"analyzer": "english"}))
            benches.append(Bench(server, index, name, collection, folder))
        print_quality(benches, only)
        if not only:
            print_rescues(benches[0])
            print_costs(benches[0])
            print_traps(load(), data)


if __name__ == "__main__":
    typer.run(main)

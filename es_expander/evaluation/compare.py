"""Runs a test collection with and without expansion."""

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import ttest_rel

from spacy_relsim import RelsimError

from ..backend.server import Server, batches
from ..backend.transport import NOT_OFFERED, RequestError, check_complete
from ..dsl.clauses import Query
from ..expander import Expander
from .beir import Collection

try:
    import ir_measures
except ModuleNotFoundError:
    raise RelsimError(
        'Evaluating search needs the extra "evaluate". In the clone, run `pip install ".[evaluate]"`.'
    ) from None

logger = logging.getLogger("spacy_relsim")  # which the command line shows

FIELD = "text"
MEASURES = {"nDCG@10": ir_measures.nDCG @ 10, "recall@100": ir_measures.R @ 100}
_ONE_SHARD = {"number_of_shards": 1, "number_of_replicas": 0}
_REFRESH_SECONDS = 300
DEPTH = 100

Run = dict[str, list[str]]  # each query's documents, best first


@dataclass(frozen=True)
class Comparison:
    """One measure's mean without and with expansion, and the queries that it moved."""

    plain: float
    expanded: float
    helped: int
    hurt: int
    p_value: float | None  # of a paired t-test; None where every query changed alike

    @property
    def change(self) -> float | None:
        """Relative to the plain query."""
        return self.expanded / self.plain - 1 if self.plain else None


@contextmanager
def scratch_index(
    server: Server,
    collection: Collection,
    mapping: Mapping[str, Any],
    analysis: Mapping[str, Any] | None = None,
) -> Iterator[str]:
    """An index of the collection, removed on exit. One shard gives the same scores each time."""
    name = f"relsim-scratch-{uuid.uuid4().hex[:12]}"
    try:
        _create(server, name, {FIELD: {"type": "text", **mapping}}, {"analysis": analysis or {}})
    except RequestError as error:
        remedy = " Name another with --analyzer, such as standard." if "analyzer" in str(error) else ""
        raise RelsimError(f"Cannot make a scratch index. {error}{remedy}") from None
    try:
        _fill(server, name, collection)
        yield name
    finally:
        try:
            server.ask("indices.delete", index=name)
        except RelsimError as error:
            logger.warning("Could not remove the index %s. Delete it yourself. %s", name, error)


def _create(server: Server, index: str, properties: Query, settings: Query) -> None:
    body = {"mappings": {"properties": properties}, "settings": settings}
    try:
        server.ask("indices.create", index=index, body=body | {"settings": settings | _ONE_SHARD})
    except RequestError as error:
        if error.status != 400:
            raise
        server.ask("indices.create", index=index, body=body)  # a serverless one chooses its own shards


def _wait_until_searchable(server: Server, index: str, documents: int) -> None:
    """Amazon's Serverless refreshes only by itself."""
    try:
        server.ask("indices.refresh", index=index)
    except RequestError as error:
        if error.status not in NOT_OFFERED:
            raise
    deadline = time.monotonic() + _REFRESH_SECONDS
    while (found := server.counts(index, [{"match_all": {}}])[0]) < documents:
        if time.monotonic() > deadline:
            raise RelsimError(f"Only {found:,} of {documents:,} documents became searchable. Run it again.")
        time.sleep(1)


def _fill(server: Server, index: str, collection: Collection) -> None:
    unseen = {document for own in collection.judgements.values() for document in own}
    judged, created = len(unseen), 0
    for batch in batches(collection.documents(), 500):
        lines = [line for key, text in batch for line in ({"index": {"_id": key}}, {FIELD: text})]
        for item in server.ask("bulk", index=index, body=lines)["items"]:
            if error := item["index"].get("error"):
                raise RelsimError(
                    f"The server refused the document {item['index']['_id']!r}: {error['reason']}"
                )
            created += item["index"].get("result") == "created"
        unseen -= {key for key, _ in batch}
    if len(unseen) == judged:
        raise RelsimError(f"{collection.corpus} has none of the judged documents. Check the ids.")
    _wait_until_searchable(server, index, created)


def plain_query(text: str, operator: str = "or") -> Query:
    """The query for a scratch index, unexpanded."""
    return {"match": {FIELD: {"query": text, "operator": operator}}}


def expanded(expander: Expander, query: Query, size: int = DEPTH) -> Query:
    """The query as it is expanded for a page of `size` hits.

    A failure is an error, since falling back on the original would pass for "no change".
    """
    expansion = expander.explain({"query": query, "size": size})
    if expansion.error:
        raise RelsimError(expansion.error)
    return expansion.query["query"]


def search_all(server: Server, index: str, collection: Collection, query_of: Callable[[str], Query]) -> Run:
    """The best documents for each of the collection's texts, searched as `query_of` writes it."""
    run = {}
    for key, text in collection.queries.items():
        body = {"query": query_of(text), "size": DEPTH, "_source": False, "track_total_hits": False}
        hits = check_complete(server.ask("search", index=index, body=body))["hits"]["hits"]
        run[key] = [hit["_id"] for hit in hits]
    return run


def per_query(collection: Collection, run: Run) -> dict[str, np.ndarray]:
    """Each measure for each query, in the order that the server gave even where scores tie."""
    ranked = {key: {document: -float(rank) for rank, document in enumerate(own)} for key, own in run.items()}
    found = {
        (result.measure, result.query_id): result.value
        for result in ir_measures.iter_calc(list(MEASURES.values()), collection.judgements, ranked)
    }
    return {
        name: np.array([found.get((measure, key), 0.0) for key in collection.queries])
        for name, measure in MEASURES.items()
    }


def compare(collection: Collection, plain: Run, other: Run) -> dict[str, Comparison]:
    """The two runs on each measure."""
    before, after = per_query(collection, plain), per_query(collection, other)
    comparisons = {}
    for name in MEASURES:
        gains = after[name] - before[name]
        comparisons[name] = Comparison(
            float(before[name].mean()),
            float(after[name].mean()),
            int((gains > 0).sum()),
            int((gains < 0).sum()),
            float(ttest_rel(after[name], before[name]).pvalue) if np.ptp(gains) > 1e-9 else None,
        )
    return comparisons

"""What the default ranking adds to a query, the empty pages that it fills, and what it costs.

python -m benchmarks.additions DATA --url http://127.0.0.1:9255 [--copies 19]

A term without a label in additions.tsv is printed as a row to fill in.
"""

import csv
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median

import typer

from es_expander import Expander
from es_expander.backend.connecting import connect
from es_expander.backend.server import TIMEOUT, Server, batches
from es_expander.dsl.clauses import Query
from es_expander.evaluation.beir import Collection, read_collection
from es_expander.evaluation.compare import FIELD, expanded, plain_query, scratch_index, search_all
from spacy_relsim import Model, load

LABELS = Path(__file__).with_suffix(".tsv")
LABELLED_QUERIES = {"homedepot": 150, "nfcorpus": 50}  # every sixth development query, from the first


def expander_of(server: Server, index: str, model: Model) -> Expander:
    """One that has read its sample, and knows no typed word yet."""
    expander = Expander(model, client=server.client, index=index, fields=FIELD, timeout=TIMEOUT)
    expander.expand(plain_query("sofa"))
    return expander


def print_terms(expander: Expander, name: str, queries: Sequence[str]) -> None:
    with LABELS.open(encoding="utf-8") as file:
        labels = {tuple(row[:3]): row[3] for row in csv.reader(file, "excel-tab")}
    found, repairs = Counter[str](), Counter[str]()
    for text in queries[::6][: LABELLED_QUERIES[name]]:
        for one in expander.explain(plain_query(text)).added:
            if one.relation != "related":
                label = labels.get((text, one.typed, one.term), "unlabelled")
                (found if one.relation == "synonym" else repairs)[label] += 1
                if label == "unlabelled":
                    print(text, one.typed, one.term, sep="\t")
    print(f"{name}: synonyms {dict(found)}, repairs and spellings {dict(repairs)}")


def print_empty_pages(server: Server, index: str, collection: Collection, expander: Expander) -> None:
    strict = search_all(server, index, collection, partial(plain_query, operator="and"))
    widened = search_all(server, index, collection, lambda text: expanded(expander, plain_query(text, "and")))
    empty = [key for key, hits in strict.items() if not hits]
    rescued = sum(
        any(collection.judgements[key].get(hit, 0) > 0 for hit in widened[key][:10]) for key in empty
    )
    print(f"Of {len(empty)} queries with no hit under `and`, {rescued} have a relevant one in the top ten.")


def print_cost(server: Server, index: str, texts: Sequence[str], model: Model) -> None:
    """The two searches take turns, so that a busy moment slows both alike."""

    def milliseconds(query: Query, expander: Expander | None = None) -> float:
        start = time.perf_counter()
        server.client.search(index=index, body={"query": expander.expand(query) if expander else query})
        return 1000 * (time.perf_counter() - start)

    for operator in ("or", "and"):
        expander = expander_of(server, index, model)
        queries = [plain_query(text, operator) for text in texts]
        for kind in ("new", "repeated"):
            plain, ours = zip(
                *((milliseconds(one), milliseconds(one, expander)) for one in queries), strict=True
            )
            print(
                f"`{operator}`, {kind}: median {median(plain):.2f} ms plain, "
                f"{median(ours) / median(plain):.1f} times that expanded; "
                f"{mean(ours) / mean(plain):.1f} times in the mean."
            )


@contextmanager
def index_of(server: Server, name: str, collection: Collection, prefix: str | None) -> Iterator[str]:
    if prefix:
        yield prefix + name
    else:
        with scratch_index(server, collection, {"analyzer": "english"}) as index:
            yield index


def main(
    data: Path,
    url: str = "http://127.0.0.1:9255",
    prefix: str | None = typer.Option(
        None, help="Use the existing indices PREFIXhomedepot and PREFIXnfcorpus."
    ),
    copies: int = typer.Option(1, help="Only measure the cost, on so many copies of the catalogue."),
    timed_queries: int = 1000,
) -> None:
    server, model, folder = connect(url), load(), data / "retrieval"
    shop = read_collection(folder / "homedepot")
    texts = list(islice(shop.queries.values(), timed_queries))
    if copies > 1:
        with index_of(server, "homedepot", shop, None) as index:
            for batch in batches((text for _ in range(copies - 1) for _, text in shop.documents()), 10_000):
                lines: list[Query] = []
                for text in batch:
                    lines += [{"index": {}}, {FIELD: text}]
                server.ask("bulk", index=index, body=lines)
            server.ask("indices.refresh", index=index)
            print_cost(server, index, texts, model)
        return
    for name in LABELLED_QUERIES:
        collection = read_collection(folder / name, "dev")
        with index_of(server, name, collection, prefix) as index:
            expander = expander_of(server, index, model)
            print_terms(expander, name, list(collection.queries.values()))
            if name == "homedepot":
                print_empty_pages(server, index, shop, expander)
                print_cost(server, index, texts, model)


if __name__ == "__main__":
    typer.run(main)

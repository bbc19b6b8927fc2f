"""The texts and queries on which the search's networks are fitted and measured, and their labels."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from es_expander import Expander
from es_expander.backend.index_words import IndexWords
from es_expander.backend.lookups import Lookups
from es_expander.backend.server import TIMEOUT, Server
from es_expander.evaluation.beir import Collection, read_collection, read_texts
from es_expander.evaluation.compare import FIELD, scratch_index
from spacy_relsim import Model

LABELS = Path(__file__).with_name("search_labels")
FITTED_ON = ("homedepot", "store", "nfcorpus", "scifact", "dbpedia-simplewiki")
HELD_OUT = "bestbuy"

Pair = tuple[str, str, str]  # the id of a query, a concept of it, and a term


@dataclass(frozen=True)
class Catalogue(Collection):
    """A collection in memory, without judgements."""

    texts: Sequence[str] = ()

    @classmethod
    def of(cls, texts: Sequence[str], queries: dict[str, str]) -> "Catalogue":
        return cls(Path(), queries, {"": {"0": 1}}, texts)

    def documents(self) -> Iterator[tuple[str, str]]:
        return ((str(number), text) for number, text in enumerate(self.texts))

    def indexed(self, server: Server, analyzer: str = "english") -> AbstractContextManager[str]:
        return scratch_index(server, self, {"analyzer": analyzer})


def catalogue(data: Path, name: str) -> Catalogue:
    """Without any query that a benchmark reports on, but for `HELD_OUT`."""
    if name == "store":
        return Catalogue.of(_lines("store-titles.txt"), _numbered("store-queries.txt"))
    if name == HELD_OUT:
        products = read_texts(data / "shops" / "bestbuy-products.jsonl.xz")
        return Catalogue.of([text for _, text in products], _numbered("bestbuy-queries.txt"))
    test = read_collection(folder := data / "retrieval" / name)
    reported = {text.lower() for text in (*test.queries.values(), *misspelt(data, "test"))}
    queries = {
        key: text for key, text in read_texts(folder / "queries.jsonl") if text.lower() not in reported
    }
    return Catalogue.of([text for _, text in test.documents()], queries)


def misspelt(data: Path, split: str) -> dict[str, str]:
    """Google's correction of each query."""
    with (data / "shops" / "homedepot-spelling.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, dialect="excel-tab", quoting=csv.QUOTE_NONE)
        return {row["query"].lower(): row["correction"].lower() for row in rows if row["split"] == split}


def labels_of(name: str) -> dict[Pair, str]:
    rows = (line.split("\t") for line in _lines("additions.tsv"))
    return {(query, typed, term): label for own, query, typed, term, label in rows if own == name}


def expander_of(model: Model, server: Server, index: str, repair: bool = True) -> Expander:
    return Expander(model, client=server.client, index=index, fields=FIELD, timeout=TIMEOUT, repair=repair)


def words_in(server: Server, index: str) -> IndexWords:
    lookups = Lookups(index, 100_000, TIMEOUT)
    return IndexWords(lookups, server.run(lookups.schema()), [FIELD], None, "{}")


def _lines(name: str) -> list[str]:
    return (LABELS / name).read_text("utf-8").splitlines()


def _numbered(name: str) -> dict[str, str]:
    return {str(number): line for number, line in enumerate(_lines(name), 1)}

"""Search with and without expansion on a live server with stemmers, beside WordNet and spaCy.

python -m benchmarks.search DATA --url http://127.0.0.1:9255 [--vectors en_core_web_lg] [--model DIR]
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import typer

from es_expander import Expander
from es_expander.backend.server import TIMEOUT, Server, connect
from es_expander.dsl.clauses import Query
from es_expander.evaluation.beir import Collection, read_collection
from es_expander.evaluation.compare import (
    FIELD,
    Comparison,
    Run,
    compare,
    expanded,
    plain_query,
    scratch_index,
    search_all,
)
from es_expander.synonyms import solr_rules as rules
from es_expander.synonyms.index_terms import IndexTerms
from models.wordnet.database import DEBIAN_FOLDER, WordNet
from spacy_relsim import Explanation, Model, load

from . import datasets, quality

COLLECTIONS = ("homedepot", "nfcorpus", "scifact", "cranfield", "med")
_FILTERS = ["possessive", "lowercase", "rules", "stop", "porter_stem"]  # the english analyzer, with rules


class VectorNeighbours(Model):
    """Offers spaCy's nearest words to the expander as synonyms."""

    def __init__(self, model: Model, vectors: str) -> None:
        super().__init__(model.contents)
        self._peer = quality.spacy_system(vectors, model)

    def similar(self, term: str, n: int = 10) -> list[tuple[str, float]]:
        words = self._peer.top_five(term.lower())
        return list(
            zip(words, self._peer.scores([(term.lower(), word) for word in words]).tolist(), strict=True)
        )

    def explain(self, first: str, second: str) -> Explanation:
        return Explanation(first, second, 0, "synonym", "vectors")


def run_with(server: Server, index: str, collection: Collection, model: Model, **options: Any) -> Run:
    expander = Expander(model, client=server.client, index=index, fields=FIELD, timeout=TIMEOUT, **options)
    return search_all(server, index, collection, lambda text: expanded(expander, plain_query(text)))


def run_with_rules(
    server: Server, collection: Collection, lines: Iterable[object], lenient: bool = False
) -> Run:
    analysis = {
        "filter": {
            "possessive": {"type": "stemmer", "language": "possessive_english"},
            "rules": {"type": "synonym_graph", "synonyms": list(map(str, lines)), "lenient": lenient},
        },
        "analyzer": {"expanding": {"tokenizer": "standard", "filter": _FILTERS}},
    }
    mapping = {"analyzer": "english", "search_analyzer": "expanding"}
    with scratch_index(server, collection, mapping, analysis) as index:
        return search_all(server, index, collection, plain_query)


def wordnet_rules(wordnet: WordNet, collection: Collection, model: Model) -> set[str]:
    """The synsets of the queries' words. All of WordNet would not fit in an index's settings."""
    typed = {
        model.vocabulary.key(word.strip(".,?"))
        for text in collection.queries.values()
        for word in text.split()
    }
    synsets = ([word.lower() for word in synset.words] for synset in wordnet.synsets.values())
    return {", ".join(words) for words in synsets if words[1:] and not typed.isdisjoint(words)}


def print_changes(results: dict[str, dict[str, dict[str, Comparison]]]) -> None:
    """`results` are by system, collection and measure."""
    first = next(iter(results.values()))
    print(f"| nDCG@10 / recall@100 | {' | '.join(first)} | Mean |\n{'|---' * (len(first) + 2)}|")
    plain = (" / ".join(f"{result.plain:.3f}" for result in own.values()) for own in first.values())
    print(f"| Plain query | {' | '.join(plain)} | |")
    for system, by_collection in results.items():
        changes = [[result.change or 0 for result in own.values()] for own in by_collection.values()]
        changes.append([mean(column) for column in zip(*changes, strict=True)])
        print(f"| {system} | {' | '.join(' / '.join(f'{c:+.1%}' for c in pair) for pair in changes)} |")


def print_product_search(server: Server, index: str, collection: Collection, model: Model) -> None:
    expander = Expander(model, client=server.client, index=index, fields=FIELD, timeout=TIMEOUT)
    strict = search_all(server, index, collection, partial(plain_query, operator="and"))
    widened = search_all(server, index, collection, lambda text: expanded(expander, plain_query(text, "and")))
    empty = [key for key, hits in strict.items() if not hits]
    rescued = sum(any(collection.judgements[key].get(hit, 0) > 0 for hit in widened[key]) for key in empty)
    print(
        f"Of {len(empty)} queries with no hit under `operator: and`, {rescued} now find a relevant product."
    )

    def search(query: Query) -> None:
        server.ask("search", index=index, body={"query": query})

    queries = [plain_query(text) for text in collection.queries.values()]
    feedback = Expander(
        model, client=server.client, index=index, fields=FIELD, timeout=TIMEOUT, ranking="feedback"
    )

    def search_expanded(own: Expander, query: Query) -> None:
        search(own.expand(query))

    calls: list[Callable[[Query], object]] = [
        search,
        partial(search_expanded, expander),
        partial(search_expanded, feedback),
    ]
    _medians(calls, queries)  # fills the caches and warms the server
    plain, *slower = _medians(calls, queries)
    for name, cost in zip(("blend", "feedback"), slower, strict=True):
        print(f"Median search: {plain:.2f} ms plain, {cost:.2f} ms with {name}, {cost / plain:.2f} times.")
    five_words = [query for query in queries if len(query["match"][FIELD]["query"].split()) == 5]
    (cost,) = _medians([expander.expand], five_words * 5)
    print(f"Median `expand` on five words: {cost:.3f} ms, {cost / plain:.2f} of a plain search.")


def _medians(calls: Sequence[Callable[[Query], object]], queries: list[Query]) -> list[float]:
    """Milliseconds. The calls take turns, so that a busy moment slows each alike."""
    times: list[list[float]] = [[] for _ in calls]
    for query in queries:
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call(query)
            own.append(1000 * (time.perf_counter() - start))
    return [median(own) for own in times]


def print_traps(model: Model, data: Path) -> None:
    expander, key = Expander(model), model.vocabulary.key
    for name, splits in (("bless", ("train", "val", "test")), ("antsyn", ("test",))):
        rows, added = datasets.labelled(data, name, *splits), Counter[str]()
        for typed, other, label in rows:
            added[label] += key(other) in {
                key(one.term) for one in expander.explain(plain_query(typed)).added
            }
        totals = Counter(label for *_, label in rows)
        print(
            f"`{name}`, added:", ", ".join(f"{label} {added[label] / n:.1%}" for label, n in totals.items())
        )


def main(
    data: Path,
    url: str = "http://127.0.0.1:9255",
    vectors: str = "en_core_web_lg",
    model: Path | None = None,
    wordnet: Path = DEBIAN_FOLDER,
) -> None:
    server, scorer, database = connect(url), load(model), WordNet(wordnet)
    peer = VectorNeighbours(scorer, vectors)
    exported = list(rules.safe_rules(scorer))
    results: dict[str, dict[str, dict[str, Comparison]]] = {}
    for name in COLLECTIONS:
        collection = read_collection(data / "retrieval" / name)
        with scratch_index(server, collection, {"analyzer": "english"}) as index:
            plain = search_all(server, index, collection, plain_query)
            terms = IndexTerms(server, index, server.text_fields(index, [FIELD]))
            limited = list(rules.safe_rules(scorer, terms))
            unusable = terms.broken(rules.terms_of(limited))
            runs = {
                "relsim, `feedback`": run_with(server, index, collection, scorer, ranking="feedback"),
                "relsim, `blend`": run_with(server, index, collection, scorer),
                "relsim, `exact_first`": run_with(server, index, collection, scorer, ranking="exact_first"),
                "spaCy's five nearest words, `blend`": run_with(server, index, collection, peer),
                "relsim's rules for the index": run_with_rules(
                    server, collection, rules.without(limited, unusable or set())
                ),
                "relsim's rules for any index": run_with_rules(server, collection, exported),
                "WordNet's synsets as rules": run_with_rules(
                    server, collection, wordnet_rules(database, collection, scorer), lenient=True
                ),
            }
            if name == "homedepot":
                print_product_search(server, index, collection, scorer)
        for system, run in runs.items():
            results.setdefault(system, {})[name] = compare(collection, plain, run)
    print_changes(results)
    print_traps(scorer, data)


if __name__ == "__main__":
    typer.run(main)

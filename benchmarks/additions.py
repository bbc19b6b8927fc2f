"""The synonyms that may add hits on a catalogue that nothing was fitted on, and how steady added terms are.

python -m benchmarks.additions DATA [--url http://127.0.0.1:9255] [--trained MODEL]

A term without a label is printed as a row to fill in. MODEL is one that was adapted to Home Depot.
"""

import random
from collections import Counter
from pathlib import Path

import typer

from es_expander.backend.connecting import connect
from es_expander.backend.server import Server
from es_expander.evaluation.beir import read_collection
from es_expander.evaluation.compare import plain_query
from spacy_relsim import Model, load

from .catalogues import HELD_OUT, Catalogue, catalogue, expander_of, labels_of


def print_synonyms(model: Model, server: Server, shop: Catalogue) -> None:
    labels, found = labels_of(HELD_OUT), Counter[str]()
    with shop.indexed(server) as index:
        expander = expander_of(model, server, index)
        for key, text in shop.queries.items():
            for one in expander.explain(plain_query(text)).added:
                if one.relation == "synonym":
                    found[label := labels.get((key, one.typed, one.term), "unlabelled")] += 1
                    if label == "unlabelled":
                        print(HELD_OUT, key, one.typed, one.term, sep="\t")
    print(f"{found.total()} synonyms for {len(shop.queries)} queries: {dict(found)}")


def print_steadiness(
    models: dict[str, Model], server: Server, texts: list[str], queries: list[str], analyzer: str = "english"
) -> None:
    """The same texts in two orders, each with new expanders."""
    terms: dict[str, list[list[set[str]]]] = {name: [] for name in models}
    for ordered in (texts, random.Random(0).sample(texts, len(texts))):
        with Catalogue.of(ordered, {}).indexed(server, analyzer) as index:
            for name, model in models.items():
                expander = expander_of(model, server, index)
                added = (expander.explain(plain_query(text)).added for text in queries)
                terms[name].append([{f"{one.relation} {one.term}" for one in own} for own in added])
    for name, (first, second) in terms.items():
        changed = sum(one != other for one, other in zip(first, second, strict=True))
        print(f"{name}: {changed} of {len(queries)} queries get other terms in another order of indexing.")


def main(data: Path, url: str = "http://127.0.0.1:9255", trained: Path | None = None) -> None:
    server, model, shop = connect(url), load(), read_collection(data / "retrieval" / "homedepot")
    print_synonyms(model, server, catalogue(data, HELD_OUT))
    models = {"Packaged": model} | ({"Trained": load(trained)} if trained else {})
    print_steadiness(models, server, [text for _, text in shop.documents()], list(shop.queries.values()))


if __name__ == "__main__":
    typer.run(main)

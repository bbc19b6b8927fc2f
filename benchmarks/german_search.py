"""German search on a live server, beside hybrid search and the server's own decompounder.

python -m benchmarks.german_search DATA [--url http://127.0.0.1:9255] [--model de] [--split test]

An added term without a label is printed as a row to fill in.
"""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from es_expander import Expander
from es_expander.backend.connecting import connect
from es_expander.backend.server import Server
from es_expander.evaluation.beir import Collection, read_collection
from es_expander.evaluation.compare import Run, expanded, per_query, plain_query, scratch_index, search_all
from spacy_relsim import Model, load
from spacy_relsim.readers.encoder import read_encoder

from .additions import print_steadiness
from .catalogues import expander_of
from .german import MINILM
from .search import median_times
from .search_peers import hybrid_run
from .threshold import read_labels

_LABELS = Path(__file__).with_name("search_labels") / "german-additions.tsv"
_SAMPLE, _LISTED_WORDS = 300, 20_000


def decompounding(model: Model) -> dict[str, object]:
    """The `german` analyzer, with the commonest nouns that are no compounds as its list."""
    names, splitter = model.vocabulary.names[:_LISTED_WORDS], model.resolver.splitter
    nouns = [
        own.lower() for own in names if own.istitle() and own.isalpha() and not splitter.split(own.casefold())
    ]
    filters = {
        "parts": {
            "type": "dictionary_decompounder",
            "word_list": nouns,
            "min_subword_size": 4,
            "only_longest_match": True,
        },
        "stop": {"type": "stop", "stopwords": "_german_"},
        "stem": {"type": "stemmer", "language": "light_german"},
    }
    chain = ["lowercase", "stop", "parts", "german_normalization", "stem"]
    return {"filter": filters, "analyzer": {"parts": {"tokenizer": "standard", "filter": chain}}}


def runs(model: Model, server: Server, collection: Collection, analyzer: str) -> Iterator[tuple[str, Run]]:
    with scratch_index(server, collection, {"analyzer": analyzer}) as index:
        yield "Plain query", search_all(server, index, collection, plain_query)
        expander = expander_of(model, server, index)
        yield (
            "relsim",
            search_all(server, index, collection, lambda text: expanded(expander, plain_query(text))),
        )
        if analyzer != "german":
            return
        encode, texts = read_encoder(MINILM), [text for _, text in collection.documents()]
        yield (
            "Hybrid",
            hybrid_run(server, index, collection, encode([*collection.queries.values()]), encode(texts)),
        )
    with scratch_index(server, collection, {"analyzer": "parts"}, decompounding(model)) as index:
        yield "Decompounder", search_all(server, index, collection, plain_query)


def print_additions(expander: Expander, texts: list[str]) -> None:
    """A random sample of all the terms that may add hits, and then the synonyms alone."""
    draw, labels = random.Random(0), read_labels(_LABELS)
    added = [
        [one for one in expander.explain(plain_query(text)).added if one.relation.adds_hits] for text in texts
    ]
    sample = draw.sample([one for own in added for one in own], _SAMPLE)
    sample_of_synonyms = [one for own in added for one in own if one.relation == "synonym"][: _SAMPLE // 3]
    for title, own in (("All", sample), ("Synonyms", sample_of_synonyms)):
        print(*(f"{one.typed}\t{one.term}" for one in own if (one.typed, one.term) not in labels), sep="\n")
        print(title, Counter(labels.get((one.typed, one.term)) for one in own))
    print(Counter(one.relation for own in added for one in own), "in", len(texts), "queries")


def print_costs(expander: Expander, server: Server, index: str, texts: list[str]) -> None:
    for title in ("New", "Repeated"):
        plain, own = median_times(server, index, {"plain": None, "relsim": expander}, texts).values()
        print(f"{title}: {own:.1f} ms, {own / plain:.1f} times the plain search")


def main(data: Path, url: str = "http://127.0.0.1:9255", model: str = "de", split: str = "test") -> None:
    server, loaded = connect(url), load(model)
    collections = {
        name: read_collection(data / "de" / "retrieval" / name, split) for name in ("melo", "xquad")
    }
    for name, collection in collections.items():
        for analyzer in ("german", "standard"):
            for title, run in runs(loaded, server, collection, analyzer):
                print(
                    name,
                    analyzer,
                    title,
                    *(f"{own.mean():.3f}" for own in per_query(collection, run).values()),
                )
    with scratch_index(server, collections["melo"], {"analyzer": "german"}) as index:
        texts = list(collections["melo"].queries.values())
        print_costs(expander_of(loaded, server, index), server, index, texts[:_SAMPLE])
        print_additions(expander_of(loaded, server, index), texts)
    titles = [text for _, text in collections["melo"].documents()]
    for copies in (1, 10):
        print_steadiness(
            {f"{copies * len(titles):,} titles": loaded}, server, copies * titles, texts, "german"
        )


if __name__ == "__main__":
    typer.run(main)

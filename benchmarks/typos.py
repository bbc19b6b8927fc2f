"""Repair on shoppers' typos, against Google's corrections and beside the server's phrase suggester.

python -m benchmarks.typos DATA [--url http://127.0.0.1:9255] [--split test]
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import typer

from es_expander import Expander
from es_expander.backend.connecting import connect
from es_expander.backend.server import Server
from es_expander.evaluation.compare import FIELD, plain_query, scratch_index
from spacy_relsim import load
from spacy_relsim.lang.words import words_of

from .catalogues import catalogue, expander_of, misspelt
from .fit_typos import meanings

_SHINGLES = {"analyzer": {"shingles": {"tokenizer": "standard", "filter": ["lowercase", "shingle"]}}}


def as_added(expander: Expander, text: str) -> str:
    added = expander.explain(plain_query(text)).added
    repairs = {one.typed: one.term for one in added if one.relation == "repair"}
    return " ".join(repairs.get(word, word) for word in words_of(text))


def as_told(expander: Expander, text: str) -> str:
    return expander.explain(plain_query(text)).corrected or text


def as_suggested(server: Server, index: str, text: str) -> str:
    phrase = {"field": FIELD, "size": 1, "max_errors": 2}
    body = {"size": 0, "suggest": {"it": {"text": text, "phrase": phrase}}}
    options = server.ask("search", index=index, body=body)["suggest"]["it"][0]["options"]
    return options[0]["text"] if options else text


def print_row(
    title: str, correct: Callable[[str], str], rows: Mapping[str, str], stem: Callable[[str], str]
) -> None:
    tally = Counter[str]()
    for text, correction in rows.items():
        typed = words_of(text)
        found = meanings(typed, words_of(correct(text)))
        for at, meant in meanings(typed, words_of(correction)).items():
            if meant != typed[at] and (meant + typed[at]).isalpha():
                own = found.get(at, typed[at])
                tally["right" if stem(own) == stem(meant) else "alone" if own == typed[at] else "wrong"] += 1
    clean = [(words_of(text), words_of(correct(text))) for text in rows.values()]
    again = sum(one != other for one, other in clean) / len(clean)
    shares = " | ".join(f"{tally[name] / tally.total():.1%}" for name in ("right", "wrong", "alone"))
    print(f"| {title} | {tally.total()} | {shares} | {again:.1%} |")


def main(data: Path, url: str = "http://127.0.0.1:9255", split: str = "test") -> None:
    server, model, shop, rows = connect(url), load(), catalogue(data, "homedepot"), misspelt(data, split)

    def stem(analyzer: str, word: str) -> str:
        tokens = server.ask("indices.analyze", body={"analyzer": analyzer, "text": word})["tokens"]
        return " ".join(token["token"] for token in tokens)

    print("| | Typos | Right | Wrong | Left alone | Corrected again |\n|---|---|---|---|---|---|")
    for analyzer in ("standard", "english"):
        with shop.indexed(server, analyzer) as index:
            expander = expander_of(model, server, index)
            for title, correct in (("Added", as_added), ("`corrected`", as_told)):
                print_row(f"{title}, `{analyzer}`", partial(correct, expander), rows, partial(stem, analyzer))
    with scratch_index(server, shop, {"analyzer": "shingles"}, _SHINGLES) as index:
        print_row("The phrase suggester", partial(as_suggested, server, index), rows, str)


if __name__ == "__main__":
    typer.run(main)

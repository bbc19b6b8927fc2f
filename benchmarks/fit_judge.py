"""Fits the judge of which synonyms may add hits, and checks it by leaving out each collection.

python -m benchmarks.fit_judge DATA [--url http://127.0.0.1:9255]
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from es_expander.backend.connecting import connect
from es_expander.backend.server import Server
from es_expander.synonyms.judge import ADMITTED_FROM, Case, Judge
from es_expander.synonyms.thesaurus import Thesaurus
from spacy_relsim import Model, load
from spacy_relsim.lang.words import find_words
from spacy_relsim.util.network import Network

from .catalogues import FITTED_ON, catalogue, labels_of, words_in
from .fit_network import Example, fitted, save

_WORTH = {"right": 1.0, "near": 0.35, "harmful": 0.0}


def examples(model: Model, server: Server, data: Path, name: str) -> Iterator[tuple[Example, Example]]:
    """Each with the index, and without."""
    judge, thesaurus, own, labels = Judge(model), Thesaurus(model), catalogue(data, name), labels_of(name)
    with own.indexed(server) as index:
        words = words_in(server, index)
        for key in dict.fromkeys(key for key, _, _ in labels):
            typed = find_words(text := own.queries[key])
            server.run(words.ask((word.text,) for word in typed))
            for concept in thesaurus.concepts(text):
                for synonym in thesaurus.synonyms_of(thesaurus.as_read(concept.text, text)) or ():
                    if label := labels.get((key, concept.text, synonym.text)):
                        case = Case(typed, concept, concept.text, synonym)
                        server.run(words.ask(judge.wanted(case, company := judge.company(case, words))))
                        alone, right = judge.features(case), [_WORTH[label]]
                        full = alone | judge.index_features(case, company, words)
                        yield Example([full], right, name), Example([alone], right, name)


def fit(found: Sequence[Example]) -> Network:
    return fitted(found, hidden=8, decay=30)


def print_left_out(found: Sequence[Example]) -> None:
    print("| Left out | Labels | Admitted | Right | Harmful | Of the right ones |\n|---|---|---|---|---|---|")
    for name in FITTED_ON:
        own, others = ([one for one in found if (one.source == name) == is_own] for is_own in (True, False))
        chances = fit(others).chances([one.rows[0] for one in own])
        tally = Counter(
            one.right[0] for one, chance in zip(own, chances, strict=True) if chance >= ADMITTED_FROM
        )
        shares = (
            tally[1] / tally.total(),
            tally[0] / tally.total(),
            tally[1] / sum(one.right[0] == 1 for one in own),
        )
        print(f"| {name} | {len(own)} | {tally.total()} | {' | '.join(f'{share:.1%}' for share in shares)} |")


def main(data: Path, url: str = "http://127.0.0.1:9255") -> None:
    server, model = connect(url), load()
    both = [pair for name in FITTED_ON for pair in examples(model, server, data, name)]
    for name, found in zip(("synonyms", "synonyms-without-index"), zip(*both, strict=True), strict=True):
        save(name, fit(found))
        print_left_out(found)


if __name__ == "__main__":
    typer.run(main)

"""Fits repair: the costs of slips, and the networks that doubt a word and weigh its readings.

python -m benchmarks.fit_typos DATA [--url http://127.0.0.1:9255]

Real typos are Home Depot's development rows. Those for the other collections are made up. Queries that
were written for another shop stand for things that are not stocked.
"""

import json
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from difflib import SequenceMatcher
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase as letters

import numpy as np
import typer
from rapidfuzz import process
from rapidfuzz.distance import OSA

from es_expander.backend.connecting import connect
from es_expander.backend.server import Server
from es_expander.dsl.scope import Scope
from es_expander.synonyms.repair import LIKELY, SURE
from es_expander.synonyms.slips import SLIPS_FILE, cost, slips
from es_expander.synonyms.typos import TypoReader
from spacy_relsim import Model, lang, load
from spacy_relsim.lang.words import find_words, words_of
from spacy_relsim.readers.jsonl import read_records
from spacy_relsim.util.network import Network

from .catalogues import Catalogue, catalogue, misspelt, words_in
from .fit_network import Example, averaged, fitted, save

Typed = tuple[str, str]  # a query, and what was meant
_MISTYPED, _RUN_TOGETHER = 0.3, 0.08  # of the made-up queries


def misspellings(data: Path) -> dict[str, list[str]]:
    rows = (record.fields["terms"] for record in read_records(data / "knowledge" / "misspellings.jsonl.xz"))
    return {
        meant: [one for one in typos if (one + meant).isalpha() and OSA.distance(one, meant) <= 2]
        for meant, *typos in rows
    }


def fit_slips(data: Path) -> None:
    """A slip's cost is by how often it is made, for how often its letters are there."""
    made, there = Counter[tuple[str, str]](), Counter[str]()
    for meant, typos in misspellings(data).items():
        for typed in typos:
            made.update(slips(meant, typed))
            there.update(meant[at : at + size] for size in (0, 1, 2) for at in range(len(meant) + 1 - size))
    kinds = [(a + b, b + a) for a, b in product(letters, letters) if a != b]
    kinds += [(a, b) for a, b in product(["", *letters], repeat=2) if a != b]
    kinds += [pair for a in letters for pair in ((a, 2 * a), (2 * a, a))]
    costs = {f"{a}>{b}": round(-math.log((made[a, b] + 0.5) / (there[a] + 300)), 1) for a, b in kinds}
    (Path(lang.__file__).with_name("en") / SLIPS_FILE).write_text(json.dumps(costs) + "\n")


def mistyped(text: str, draw: random.Random, known: Mapping[str, list[str]]) -> Typed:
    """With a typo that people are known to make, or else with a slip or two."""
    words = words_of(text)
    meant, long = " ".join(words), [at for at, word in enumerate(words) if len(word) > 3 and word.isalpha()]
    if len(words) > 1 and draw.random() < _RUN_TOGETHER:
        first, second = words[(at := draw.randrange(len(words) - 1)) : at + 2]
        words[at : at + 2] = [first + second.removeprefix(first[-1])]
    elif long and draw.random() < _MISTYPED:
        word = words[at := draw.choice(long)]
        for _ in range(1 + (len(word) > 4 and draw.random() < 0.2)):
            cuts = [(word[:place], word[place:]) for place in range(draw.random() < 0.7, len(word))]
            typos = [a + c + b[skip:] for a, b in cuts for c in ["", *letters] for skip in (0, 1)]
            typos = sorted({*typos, *(a + b[1::-1] + b[2:] for a, b in cuts)} - {word})
            chances = [math.exp(-0.8 * cost(word, typo, lang.get_language("en"))) for typo in typos]
            word = draw.choices(typos, chances)[0]
        words[at] = draw.choice([word, *known.get(words[at], [])[:2]])
    return " ".join(words), meant


def confused(text: str, draw: random.Random, stocked: Sequence[str]) -> Typed:
    """With a word that the shop has too, and that is one usual slip away."""
    words = words_of(text)
    meant, at = " ".join(words), draw.randrange(len(words))
    near = [one for one, *_ in process.extract(words[at], stocked, scorer=OSA.distance, score_cutoff=1)]
    near = [
        one
        for one in near
        if 0 < cost(words[at], one, lang.get_language("en")) < 6 and one[-1] != "s" != words[at][-1]
    ]
    words[at] = draw.choice(near) if near and len(words) > 1 and len(words[at]) > 3 else words[at]
    return " ".join(words), meant


def lessons(data: Path, model: Model) -> Iterator[tuple[str, Catalogue, str, list[Typed]]]:
    """Each collection's name, texts, analyzer and queries."""
    draw, real = random.Random(0), misspelt(data, "dev")
    shop, store = catalogue(data, "homedepot"), catalogue(data, "store")
    made_up, wanted = partial(mistyped, draw=draw, known=misspellings(data)), list(store.queries.values())
    # Google missed many typos, so a query counts as clean only if the model or the shop has its words.
    stocked = {word for text in shop.texts for word in words_of(text)}
    clean = [
        text
        for text in shop.queries.values()
        if text.lower() not in real and all(word in stocked or word in model for word in words_of(text))
    ]
    alone = [
        (words_of(text)[at], one)
        for text, meant in real.items()
        for at, one in meanings(words_of(text), words_of(meant)).items()
        if words_of(text)[at] not in model
    ]
    brands = [sorted({words_of(text)[0] for text in own.texts}) for own in (shop, store)]
    plain = [
        sorted({word for text in own.texts for word in words_of(text) if word.isalpha()})
        for own in (shop, store)
    ]
    names = (
        record.fields["terms"][0].lower() for record in read_records(data / "knowledge" / "brands.jsonl.xz")
    )
    listed = draw.sample(
        sorted({name for name in names if name.isalpha() and name.isascii() and name in model}), 600
    )

    def unheard_of(texts: Sequence[str], count: int) -> list[str]:
        """Rightly spelt words that no product need have together, such as "purple couch"."""
        long = [words for words in map(words_of, texts) if len(words) > 1]
        return [" ".join(draw.sample([draw.choice(long)[0], draw.choice(long)[-1]], 2)) for _ in range(count)]

    for number, analyzer in enumerate(("english", "standard")):
        queries = [*real.items(), *alone[number::2], *map(made_up, clean[number::6])]
        queries += [confused(text, draw, plain[0]) for text in clean[number::9]]
        queries += [made_up(draw.choice(words_of(text))) for text in draw.sample([*shop.texts], 500)]
        others = [*real.values(), *clean[2 + number :: 4], *wanted, *brands[1][number::6]]
        others += [*unheard_of(clean + wanted, 2500), *listed[number::2]]
        yield "homedepot", shop, analyzer, [*queries, *zip(others, others, strict=True)]
        queries = list(map(made_up, [*wanted, *wanted, *draw.sample(plain[1], 600)]))
        queries += [
            confused(" ".join(words_of(text)[-4:]), draw, plain[1]) for text in store.texts[number::5]
        ]
        misspelt_listings = [f"{typed} {draw.choice(store.texts)}" for typed, _ in queries[::8]]
        queries += [(text, text) for text in (*draw.sample(list(real.values()), 600), *brands[0][number::16])]
        queries += [(text, text) for text in (*unheard_of(wanted, 1200), *listed[1 - number :: 2])]
        yield "store", Catalogue.of([*store.texts, *misspelt_listings], {}), analyzer, queries
        for size in (3, 5, 10, 10, 20, 30, 50, 100, 300):
            titles = [words_of(one)[-draw.randint(1, 7) :] for one in draw.sample([*store.texts], size)]
            texts = [" ".join(draw.choice(titles)[-draw.randint(1, 3) :]) for _ in range(min(8 * size, 200))]
            texts += draw.sample(wanted, 30)
            yield "small", Catalogue.of(list(map(" ".join, titles)), {}), analyzer, list(map(made_up, texts))
    for name, analyzer in (
        ("nfcorpus", "standard"),
        ("scifact", "english"),
        ("dbpedia-simplewiki", "english"),
    ):
        own = catalogue(data, name)
        yield name, own, analyzer, list(map(made_up, (3 * list(own.queries.values()))[:800]))


def meanings(typed: Sequence[str], meant: Sequence[str]) -> dict[int, str]:
    """What the typed word at each place was meant as, where that is clear."""
    found: dict[int, str] = {}
    for _, start, end, first, last in SequenceMatcher(None, typed, meant, False).get_opcodes():
        if end - start == last - first:
            found |= dict(zip(range(start, end), meant[first:last], strict=True))
        elif end - start == 1 and last > first:
            found[start] = " ".join(meant[first:last])
    return found


def examples(
    model: Model, server: Server, index: str, name: str, queries: Sequence[Typed], of_readings: bool
) -> Iterator[Example]:
    reader, words, key = TypoReader(model), words_in(server, index), model.vocabulary.key
    for text, correction in queries:
        typed = find_words(text)
        own = [word.text for word in typed]
        meant = {typed[at]: one for at, one in meanings(own, words_of(correction)).items()}
        terms = [*own, *meant.values()]
        server.run(words.ask([*((one,) for one in terms), *reader.wanted(typed)]))
        # A stemmer mends some typos by itself.
        suspects = [
            word
            for word, one in meant.items()
            if reader.may_be_typo(word.text)
            and (one == word.text or not 0 < words.count(one) == words.count(word.text) > 2)
        ]
        if not of_readings:
            for word in suspects:
                yield Example([reader.doubt_features(word, typed, words)], [meant[word] != word.text], name)
        elif doubted := reader.doubted(suspects, typed, words):
            for word, features, _ in server.run(reader.readings(doubted, typed, words, Scope([], {}))):
                is_typo = meant[word] != word.text
                right = [
                    is_typo
                    and (one == meant[word] if meant[word] in features else key(one) == key(meant[word]))
                    for one in features
                ]
                if features:
                    yield Example(list(features.values()), np.array(right) / max(1, sum(right)), name)


def print_left_out(found: Sequence[Example]) -> None:
    for name in dict.fromkeys(one.source for one in found):
        fit, tally = fit_readings([one for one in found if one.source != name]), Counter[str]()
        for one in (one for one in found if one.source == name):
            odds = fit.odds(one.rows)
            tally["typos"] += any(one.right)
            for title, least in (("added", LIKELY), ("told", SURE)):
                is_chosen = odds.max() / (1 + odds.sum()) >= least
                tally[f"{title} {'rightly' if one.right[int(odds.argmax())] else 'wrongly'}"] += int(
                    is_chosen
                )
        print(f"Without {name}, on it: {dict(sorted(tally.items()))}")


def fit_readings(found: Sequence[Example]) -> Network:
    return averaged([fitted(found, hidden=16, decay=20, seed=seed) for seed in range(3)])


def main(data: Path, url: str = "http://127.0.0.1:9255") -> None:
    server, model = connect(url), load()
    fit_slips(data)
    with ExitStack() as stack:
        indexed = [
            (stack.enter_context(own.indexed(server, analyzer)), name, queries)
            for name, own, analyzer, queries in lessons(data, model)
        ]
        save("doubt", fitted([one for own in indexed for one in examples(model, server, *own, False)], 8, 8))
        found = [one for own in indexed for one in examples(model, server, *own, True)]
    save("readings", fit_readings(found))
    print_left_out(found)


if __name__ == "__main__":
    typer.run(main)

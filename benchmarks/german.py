"""The German model beside spaCy's vectors and multilingual MiniLM.

python -m benchmarks.german rated DATA | held-out DATA | threshold | compounds | speed   [--model de]

`held-out` builds a model of its own. `threshold` prints a pair without a label as a row to fill in.
"""

import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from wordfreq import top_n_list

from spacy_relsim import Model, load
from spacy_relsim.building.dictionaries import read_rows
from spacy_relsim.building.pipeline import build
from spacy_relsim.building.recipe import Dictionary, read_recipe
from spacy_relsim.evaluation.correlation import spearman
from spacy_relsim.model.relations import Relation
from spacy_relsim.readers.pairs import read_labelled_pairs

from . import datasets
from .quality import System, auc, encoder_system, relsim_system, spacy_system
from .speed import seconds_each
from .threshold import COMMONEST, Pair, common_pairs, rare_pairs, read_labels, share

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_RECIPE = Path(__file__).parents[1] / "models" / "de" / "recipe.toml"
_LABELS = Path(__file__).with_name("german-threshold.tsv")
_SHOP_WORDS = Path(__file__).with_name("german-shop-words.tsv")
_SEED = 2  # the sample of seed 1 chose `rare_names_from`
_HELD_OUT = 600  # of each kind

app = typer.Typer()


def systems(model: Model) -> dict[str, System]:
    peers = {
        "de_core_news_lg": spacy_system("de_core_news_lg", model),
        "MiniLM": encoder_system(model, MINILM),
    }
    return {"relsim": relsim_system(model)} | peers


@app.command()
def rated(data: Path, model: str = "de") -> None:
    for title, system in systems(load(model)).items():
        for name in ("simlex999", "ws353", "gur65", "zg222"):
            rows = datasets.rated(data / "de", name)
            scores = system.scores([row[:2] for row in rows])
            print(title, name, spearman(scores, np.array([row[2] for row in rows])))


@app.command()
def held_out(data: Path) -> None:
    """Listed pairs of common words are taken out of the dictionaries and the labels, before a build."""
    recipe, common, draw = read_recipe(_RECIPE, data), set(top_n_list("de", 3 * COMMONEST)), random.Random(0)
    rows = [read_rows(Dictionary(one.file, "list", skip=one.skip)) for one in recipe.dictionaries]
    same = {pair for row in rows[1] for pair in combinations(sorted(row["terms"]), 2)}
    opposed = {
        (min(own), max(own))
        for row in rows[2]
        for other in row["antonyms"]
        for own in [(row["terms"][0], other)]
    }
    labels = {frozenset(own[:2]): own.relation for file in recipe.labels for own in read_labelled_pairs(file)}

    def drawn(pairs: set[Pair], relation: Relation | None) -> list[Pair]:
        usable = (own for own in pairs if common.issuperset(map(str.casefold, own)))
        return draw.sample(
            sorted(own for own in usable if relation in (None, labels.get(frozenset(own)))), _HELD_OUT
        )

    samples = {
        "As listed": drawn(same - opposed, None) + drawn(opposed - same, None),
        "Confirmed by the labels": drawn(same, Relation.SYNONYM) + drawn(opposed, Relation.ANTONYM),
    }
    with TemporaryDirectory() as name:
        folder, pairs = Path(name), [pair for own in samples.values() for pair in own]
        (holdout := folder / "holdout.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")
        dictionaries = [_without(one, pairs, folder) for one in recipe.dictionaries]
        model = build(
            replace(recipe, dictionaries=dictionaries, holdout=[*recipe.holdout, holdout]), folder / "model"
        )
        for title, system in systems(model).items():
            for kind, own in samples.items():
                print(title, kind, auc(system.scores(own), np.arange(len(own)) < _HELD_OUT))


def _without(dictionary: Dictionary, pairs: Sequence[Pair], folder: Path) -> Dictionary:
    partners: dict[str, set[str]] = {}
    for pair in pairs:
        for one, other in (pair, pair[::-1]):
            partners.setdefault(one, set()).add(other)
    rows = read_rows(Dictionary(dictionary.file, "list"))
    for row in rows:
        barred, terms = set[str](), []
        for term in row["terms"]:
            if term not in barred:
                terms.append(term)
                barred |= partners.get(term, set())
        row |= {"terms": terms, "antonyms": [one for one in row["antonyms"] if one not in barred]}
    (path := folder / f"{dictionary.file.name.partition('.')[0]}.jsonl").write_text(
        "".join(
            json.dumps({key: own for key, own in row.items() if own and key != "rank"}) + "\n" for row in rows
        )
    )
    return replace(dictionary, file=path)


@app.command()
def threshold(model: str = "de") -> None:
    loaded, labels = load(model), read_labels(_LABELS)
    for title, pairs in (
        ("Common words", common_pairs(loaded, _SEED)),
        ("Rare terms", rare_pairs(loaded, _SEED)),
    ):
        print(*("\t".join(pair) for pair in pairs if pair not in labels), sep="\n")
        print(share(title, [labels.get(pair) == "yes" for pair in pairs]))


@app.command()
def compounds(model: str = "de") -> None:
    """Whether shop words that are not among the splitter's labels get their head."""
    loaded, tally = load(model), Counter[str]()
    splitter = loaded.resolver.splitter
    for word, *parts in map(str.split, _SHOP_WORDS.read_text("utf-8").splitlines()[1:]):
        if (key := splitter.key_of_any_form(word)) in splitter.labels or loaded.vocabulary.key(
            word
        ) in splitter.labels:
            continue
        found = splitter.parts_of(key)
        if parts:
            head = splitter.parts_of(splitter.key_of_any_form(parts[-1]))
            tally["compound, found" if found[-len(head) :] == head else "compound, missed"] += 1
        else:
            tally["other word, split" if found[1:] else "other word, left whole"] += 1
    print(sorted(tally.items()))


@app.command()
def speed(model: str = "de") -> None:
    """Microseconds, each on words that the model has not been asked about."""
    times = []
    for loaded in (load(), load(model)):
        words, draw = [own for own in top_n_list(loaded.lang, 300_000) if own.isalpha()], random.Random(0)
        known = [own for own in words[:20_000] if own in loaded]
        pairs = [(draw.choice(known), draw.choice(known)) for _ in range(100_000)]
        unknown = [own for own in words[100_000:] if own not in loaded][:5000]
        loaded = load(loaded.lang if loaded.lang == "en" else model)
        times.append(
            {
                "score": seconds_each(lambda pair, own=loaded: own.score(*pair), pairs),  # type: ignore[misc]
                "score_many": seconds_each(loaded.score_many, [pairs] * 5) / len(pairs),
                "similar": seconds_each(loaded.similar, known[:3000]),
                "an unknown word": seconds_each(loaded.resolver.resolve, unknown),
            }
        )
    for name, (english, german) in ((name, [own[name] for own in times]) for name in times[0]):
        print(f"| {name} | {1e6 * german:.2f} | {1e6 * english:.2f} | {german / english:.2f} |")


if __name__ == "__main__":
    app()

"""The rated and labelled sets, and which parts of them are for tuning."""

import csv
from pathlib import Path

from es_expander.evaluation.beir import read_collection
from spacy_relsim.building.fit_substitutes import Substitution, read_substitutions
from spacy_relsim.readers.jsonl import read_records
from spacy_relsim.readers.pairs import RatedPair, read_rated_pairs


def rated(data: Path, name: str) -> list[RatedPair]:
    return read_rated_pairs(data / "similarity" / f"{name}.tsv")


def labelled(data: Path, name: str, *splits: str) -> list[tuple[str, str, str]]:
    with (data / "relations" / f"{name}.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(row["word1"], row["word2"], row["label"]) for row in rows if row["split"] in splits]


def substitutions(data: Path, name: str) -> list[Substitution]:
    return read_substitutions(data / "context" / f"{name}.jsonl.gz")


def domains(data: Path, python_docs: Path) -> dict[str, list[str]]:
    """The texts of four fields, to adapt to."""

    def documents(*names: str) -> list[str]:
        return [text for name in names for _, text in read_collection(data / "retrieval" / name).documents()]

    products = read_records(data / "shops/bestbuy-products.jsonl.xz")
    return {
        "python": [path.read_text("utf-8") for path in sorted(python_docs.rglob("*.txt"))],
        "homedepot": documents("homedepot"),
        "bestbuy": [
            ". ".join(v for v in one.fields.values() if isinstance(v, str) and " " in v) for one in products
        ],
        "medicine": documents("nfcorpus", "scifact", "med"),
    }


def is_one_word(text: str) -> bool:
    return " " not in text and "-" not in text

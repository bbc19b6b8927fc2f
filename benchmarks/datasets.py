"""The rated and labelled sets, and which parts of them are for tuning."""

import csv
from pathlib import Path

from spacy_relsim.readers.pairs import RatedPair, read_rated_pairs


def rated(data: Path, name: str) -> list[RatedPair]:
    return read_rated_pairs(data / "similarity" / f"{name}.tsv")


def labelled(data: Path, name: str, *splits: str) -> list[tuple[str, str, str]]:
    with (data / "relations" / f"{name}.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(row["word1"], row["word2"], row["label"]) for row in rows if row["split"] in splits]


def held_out_pairs(data: Path) -> list[tuple[str, str]]:
    """Never training examples: every rated pair, and the rows of antsyn that are tuned on or reported."""
    pairs = [
        pair[:2] for path in sorted((data / "similarity").glob("*.tsv")) for pair in rated(data, path.stem)
    ]
    return pairs + [row[:2] for row in labelled(data, "antsyn", "val", "test")]

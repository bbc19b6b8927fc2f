"""The rated and labelled sets, and which parts of them are for tuning."""

import csv
import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Token

from spacy_relsim.readers.pairs import RatedPair, read_rated_pairs


class Substitution(NamedTuple):
    text: str
    start: int  # of the target
    gold: dict[str, int]  # the annotators' substitutes, with their votes
    candidates: list[str]  # those given for the lemma in any sentence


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


def substitutions(data: Path, name: str) -> list[Substitution]:
    with gzip.open(data / "context" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [Substitution(*map(row.get, Substitution._fields)) for row in map(json.loads, file)]


def targets(nlp: Language, items: Sequence[Substitution]) -> Iterator[Token]:
    texts = list(dict.fromkeys(item.text for item in items))
    docs = dict(zip(texts, nlp.pipe(texts), strict=True))
    for item in items:
        yield next(token for token in docs[item.text] if token.idx + len(token) > item.start)


def is_one_word(text: str) -> bool:
    return " " not in text and "-" not in text

"""Reads the knowledge files as concepts. Each is JSON Lines, one concept a line."""

import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from spacy_relsim.model.knowledge import Kind

Row = dict[str, Any]

_KINDS = {"noun": Kind.NOUN, "verb": Kind.VERB, "adj": Kind.ADJECTIVE, "adv": Kind.ADVERB}
_OUT_OF_USE = re.compile(r"obsolete|archaic|dialect|Scotland")
_BEST_KNOWN_NAMES = 14_514  # Wikidata's rows are in order of fame up to here
# For each source: the weight of a sense against WordNet's rarest first sense, how many names are kept, and
# the kind. Set by reading samples of each.
_LISTS = {
    "mesh": (1.0, 5, Kind.NOUN),
    "mondo": (0.7, 4, Kind.NOUN),
    "uberon": (0.6, 3, Kind.NOUN),
    "medlineplus": (0.7, 3, Kind.NOUN),
    "drugbank": (0.8, 1, Kind.NOUN),
    "drug-brands-wikipedia": (1.0, 6, Kind.NOUN),
    "drug-brands-fda": (0.8, 8, Kind.NOUN),
    "wikidata-aliases": (1.0, 8, Kind.NAME),
    "countries": (0.8, 5, Kind.NAME),
    "github-topics": (1.0, 6, Kind.NAME),
    "stackoverflow-tags": (0.6, 6, Kind.NAME),
    "units": (0.8, 4, Kind.NOUN),
}
_TOPICS = {  # of all a source's concepts, many of which have no gloss
    **dict.fromkeys(("github-topics", "stackoverflow-tags"), "software programming"),
    **dict.fromkeys(("drugbank", "drug-brands-wikipedia", "drug-brands-fda"), "drug medication"),
}
_TAG_LISTS = ("github-topics", "stackoverflow-tags")


@dataclass(slots=True)
class Concept:
    id: str
    kind: Kind
    names: dict[str, float]  # with the weight of this sense among the name's. 0 marks a main spelling
    gloss: str = ""
    examples: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)

    @property
    def is_wordnet(self) -> bool:
        return self.id.startswith("oewn")

    @property
    def is_dictionary(self) -> bool:
        return self.id.startswith(("oewn", "wikt"))


@cache
def read_source(folder: Path, name: str) -> list[Row]:
    with lzma.open(folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def read_concepts(folder: Path) -> list[Concept]:
    concepts = [_synset(row) for name in ("oewn", "namenet") for row in read_source(folder, name)]
    for name in _LISTS:
        concepts += _listed(name, read_source(folder, name))
    for name in ("wiktionary", "wiktionary-2026-glosses"):
        rows = read_source(folder, name)
        concepts += [_dictionary_sense(row) for row in rows if "inflection" not in row.get("labels", ())]
    concepts += [
        Concept(row["id"], Kind.SPELLING, {name: 2.0 * bool(at) for at, name in enumerate(row["terms"])})
        for row in read_source(folder, "varcon")
        if "sense-limited" not in row["labels"]
    ]
    return concepts


def read_word_pairs(folder: Path) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Loose synonyms, which only shape vectors, and opposites."""
    thesaurus = read_source(folder, "wiktionary-thesaurus")
    synonyms = [(row["terms"][0], other) for row in thesaurus for other in row["terms"][1:]]
    rows = (*read_source(folder, "oewn"), *thesaurus)
    return synonyms, [
        (name, other) for row in rows for other in row.get("antonyms", ()) for name in row["terms"]
    ]


def _synset(row: Row) -> Concept:
    counts, ranks = row.get("counts", {}), row.get("ranks", {})
    return Concept(
        row["id"],
        Kind.NAME if "instance" in row.get("labels", ()) else _KINDS[row["pos"]],
        {name: counts.get(name, 0) + 1 / ranks.get(name, 1) for name in row["terms"]},
        row["gloss"],
        row.get("examples", []),
        row.get("broader") or row.get("similar", [])[: row["id"].endswith("s")],  # an adjective's head
    )


def _dictionary_sense(row: Row) -> Concept:
    labels, (*main, name) = row.get("labels", ()), row["terms"]
    weight = 0.7 / int(row["id"].rpartition(":")[2]) * (0.1 if _OUT_OF_USE.search(" ".join(labels)) else 1)
    is_spelling = bool(main) and ("alternative-form" in labels or "misspelling" in labels)
    kind = Kind.SPELLING if is_spelling else _KINDS.get(row["pos"], Kind.NOUN)
    names = {**dict.fromkeys(main, 0.0), name: weight}
    return Concept(row["id"], kind, names, "" if main else row["gloss"])


def _listed(source: str, rows: list[Row]) -> Iterator[Concept]:
    weight, limit, kind = _LISTS[source]
    for number, row in enumerate(rows):
        first, *others = (name.replace("-", " ") if source in _TAG_LISTS else name for name in row["terms"])
        # "Stroke, Cardiovascular" is only for an index. Diseases of other animals have their own ids.
        others = [name for name in others if not re.search(r"[,()]", name) and name not in (f"{first}s",)]
        if source in _TAG_LISTS:  # they fold narrower tags and versions in
            others = [name for name in others if _abbreviates(name, first) or _abbreviates(first, name)]
        is_minor = source == "wikidata-aliases" and number >= _BEST_KNOWN_NAMES
        names = {
            name: weight * (0.3 if is_minor else 1) * (0.8 if name != first else 1)
            for name in (first, *others)
        }
        if not row["id"].startswith("MONDO:1") and (
            not is_minor or "gloss" in row or " " not in first or first.islower()
        ):
            kept = dict(list(names.items())[: 3 if is_minor else limit])
            # A gloss that starts with the name would only say how that is spelt.
            topic = _TOPICS.get(source, "") if len(kept) > 1 or " " not in first or "gloss" in row else ""
            gloss = f"{topic} {row.get('gloss', '').removeprefix(first)}".strip()
            yield Concept(row["id"], kind, kept, gloss, broader=row.get("broader", []))


def _abbreviates(short: str, long: str) -> bool:
    """ "js", "k8s" and "java script", but not "java" for "java swing"."""
    letters, whole = (re.sub(r"[ .]", "", name.casefold()) for name in (short, long))
    if letters == whole:
        return True
    if (
        not letters
        or not whole
        or " " in short
        or short.casefold() in long.casefold().split()
        or whole[-1].isdigit()
    ):
        return False
    is_numeronym = letters == f"{whole[0]}{len(whole) - 2}{whole[-1]}"
    rest = iter(whole)
    is_much_shorter = len(letters) <= 0.6 * len(whole) and (" " not in long or len(letters) <= 5)
    is_clipped = " " not in long and whole.startswith(letters) and len(letters) > 3
    return (
        is_numeronym
        or is_clipped
        or (letters[0] == whole[0] and is_much_shorter and all(char in rest for char in letters))
    )

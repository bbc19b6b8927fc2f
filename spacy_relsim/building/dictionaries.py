"""Reads dictionaries as concepts. Each is JSON Lines, one concept a line: see docs/building.md."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import combinations, product
from typing import Any

from ..decisions.rule import MAX_TERM_CHARS
from ..errors import RelsimError
from ..lang import Language
from ..model.knowledge import Kind
from ..model.relations import Relation
from ..readers.jsonl import Record, as_text, read_records
from ..readers.pairs import LabelledPair
from .recipe import Dictionary

Row = dict[str, Any]

_KINDS = {"noun": Kind.NOUN, "verb": Kind.VERB, "adj": Kind.ADJECTIVE, "adv": Kind.ADVERB, "name": Kind.NAME}
_KINDS |= {"adjective": Kind.ADJECTIVE, "adverb": Kind.ADVERB}
_SPELLING_LABELS = {"alternative-form", "misspelling"}
_LISTS = ("terms", "examples", "broader", "similar", "antonyms", "labels")
_OTHER_NAMES = {"synonyms": "terms", "aliases": "terms", "definition": "gloss", "opposites": "antonyms"}
_EXAMPLE = '{"terms": ["sofa", "couch"]}'
_TWO_TERMS = re.compile(r"[;|]|\w \([A-Z]{2,}s?\)$")
_MAX_ITEMS = 1000
# Set by reading samples.
_OF_A_RARE_ROW, _OF_A_LATE_ROW, _OF_A_LATER_NAME = 0.1, 0.3, 0.8


@dataclass(slots=True)
class Concept:
    id: str
    source: str  # the kind of its dictionary
    kind: Kind
    names: dict[str, float]  # with the weight of this sense among the name's. 0 marks a main spelling
    gloss: str = ""
    examples: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)
    dictionary: int = 0  # its place in the recipe

    @property
    def is_wordnet(self) -> bool:
        return self.source == "wordnet"

    @property
    def is_dictionary(self) -> bool:
        return self.source in ("wordnet", "synsets", "senses")


@dataclass
class Dictionaries:
    concepts: list[Concept] = field(default_factory=list)
    synsets: list[Row] = field(default_factory=list)
    loose_synonyms: list[tuple[str, str]] = field(default_factory=list)  # which only shape vectors
    opposites: list[tuple[str, str]] = field(default_factory=list)
    doubtful_opposites: list[tuple[str, str]] = field(default_factory=list)  # many are siblings
    certain: list[LabelledPair] = field(default_factory=list)  # a glossary's


def read_dictionaries(dictionaries: Sequence[Dictionary], language: Language) -> Dictionaries:
    found = Dictionaries()
    for number, one in enumerate(dictionaries):
        rows = read_rows(one)
        for row in rows:
            row["pos"] = row["pos"] or language.part_of_speech(min(row["terms"], key=lambda own: " " in own))
            is_doubtful = one.kind == "synsets" and row["pos"] == "noun"
            (found.doubtful_opposites if is_doubtful else found.opposites).extend(
                product(row["terms"], row["antonyms"])
            )
        if one.kind == "thesaurus":
            found.loose_synonyms += [(row["terms"][0], other) for row in rows for other in row["terms"][1:]]
        else:
            for concept in _READERS.get(one.kind, _listed)(one, rows):
                concept.dictionary = number
                found.concepts.append(concept)
        if one.kind in ("wordnet", "synsets"):
            found.synsets += [row | {"trust": min(one.weight, 1)} for row in rows]
        if one.kind == "glossary":
            found.certain += [pair for row in rows for pair in _pairs_of(row, one.max_terms)]
    ids = {concept.id for concept in found.concepts}
    own = (one for concept in found.concepts if concept.source == "glossary" for one in concept.broader)
    if unknown := [one for one in own if one not in ids]:
        raise RelsimError(
            f'A glossary has {unknown[0]!r} as "broader". Give that concept this "id", or remove it.'
        )
    return found


def read_rows(dictionary: Dictionary) -> list[Row]:
    """With every list, the gloss and an id. `rank` counts the rows of its last term, and `number` all."""
    rows, ranks = [], Counter[str]()
    for number, record in enumerate(read_records(dictionary.file, _EXAMPLE)):
        row: Row = _checked(record) | {"number": number}
        if dictionary.kind == "glossary":
            _check_glossary(row, record)
        row["id"] = str(row.get("id") or f"{dictionary.file.name}:{number}")
        ranks[row["terms"][-1]] += 1
        for term, labels in row["term_labels"].items():
            if _matches(dictionary.skip, labels) and term in row["terms"]:
                row["terms"].remove(term)
            elif _matches(dictionary.rare, labels):
                row["ranks"][term] = round(1 / _OF_A_RARE_ROW)
        if row["terms"] and not _matches(dictionary.skip, _marks_of(row)):
            rows.append(row | {"rank": ranks[row["terms"][-1]]})
    if not rows:
        raise RelsimError(f"{dictionary.file} has no rows to use. Add lines like {_EXAMPLE}.")
    return rows


def _checked(record: Record) -> Row:
    row = {name: value for name, value in record.fields.items() if value is not None}
    for name in _LISTS:
        own = [own] if isinstance(own := row.get(name, []), str) and name != "terms" else own
        if not isinstance(own, list) or len(own) > _MAX_ITEMS or not all(isinstance(one, str) for one in own):
            raise record.error(
                f'"{name}" is no list of up to {_MAX_ITEMS:,} strings. Write it like ["a", "b"].'
            )
        row[name] = own and [text for one in own if (text := " ".join(as_text(one).split()))]
    if not row["terms"]:
        raise record.error('it has no terms. Add them like "terms": ["sofa", "couch"].')
    row["terms"] = [term for term in row["terms"] if len(term) <= MAX_TERM_CHARS]
    if not row["terms"]:
        raise record.error(f'its terms are over {MAX_TERM_CHARS} characters. Put a definition in "gloss".')
    for name in ("gloss", "pos"):
        if not isinstance(row.setdefault(name, ""), str):
            raise record.error(f'"{name}" is not a string. Put it in quotes.')
    own = row.setdefault("term_labels", {})
    if not isinstance(own, dict) or not all(
        isinstance(labels, list) and all(isinstance(one, str) for one in labels) for labels in own.values()
    ):
        raise record.error('"term_labels" needs lists of strings. Write it like {"settee": ["dated"]}.')
    for name, least in (("counts", 0), ("ranks", 1)):
        own = row.setdefault(name, {})
        if not isinstance(own, dict) or not all(
            isinstance(n, int) and least <= n < 2**53 for n in own.values()
        ):
            raise record.error(f'"{name}" needs whole numbers from {least}. Write it like {{"sofa": 1}}.')
    return row


def _check_glossary(row: Row, record: Record) -> None:
    """People write these by hand, and a slip would pass unseen."""
    for name in sorted(record.fields.keys() - {*_LISTS, "gloss"}):
        if meant := _OTHER_NAMES.get(name) or next(
            iter(get_close_matches(name, [*_LISTS, "gloss"], 1, 0.8)), ""
        ):
            raise record.error(f'"{name}" is no field. Put it in "{meant}".')
    if row["pos"] and row["pos"].lower() not in _KINDS:
        raise record.error(f"{row['pos']!r} is no part of speech. Choose one of: {', '.join(_KINDS)}.")
    if both := [term for term in row["terms"] if term in row["antonyms"]]:
        raise record.error(f"{both[0]!r} is both a term and an antonym. Take it out of one.")
    if joined := next(filter(_TWO_TERMS.search, row["terms"]), None):
        raise record.error(f"{joined!r} looks like two terms. Give each its own quotes.")


def _matches(pattern: str, texts: Sequence[str]) -> bool:
    return bool(pattern) and any(re.search(pattern, text) for text in texts)


def _marks_of(row: Row) -> list[str]:
    return [row["id"], *row["labels"]]


def _weight(dictionary: Dictionary, row: Row) -> float:
    return dictionary.weight * (_OF_A_RARE_ROW if _matches(dictionary.rare, _marks_of(row)) else 1)


def _kind(row: Row, default: Kind = Kind.NOUN) -> Kind:
    return Kind.NAME if "instance" in row["labels"] else _KINDS.get(row["pos"].lower(), default)


def uses(row: Row, name: str) -> float:
    """How much a name is used in this sense, by its count and its rank."""
    return row["counts"].get(name, 0) + 1 / row["ranks"].get(name, 1)


def is_satellite(row: Row) -> bool:
    """Wordnets mark so an adjective that is filed under a similar one."""
    return row["id"].endswith("-s")


def _synsets(dictionary: Dictionary, rows: list[Row]) -> Iterator[Concept]:
    for row in rows:
        names = {name: _weight(dictionary, row) * uses(row, name) for name in row["terms"]}
        broader = row["broader"] or row["similar"][: is_satellite(row)]
        yield Concept(row["id"], dictionary.kind, _kind(row), names, row["gloss"], row["examples"], broader)


def _senses(dictionary: Dictionary, rows: list[Row]) -> Iterator[Concept]:
    for row in rows:
        *main, name = row["terms"]
        kind = Kind.SPELLING if main and _SPELLING_LABELS.intersection(row["labels"]) else _kind(row)
        names = {**dict.fromkeys(main, 0.0), name: _weight(dictionary, row) / row["rank"]}
        yield Concept(row["id"], "senses", kind, names, "" if main else row["gloss"])


def _spellings(dictionary: Dictionary, rows: list[Row]) -> Iterator[Concept]:
    for row in rows:
        names = {name: _weight(dictionary, row) * bool(place) for place, name in enumerate(row["terms"])}
        yield Concept(row["id"], "spellings", Kind.SPELLING, names)


def _listed(dictionary: Dictionary, rows: list[Row]) -> Iterator[Concept]:
    source, kind = dictionary.kind, Kind.NAME if dictionary.kind in ("names", "tags") else Kind.NOUN
    for row in rows:
        first, *others = (name.replace("-", " ") if source == "tags" else name for name in row["terms"])
        if source != "glossary":  # "Stroke, Cardiovascular" is only for an index
            others = [name for name in others if not re.search(r"[,()]", name) and name[:-1] != first]
        if source == "tags":  # they fold narrower tags and versions in
            others = [name for name in others if _abbreviates(name, first) or _abbreviates(first, name)]
        is_late = row["number"] >= dictionary.best_known
        if is_late and not row["gloss"] and " " in first and not first.islower():
            continue
        weight = _weight(dictionary, row) * (_OF_A_LATE_ROW if is_late else 1)
        kept = [*dict.fromkeys([first, *others])][
            : min(3, dictionary.max_terms) if is_late else dictionary.max_terms
        ]
        later = 1 if source == "glossary" else _OF_A_LATER_NAME
        names = {
            name: weight * (1 if name == first else later) / row["ranks"].get(name, 1) ** 2 for name in kept
        }
        topic = dictionary.topic if len(kept) > 1 or " " not in first or row["gloss"] else ""
        # A gloss that starts with the name would only say how that is spelt.
        gloss = f"{topic} {row['gloss'].removeprefix(first)}".strip()
        yield Concept(row["id"], source, _kind(row, kind), names, gloss, row["examples"], row["broader"])


_READERS = {"wordnet": _synsets, "synsets": _synsets, "senses": _senses, "spellings": _spellings}


def _pairs_of(row: Row, limit: int) -> Iterator[LabelledPair]:
    terms = row["terms"][:limit]
    for pair in combinations(terms, 2):
        yield LabelledPair(*pair, weight=1 / max(row["ranks"].get(term, 1) for term in pair) ** 2)
    yield from (LabelledPair(term, other, Relation.ANTONYM) for term in terms for other in row["antonyms"])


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

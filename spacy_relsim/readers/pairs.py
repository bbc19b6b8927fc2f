"""Pairs of terms with a relation (training pairs, lexicons) or a rating (evaluation sets)."""

import logging
import re
from functools import lru_cache
from pathlib import Path
from sys import intern
from typing import NamedTuple

from ..errors import RelsimError
from ..lang import get_language
from ..model.relations import Relation
from ..settings import Settings
from .solr import is_solr_file, read_rules
from .tables import as_number, read_rows

logger = logging.getLogger("spacy_relsim")


class LabelledPair(NamedTuple):
    """Two terms, what the second is to the first, and a weight from 0 to 1."""

    first: str
    second: str
    relation: Relation = Relation.SYNONYM
    weight: float = 1.0  # how usual the senses are in which the relation holds


class RatedPair(NamedTuple):
    """Two terms, and how similar people rated them."""

    first: str
    second: str
    rating: float


_RELATION_NAMES = {
    Relation.SYNONYM: ("synonym", "syn", "same"),
    Relation.NEAR_SYNONYM: ("nearsynonym", "similar"),
    Relation.BROADER: ("broader", "hypernym", "hyper"),
    Relation.NARROWER: ("narrower", "hyponym", "hypo"),
    Relation.SIBLING: ("sibling", "cohyponym", "coord"),
    Relation.ANTONYM: ("antonym", "ant", "opposite"),
    Relation.RELATED: ("related", "meronym", "mero"),
    Relation.UNRELATED: ("unrelated", "random"),
}
_LABEL_COLUMNS = {"relation": {"relation", "label", "type"}, "weight": {"weight"}}
_RATING_COLUMNS = {"score": {"score", "rating", "similarity"}}


@lru_cache(maxsize=256)
def _relation_named(cell: str) -> Relation | None:
    name = re.sub(r"[\W_]", "", cell.casefold()).removesuffix("s")
    return next((relation for relation, names in _RELATION_NAMES.items() if name in names), None)


def read_labelled_pairs(path: Path) -> list[LabelledPair]:
    """Returns the pairs in a table of relations. A table that names no relation at all lists synonyms.

    A file of Solr rules lists synonyms too, and near-synonyms where a rule goes only one way.
    """
    if is_solr_file(path, lambda cell: _relation_named(cell) is not None):
        return _pairs_of_rules(path)
    pairs = []
    first_unlabelled = None
    any_labelled = False
    for row in read_rows(path, _LABEL_COLUMNS, lambda cell: _relation_named(cell) is not None):
        terms, label = row.terms(), row.get("relation")
        relation = _relation_named(label) if label else Relation.SYNONYM
        if relation is None:
            known = ", ".join(relation.label for relation in reversed(Relation))
            raise row.error(f"{label!r} is not a relation. Use one of: {known}.")
        any_labelled |= bool(label)
        if not label and first_unlabelled is None:
            first_unlabelled = row
        weight = row.number("weight") if row.get("weight") else 1.0
        if not 0 <= weight <= 1:
            raise row.error(f"the weight {row.get('weight')} is out of range. Give a number from 0 to 1.")
        pairs.append(LabelledPair(intern(terms[0]), intern(terms[1]), relation, weight))
    if any_labelled and first_unlabelled:
        raise first_unlabelled.error("the relation is missing, though other rows have one. Fill it in.")
    if not pairs:
        raise RelsimError(f"{path} has no pairs. Add rows like: sofa, couch, synonym")
    return pairs


def _pairs_of_rules(path: Path) -> list[LabelledPair]:
    lines = read_rules(path)
    for line in lines:
        if line.fault:
            logger.warning("%s, line %d is left out: %s.", path, line.number, line.fault)
    return [
        LabelledPair(*pair, Relation.NEAR_SYNONYM if line.rule and line.rule.right else Relation.SYNONYM)
        for line in lines
        for pair in line.pairs()
    ]


def read_rated_pairs(path: Path) -> list[RatedPair]:
    """Returns the pairs in a table of two terms and a score."""
    rows = read_rows(path, _RATING_COLUMNS, lambda cell: as_number(cell) is not None)
    if not (pairs := [RatedPair(*row.terms(), row.number("score")) for row in rows]):
        raise RelsimError(f"{path} has no pairs. Add rows like: sofa, couch, 9.5")
    return pairs


def read_plain_pairs(path: Path) -> list[tuple[str, str]]:
    """The two terms of each row, whatever else the table holds."""
    return [row.terms() for row in read_rows(path, {}, bool)]


def default_pairs(lang: str = Settings.lang) -> list[LabelledPair]:
    """Returns the training pairs that relsim has for a language."""
    if not (path := get_language(lang).file("pairs.tsv.xz")):
        raise RelsimError(f"relsim has no training pairs for this language. Give --pairs in {lang!r}.")
    return read_labelled_pairs(path)

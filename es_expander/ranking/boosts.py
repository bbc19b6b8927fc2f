"""How much a synonym counts beside the typed word."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from spacy_relsim.normalise import split_words

from ..backend.lookups import Probe
from ..synonyms.thesaurus import Synonym
from .slots import Group, Slot

_SHARE = 0.4  # of the typed word's score, which a perfect synonym gets under "blend"


class Alternative(NamedTuple):
    text: str
    field: str | None  # a phrase is searched field by field, and a word in the whole group
    boost: float


def alternatives(
    group: Group, slot: Slot, synonym: Synonym, counts: Mapping[Probe, int] | None, is_blend: bool
) -> list[Alternative]:
    """Without `counts` all are offered. With them, those that the index has."""
    found, seen = [], set()
    top_boost = max(group.boosts.values()) or 1
    for text, field in _forms(group, synonym):
        fields = [field] if field else group.fields
        if counts is not None:
            hits = tuple(counts[group.probe("phrase" if field else "all", name, text)] for name in fields)
            # Under a stemmer "couch" and "couches" have one count. Small counts can be equal by chance.
            if not any(hits) or (sum(hits) > 20 and (field, hits) in seen):
                continue
            seen.add((field, hits))
        boost = synonym.score * (group.boosts[field] / top_boost if field else 1)
        if is_blend and counts is not None:
            typed = _idf(group, group.fields, [group.typed_probe(f, slot.text) for f in group.fields], counts)
            added = sum(
                _idf(group, fields, [group.probe("all", name, word) for name in fields], counts)
                for word in (split_words(text) if field else [text])
            )
            boost *= _SHARE * min(1, typed / added) if added else 0
            boost *= top_boost if field and group.clause.type == "cross_fields" else 1
        found.append(Alternative(text, field, round(boost, 5)))
    return found


def weight_probes(
    group: Group, slots: Iterable[Slot], synonyms: Iterable[Synonym], is_blend: bool
) -> Iterator[Probe]:
    if is_blend:
        for field in group.fields:
            yield group.probe("exists", field)
            yield from (group.typed_probe(field, slot.text) for slot in slots)
    for synonym in synonyms:
        for text, phrase_field in _forms(group, synonym):
            if phrase_field is None:
                yield from (group.probe("all", field, text) for field in group.fields)
            else:
                yield group.probe("phrase", phrase_field, text)
                yield from (group.probe("all", phrase_field, word) for word in split_words(text) if is_blend)


def _forms(group: Group, synonym: Synonym) -> Iterator[tuple[str, str | None]]:
    for text in synonym.forms:
        if text.isalnum() or len(split_words(text)) == 1:
            yield text, None
        else:
            yield from ((text, name) for name, field in group.fields.items() if field.has_positions)


def _idf(group: Group, fields: Iterable[str], probes: list[Probe], counts: Mapping[Probe, int]) -> float:
    """BM25's, by the field where the word is commonest, as the server blends them."""
    documents = max(counts[group.probe("exists", field)] for field in fields)
    return bm25_idf(max(counts[probe] for probe in probes), documents)


def bm25_idf(matches: int, documents: int) -> float:
    return math.log(1 + (max(documents, matches) - matches + 0.5) / (matches + 0.5))

"""Derives which English terms are offensive, and where, from dictionary labels and two block lists."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS

from ..rules import ALONE, ANYWHERE

Row = dict[str, Any]

_OFFENSIVE = re.compile(r"(?<!non-)(?<!of an )(offensive|vulgar|obscenity|slur\b)")
_SCORNFUL = re.compile(r"(?<!non-)(derogat|pejorative|disparaging)")
_SLANG = re.compile(r"slang|colloquial|informal|euphemis")
_OUT_OF_USE = re.compile(r"obsolete|archaic|rare|dialect|inflection")
# Shares of a word's senses. Set by reading the words on both sides of each.
_SHARE_ANYWHERE, _SHARE_ALONE, _SHARE_IF_LISTED = 0.6, 0.4, 0.04
_LEADING_SENSES = 4
_NAME_SOURCES = ("namenet", "wikidata-aliases", "countries", "github-topics", "shopify")
_TOUCHY = ("noun.person", "noun.body")
_EVERYDAY_COUNT = 4  # uses in SemCor


class Sense(NamedTuple):
    words: frozenset[str]  # that its gloss uses, and pairs of them
    labels: str
    weight: float


def lists(read: Callable[[str], list[Row]]) -> dict[str, list[tuple[str, ...]]]:
    return {"offensive.tsv.xz": _offensive(read)}


def _offensive(read: Callable[[str], list[Row]]) -> list[tuple[str, ...]]:
    """Rows of a term and `ANYWHERE`, `ALONE`, or the terms beside which it is taken as offensive."""
    synsets = {row["id"]: row for row in read("oewn")}
    senses = _wiktionary_senses(read("wiktionary"))
    listed = {row["terms"][0].casefold() for row in read("offensive")}
    clinical = {row["terms"][0].casefold() for name in ("mesh", "uberon") for row in read(name)}
    own_synsets = defaultdict(list)
    for synset in synsets.values():
        for term in synset["terms"]:
            own_synsets[term.casefold()].append(synset)

    names = (row["terms"][0] for name in _NAME_SOURCES for row in read(name))
    in_names = {word for name in names for word in name.casefold().split()}

    scopes = {}
    for term in {*senses, *own_synsets, *listed}:
        if scope := _scope(term, senses.get(term, []), own_synsets.get(term, []), term in listed):
            own = senses.get(term, [])
            is_plain_too = term in in_names or _has_plain_meaning(own, own_synsets.get(term, []))
            is_slur = any("slur" in sense.labels for sense in own[:1]) and term not in in_names
            if (term in listed or is_slur or not is_plain_too) and (
                term not in clinical or scope == ANYWHERE
            ):
                scopes[term] = (
                    ALONE if scope == ANYWHERE and term in in_names and term not in listed else scope
                )
    beside: dict[str, set[str]] = defaultdict(set)
    taboo = set(listed)
    for synset in synsets.values():
        terms = {term.casefold() for term in synset["terms"]}
        parents = (synsets[one]["terms"] for one in synset.get("broader", ()) if one in synsets)
        around = terms.union(*({term.casefold() for term in own} for own in parents))
        is_taboo = _is_labelled(synset) or any(term in scopes for term in terms & listed)
        taboo |= terms if is_taboo and synset["lexfile"] == "noun.body" else set()
        for term in terms - clinical if synset["pos"] == "noun" else terms:
            own = senses.get(term, [])
            is_insult = synset["lexfile"] == "noun.person" and any(
                map(_demeans_people, own[:_LEADING_SENSES])
            )
            if is_insult or (is_taboo and _is_coarse_there(term, synset, around, own)):
                beside[term] |= around
    for term, own in senses.items():
        marked = [sense for sense in own if _is_marked(sense, taboo)]
        plain = (sense.words for sense in own[:_LEADING_SENSES] if sense not in marked)
        beside[term] |= set().union(*(sense.words for sense in marked)).difference(*plain)
    known = senses.keys() | own_synsets.keys()
    rows = [
        (term, *sorted((others & known) - {term})) for term, others in beside.items() if term not in scopes
    ]
    lines = (Path(__file__).parent / "dated-terms.txt").read_text().casefold().splitlines()
    rows += [tuple(line.split("\t")) if "\t" in line else (line, ALONE) for line in lines if line[0] != "#"]
    return sorted([*scopes.items(), *(row for row in rows if len(row) > 1)])


def _wiktionary_senses(rows: Iterable[Row]) -> dict[str, list[Sense]]:
    senses = defaultdict(list)
    for row in rows:
        labels = " ".join(row.get("labels", ()))
        words = [word for word in re.findall(r"[a-z]+", row.get("gloss", "").casefold()) if len(word) > 2]
        words = [word for word in words if word not in STOP_WORDS]
        phrases = map(" ".join, zip(words, words[1:], strict=False))  # noqa: RUF007
        singulars = (word.removesuffix("s") for word in words)
        weight = (0.2 if _OUT_OF_USE.search(labels) else 1) / row["rank"] ** 0.5
        senses[row["terms"][-1].casefold()].append(
            Sense(frozenset([*words, *singulars, *phrases]), labels, weight)
        )
    return senses


def _scope(term: str, senses: list[Sense], synsets: list[Row], is_listed: bool) -> str | None:
    """The block lists hold neutral words too, so a dictionary must agree with them."""
    if not senses:
        is_only_offensive = all(map(_is_labelled, synsets)) and (is_listed or bool(synsets))
        return ALONE if is_only_offensive or (is_listed and any(map(_is_labelled, synsets))) else None
    total = sum(sense.weight for sense in senses)
    share = sum(sense.weight for sense in senses if _OFFENSIVE.search(sense.labels)) / total
    if share >= _SHARE_ANYWHERE:
        return ANYWHERE
    uses = sum(synset.get("counts", {}).get(term, 0) for synset in synsets if not _is_labelled(synset))
    slang = sum(sense.weight for sense in senses if _SLANG.search(sense.labels)) / total
    is_known_for_it = is_listed and (share >= _SHARE_IF_LISTED or slang >= _SHARE_ALONE)
    return ALONE if uses < _EVERYDAY_COUNT and (share >= _SHARE_ALONE or is_known_for_it) else None


def _has_plain_meaning(senses: list[Sense], synsets: list[Row]) -> bool:
    """As a form of another word, or in a WordNet sense that Wiktionary's offensive ones do not touch."""
    marked = set().union(*(sense.words for sense in senses if _OFFENSIVE.search(sense.labels)))
    return any("inflection" in sense.labels for sense in senses) or any(
        not _is_labelled(synset) and synset["lexfile"] not in _TOUCHY and marked.isdisjoint(synset["terms"])
        for synset in synsets
    )


def _demeans_people(sense: Sense) -> bool:
    return bool(_OFFENSIVE.search(sense.labels)) and not sense.words.isdisjoint(
        ("person", "people", "man", "woman")
    )


def _is_labelled(synset: Row) -> bool:
    return any(map(_OFFENSIVE.search, synset.get("labels", ())))


def _is_marked(sense: Sense, taboo: set[str]) -> bool:
    if _OFFENSIVE.search(sense.labels) or _SCORNFUL.search(sense.labels):
        return True
    return bool(_SLANG.search(sense.labels)) and not taboo.isdisjoint(sense.words)


def _is_coarse_there(term: str, synset: Row, around: set[str], senses: list[Sense]) -> bool:
    """WordNet lists "knocker" with "breast", unlabelled. It is coarse unless a plain sense fits as well."""
    topic = (around | set(re.findall(r"[a-z]{4,}", synset["gloss"]))) - {term} - STOP_WORDS
    fits = {True: 0, False: 0}
    has_coarse = any(_OFFENSIVE.search(sense.labels) for sense in senses)
    for sense in senses:
        is_coarse = any(kind.search(sense.labels) for kind in (_OFFENSIVE, _SCORNFUL, _SLANG))
        fits[is_coarse] = max(fits[is_coarse], len(sense.words & topic))
        has_coarse |= is_coarse and synset["pos"] == "verb"
    return fits[True] + has_coarse * 2 > fits[False] or (_is_labelled(synset) and not fits[False])

"""Derives the German lists. It needs the packages `german-nouns` and `wordfreq`."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy.lang.de.stop_words import STOP_WORDS
from wordfreq import get_frequency_dict

from ..rules import ALONE, ANYWHERE, INSIDE
from . import Rules
from .inflect import ENDINGS, adjective_forms, verb_forms

Row = dict[str, Any]
Table = list[tuple[str, ...]]

_OFFENSIVE = re.compile(r"derb|vulg|beleidigend|Schimpfwort|rassistisch|^NS-|^(?:stark )?abwertend")
_ADJECTIVE = re.compile(r"\w{3}(?:ell|isch|lich|ig|iv|al|bar|los|sam|haft|ös|är)$")
_MAX_LEAD = 100  # how many times commoner than its base a form may be, and still be that word
_MIN_SENSES = 3
_OFTEN = defaultdict(float, get_frequency_dict("de", "large"))
_RULES = Rules("de")


def lists(read: Callable[[str], list[Row]]) -> dict[str, Table]:
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as file:
        nouns = [row for row in csv.DictReader(file) if row["lemma"].isalpha() and row["lemma"].istitle()]
    given = sorted({row["lemma"] for row in nouns if "Vorname" in row["pos"]})
    names = {row["lemma"].casefold() for row in nouns if re.search("Vorname|Toponym", row["pos"])}
    nouns = [row for row in nouns if not re.search("name|Toponym|Abkürzung", row["pos"])]
    inflections = _inflections(nouns, read, names)
    forms = {form for form, _, use in inflections if use == "fold"}  # "Vögel" is not always an insult
    return {
        "inflections.tsv.xz": inflections,
        "plurals.tsv.xz": _plurals(nouns, read("omw-wiktionary")),
        "offensive.tsv.xz": [
            row for row in _offensive(read("openthesaurus")) if row[0] not in forms or row[1] != ALONE
        ],
        "given-names.txt": [("# From German Wiktionary, CC BY-SA 4.0.",), *((name,) for name in given)],
    }


def _plurals(nouns: list[Row], synsets: list[Row]) -> Table:
    """A compound that has the plural of its last part is left out."""
    unchanged = (
        term.lower() for row in synsets for term in row["terms"] if re.fullmatch(r"[A-ZÄÖÜ]\w+e[nrl]", term)
    )
    listed = {noun: noun for noun in unchanged} | {
        row["lemma"].lower(): plural.lower()
        for row in reversed(nouns)
        if (plural := row["nominativ plural"] or row["nominativ plural 1"]).isalpha()
    }
    kept: dict[str, str] = {}
    for noun in sorted(listed.keys() & get_frequency_dict("de", "small"), key=lambda own: (len(own), own)):
        at = next((at for at in range(3, len(noun) - 1) if noun[at:] in kept), None)
        if at is None or noun[:at] + kept[noun[at:]] != listed[noun]:
            kept[noun] = listed[noun]
    return sorted(kept.items())


def _other_paradigms(read: Callable[[str], list[Row]]) -> dict[str, list[str]]:
    """Of verbs and adjectives. A thesaurus also lists forms, which are words if they have many senses."""
    kinds = {term: row["pos"] for row in read("omw-wiktionary") for term in row["terms"]}
    senses = Counter(term.removeprefix("sich ") for row in read("openthesaurus") for term in row["terms"])
    declined = (own for own in list(_OFTEN) if _ADJECTIVE.search(own))
    kinds = {own: "adj" for own in declined if all(_OFTEN[own + ending] for ending in ENDINGS)} | kinds
    found = {}
    for word in (own for own in {*kinds, *senses} if own.isalpha() and own.islower() and len(own) > 2):
        if (kinds.get(word) or _RULES.part_of_speech(word)) == "verb" and (forms := verb_forms(word)):
            found[word] = [*forms, *(stem + ending for stem in (forms[-1], f"{word}d") for ending in ENDINGS)]
        else:
            found[word] = [] if word in STOP_WORDS and word not in kinds else adjective_forms(word)
    forms = [form for word, own in found.items() for form in own if form != word]
    infinitives = {word for word, own in found.items() if f"{word}d" in own and _OFTEN[own[4].casefold()]}
    only_forms = {form for form in forms if form not in kinds and senses[form] < _MIN_SENSES} - infinitives
    return {word: own for word, own in found.items() if word not in only_forms}


def _inflections(nouns: list[Row], read: Callable[[str], list[Row]], names: set[str]) -> Table:
    """A form and its base. One with a capital holds only so. One that stays apart is no noun, or feminine."""
    others, listed = _other_paradigms(read), {term for row in read("openthesaurus") for term in row["terms"]}
    declined = {row["lemma"] for row in nouns if "adjektivische" in row["pos"]}
    nouns = [
        row
        for row in nouns
        if row["lemma"] not in declined or (row["lemma"].endswith("r") and row["lemma"] in listed)
    ]
    of_nouns = [
        (row["lemma"], [row[case] for case in row if "ular" in case or "plural" in case]) for row in nouns
    ]
    verbs = {word: own for word, own in others.items() if f"{word}d" in own}
    in_the_past = {form for own in verbs.values() for form in own[6:9]}
    lemmas = {own.replace("ß", "ss") for own in (*STOP_WORDS - in_the_past, *others, *dict(of_nouns))}
    plurals = {(row["nominativ plural"].replace("ß", "ss"), row["lemma"]) for row in nouns}
    bases = defaultdict(set)
    for lemma, forms in (*of_nouns, *others.items()):
        for form in filter(str.isalpha, forms):
            is_name = lemma.islower() and form in names
            if 0 < _OFTEN[form.casefold()] < _MAX_LEAD * _OFTEN[lemma.casefold()] and not is_name:
                bases[form.replace("ß", "ss")].add(lemma)

    def base_of(form: str) -> str | None:
        """A participle that is a word of its own comes before its verb, and a plural before other cases."""
        own = sorted(
            bases.get(form, ()),
            key=lambda one: (one in verbs, (form, one) not in plurals, -_OFTEN[one.casefold()], one),
        )
        return form.casefold() if form in lemmas else own[0].casefold() if own else None

    # The first differ from another word in the ß alone.
    rows = [
        ("Maße", "mass", "fold"),
        ("Maßen", "mass", "fold"),
        ("Buße", "buße", "fold"),
        ("busse", "bus", "fold"),
    ]
    for form in sorted({form.casefold() for form in bases} - {"busse"}):
        as_noun, other = base_of(form.capitalize()), base_of(form)
        third = verbs[form][4] if form in verbs else None
        if as_noun and third and _OFTEN[as_noun] > _MAX_LEAD * _OFTEN[third.casefold()]:  # "firmen"
            other = None
        is_no_noun = (as_noun or "").capitalize() in declined or (form in in_the_past and form[:2] == "ge")
        usual = form if form in (as_noun, other) else (is_no_noun and other) or as_noun or other or form
        rows += [(form, usual, "fold")] * (usual != form)
        rows += [(form.capitalize(), as_noun, "fold")] if as_noun and as_noun != usual else []
        rows += [(form, other, "apart")] if other and other != usual else []
    genitives = (f"{name}s" for name in names if len(name) > 4 and 0 < _OFTEN[f"{name}s"] < _OFTEN[name] / 3)
    taken = {own.casefold() for own in (*lemmas, *bases, *names)}
    rows += [(own, own[:-1], "fold") for own in genitives if own not in taken]
    feminine = (own.casefold() for own in lemmas if own.endswith("in") and _OFTEN[own.casefold()])
    rows += [(own, _RULES.generic(own), "apart") for own in feminine if _RULES.generic(own) != own]
    folded = {form for form, _, use in rows if use == "fold"}
    return sorted((row for row in rows if row[1] not in folded), key=lambda row: (row[1], row[0]))


def _offensive(synsets: list[Row]) -> Table:
    """A term with a plain sense too is offensive only beside the other names of the coarse one."""
    senses, coarse = defaultdict[str, int](int), defaultdict(list)
    for row in synsets:
        for term in row["terms"]:
            senses[key := term.casefold()] += 1
            if any(map(_OFFENSIVE.search, row.get("term_labels", {}).get(term, ()))):
                coarse[key].append([other.casefold() for other in row["terms"] if other != term])
    scopes = {
        term: [ALONE] if len(own) == senses[term] else sorted({other for row in own for other in row})
        for term, own in coarse.items()
    }
    lines = Path(__file__).with_name("slurs.txt").read_text("utf-8").casefold().splitlines()
    for word in (word for line in lines if not line.startswith("#") for word in line.split()):
        scopes[word.strip("*")] = [INSIDE if "*" in word else ANYWHERE]
    return sorted((term, *scope) for term, scope in scopes.items())

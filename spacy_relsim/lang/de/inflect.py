"""The forms of German words. Two words of one part of speech have like forms at like places."""

import lzma
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

ENDINGS = ("", "e", "en", "em", "er", "es")
_SEPARABLE = (
    "ab an auf aus bei dar durch ein empor entgegen fern fest fort frei her herab heran herauf heraus herbei "
    "herein herum herunter hervor hin hinauf hinaus hinein hinzu hoch los mit nach nieder statt teil um vor "
    "voran voraus vorbei wahr weg weiter wieder zu zurück zusammen"
)
_VERB = (
    rf"({'|'.join(sorted(_SEPARABLE.split(), key=len, reverse=True))})??"
    r"((?:be|emp|ent|er|ge|hinter|miss|über|unter|ver|voll|wider|zer)*?)"
    r"({})"
)
_WITH_UMLAUT = "alt arm groß hart jung kalt klug krank kurz lang scharf schwach schwarz stark warm"


@cache
def _strong() -> tuple[dict[str, list[str]], re.Pattern[str]]:
    lines = Path(__file__).with_name("strong-verbs.txt").read_text("utf-8").splitlines()[1:]
    rows = {verb: forms for line in lines for verb, *forms in map(str.split, line.split(","))}
    return rows, re.compile(_VERB.format("|".join(rows)))


_WEAK = re.compile(_VERB.replace("??", "?").replace("*?", "*").format(r"(?!tw)\w*[aeiouäöüy]\w*(?:en|[lr]n)"))


def verb_forms(verb: str) -> list[str]:
    """The infinitive, with "zu", four persons, the past and its plural, and the participle."""
    strong, pattern = _strong()
    if not (found := pattern.fullmatch(verb) or _WEAK.fullmatch(verb)):
        return []
    apart, tied, root = found.groups("")
    stem = re.sub("e?n$", "", root)
    link = "e" if re.search("(?:[dt]|[^aeiouäöülrmnh][mn]|ch[mn])$", stem) else ""
    weak = f"{stem}{link}t", f"{stem}{link}te", f"{'' if stem.endswith('ier') else 'ge'}{stem}{link}t"
    third, past, participle = strong.get(root, weak)
    if tied and not root.startswith("ge"):
        participle = participle.removeprefix("ge")
    second = third if stem[-1] in "sßxz" else f"{third.removesuffix('t')}st"
    plural = f"{past.removesuffix('e')}en"
    forms = [apart + tied + own for own in (f"{stem}e", second, third, weak[0], past, plural, participle)]
    return [verb, f"{apart}zu{tied}{root}" if apart else verb, *forms]


def adjective_forms(adjective: str) -> list[str]:
    """With each ending, in each degree."""
    stem = re.sub("e$|(?<=[bk])e(?=l$)|(?<=[ae]u)e(?=r$)", "", adjective).replace("hoch", "hoh")
    raised = re.sub("[aou]", lambda own: "äöü"["aou".index(own[0])], stem)
    raised = raised if adjective in _WITH_UMLAUT.split() else stem
    highest = raised + ("est" if re.search("(?:[dtszx]|sch)$", raised) and stem != "groß" else "st")
    forms = [
        own + ending for own in (stem, f"{raised}er", highest.replace("ßst", "ßt")) for ending in ENDINGS
    ]
    return [adjective, *forms[1:]]


def noun_forms(noun: str) -> list[str]:
    """The singular, and the plural if its last part's is listed."""
    lower, plurals = noun.lower(), _plurals()
    at = next((at for at in range(len(noun) - 1) if lower[at:] in plurals and at not in (1, 2)), None)
    plural = noun if at is None else lower[:at] + plurals[lower[at:]]
    return [noun, noun[0] + plural[1:] if plural[0] == lower[0] else plural.capitalize()]


@cache
def _plurals() -> dict[str, str]:
    text = lzma.decompress(Path(__file__).with_name("plurals.tsv.xz").read_bytes()).decode()
    return dict(map(str.split, text.splitlines()))


def inflected(terms: Sequence[str], form: str, base: str, kind: int) -> list[str]:
    """A phrase, and a verb whose prefix would move to the end of the clause, stay as they are."""
    forms_of = (noun_forms, verb_forms, adjective_forms, adjective_forms)[kind]
    own = [one.casefold() for one in forms_of(re.sub("(ie|ei|gro|sto)ss", r"\1ß", base))]
    place = next((at for at, one in enumerate(own) if form.casefold() == one), 0)
    place = 1 if not kind and own and form.casefold() == f"{own[1]}n" else place  # the dative

    def like(term: str) -> str:
        forms = forms_of(term) if term.isalpha() and term.islower() == bool(kind) else []
        moves = kind == 1 and 1 < place < len(forms) - 1 and forms[1] != term
        return forms[place] if forms and not moves else term

    return list(map(like, terms))

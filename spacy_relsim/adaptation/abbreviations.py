"""Abbreviations that the text defines, as in "C-reactive protein (CRP)" and "CRP (C-reactive protein)"."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from ..corpus.tokens import HYPHEN, TokenizedCorpus
from ..lang import Language
from ..model.vocabulary import Vocabulary
from .letter_alignment import costs_by_start

_OPENING, _CLOSING = {"(", "["}, {")", "]", ",", ";", ":"}
_JOINERS = {HYPHEN.text, "/"}
_QUOTES = set("\"'“”‘’«»„")
_SIGNS = "+-−"
_CODE = re.compile(r"\.[^\W\d]{2}|\w\w\.[a-z]|[_`=:\\]")  # "python3.dll", but not "Ph.D."
_CITATION = re.compile(r"[A-Z][a-z]+( ([a-z]{1,3}|&) [A-Z]\w+)?( et al\b|,? (19|20)\d\d)")
_COMMA_COST = 0.15
_MAX_SHORT_CHARS = 12
_TOKENS_AROUND = 20
_SEQUEL_TOKENS = 8
_MAX_EXTRA_WORDS = 4  # in a long form, over the letters of its short form
_COST_BANDS = (0.25, 0.7, 1.3, 2.6)  # a single definition must be within the last but one
_MAX_SHARE_BY_CHANCE = 0.08
_MIN_SHARE_OF_SITES = 0.2  # for a definition that is trusted because it recurs
_DECOYS = 20_000


class Definition(NamedTuple):
    short: str
    long: str
    times: int
    times_short_first: int
    share: float  # of all the definitions of the short form, spelling variants of this one included
    context: tuple[str, ...]  # the other words of the defining sentences, in lower case


class _Site(NamedTuple):
    short: str
    tokens: tuple[str, ...]  # that may end in the long form, or are it if the short form came first
    is_short_first: bool
    sequel: int  # a hash of what follows, so that only a copied passage counts once
    context: tuple[str, ...] = ()


def find_definitions(corpus: TokenizedCorpus, vocabulary: Vocabulary) -> list[Definition]:
    """Letters can line up by chance. How often is measured, by aligning short forms at each other's sites."""
    texts = [token.text for token in corpus.tokens]
    is_opening = np.array([text in _OPENING for text in texts])
    language = vocabulary.language
    found = (site for shard in corpus.shards for site in _sites(shard, texts, is_opening, language))
    sites = sorted({site[:4]: site for site in found if _may_abbreviate(site.short, vocabulary)}.values())
    aligned = [(site, *match) for site in sites if (match := _align(site, vocabulary))]
    trusted = _trusted_bands(sites, Counter(band for *_, band in aligned), vocabulary)

    groups: dict[tuple[str, str], list[tuple[_Site, str, int]]] = {}
    for site, long, band in aligned:
        groups.setdefault((_singular(site.short, language), vocabulary.key(long)), []).append(
            (site, long, band)
        )
    site_counts = Counter(_singular(site.short, language) for site in sites if not site.is_short_first)
    kept = {
        (short, key): own
        for (short, key), own in groups.items()
        if min(band for *_, band in own) in trusted
        or (trusted and len(own) >= max(2, _MIN_SHARE_OF_SITES * site_counts[short]))
    }
    senses, totals = Counter[tuple[str, str]](), Counter[str]()
    for (short, key), own in kept.items():
        senses[short.casefold(), _sense(key)] += len(own)
        totals[short.casefold()] += len(own)
    return [
        Definition(
            short,
            min(
                (long for _, long, _ in own), key=lambda long: (sum(map(str.isupper, long)), len(long), long)
            ),
            len(own),
            sum(site.is_short_first for site, *_ in own),
            senses[short.casefold(), _sense(key)] / totals[short.casefold()],
            tuple(word for site, long, _ in own for word in site.context if word not in long.casefold()),
        )
        for (short, key), own in kept.items()
    ]


def _sites(
    ids: np.ndarray, texts: Sequence[str], is_opening: np.ndarray, language: Language
) -> Iterator[_Site]:
    for bracket in np.flatnonzero(is_opening[ids]).tolist():
        earlier = _in_sentence(texts, ids[max(0, bracket - _TOKENS_AROUND) : bracket][::-1])
        after = _in_sentence(texts, ids[bracket + 1 : bracket + _TOKENS_AROUND])
        before, inside = _words(_without_brackets(earlier, language), language)[::-1], _words(after, language)
        if not before or not inside or _CITATION.match(language.joined(after)):
            continue
        # A comma ends a short form. It may end a long form too, or be part of one.
        is_signed = after[len(inside) :][:2] in ([sign, ")"] for sign in _SIGNS) and "," not in inside
        stops = [at for at, text in enumerate(after[: len(inside) + 1]) if text in _CLOSING] or [0]
        first = inside if is_signed else inside[: stops[0]]
        if not first or before[-1] == ",":
            continue
        sequel = zlib.crc32(" ".join(after[: len(first) + _SEQUEL_TOKENS]).encode())
        context = tuple(text.casefold() for text in (*earlier, *after[len(first) :]) if text.isalpha())
        if " " not in (short := language.joined(first) + (after[len(inside)] if is_signed else "")):
            yield _Site(short, before, False, sequel, context)
        for long in {first, inside[: stops[-1]] or first}:
            yield _Site(language.joined(before).split(" ")[-1], long, True, sequel, context)


def _in_sentence(texts: Sequence[str], ids: np.ndarray) -> list[str]:
    """The tokens up to the first sentence break, without quotes."""
    return [text for text in takewhile(bool, map(texts.__getitem__, ids.tolist())) if text not in _QUOTES]


def _without_brackets(backwards: list[str], language: Language) -> list[str]:
    """Reads past another short form, as in "tumor necrosis factor (TNF) receptor (TNFR)"."""
    for at in range(1, len(backwards) - 2):
        if backwards[at] == ")" and backwards[at + 2] == "(" and language.acronym_in(backwards[at + 1]):
            is_list = backwards[at - 1] in (",", *language.conjunctions)
            return backwards if is_list else backwards[:at] + backwards[at + 3 :]
    return backwards


def _words(tokens: list[str], language: Language) -> tuple[str, ...]:
    """The tokens up to the first punctuation other than a comma."""
    return tuple(
        takewhile(
            lambda text: text[0].isalnum() or text in _JOINERS or text in (language.possessive, ","), tokens
        )
    )


def _may_abbreviate(short: str, vocabulary: Vocabulary) -> bool:
    """Text in lower case has abbreviations too, but there an ordinary word is never one."""
    if not 2 <= len(_letters(short)) <= len(short) <= _MAX_SHORT_CHARS or not any(map(str.isalpha, short)):
        return False
    if _CODE.search(short):
        return False
    if vocabulary.language.acronym_in(short) and short.isalnum():
        return True
    term = vocabulary.find(short)
    is_ordinary = term is not None and vocabulary.language.is_plain(vocabulary.names[term])
    has_end = short[-1].isalnum() or (short[-1] in _SIGNS and not short.islower())
    return not is_ordinary and short.casefold() not in vocabulary.stop_words and has_end


def _align(site: _Site, vocabulary: Vocabulary) -> tuple[str, int] | None:
    """The long form at a site, and the band of its cost."""
    stop_words, language = vocabulary.stop_words, vocabulary.language
    letters = _letters(_singular(site.short, language))
    places = [place for place, text in enumerate(site.tokens) if text[0].isalnum()]
    if not site.is_short_first:
        places = places[-len(letters) - _MAX_EXTRA_WORDS :]
    words = [site.tokens[place].casefold() for place in places]
    if not words or words[-1] in stop_words:
        return None
    costs = costs_by_start(letters, words, stop_words)[: 1 if site.is_short_first else None]
    cost, start = min(
        (cost + (words[n] in stop_words) + _cost_of_commas(site.tokens[places[n] :]), -n)
        for n, cost in enumerate(costs)
    )
    first = places[-start]
    if first > 1 and site.tokens[first - 1] == HYPHEN.text and site.tokens[first - 2][-1].isdigit():
        first -= 2 * site.tokens[first - 2][0].isdigit()  # the "2-" of "2-ethylhexanol"
    long = language.joined(site.tokens[first:])
    if cost > _COST_BANDS[-1] or len(_letters(long)) < len(letters) + 3 or letters in words[-start:]:
        return None
    if _CODE.search(long):
        return None
    return long, sum(cost > limit for limit in _COST_BANDS)


def _cost_of_commas(tokens: Sequence[str]) -> float:
    return _COMMA_COST * tokens.count(",")


def _trusted_bands(sites: list[_Site], real: Counter[int], vocabulary: Vocabulary) -> set[int]:
    language = vocabulary.language
    order = np.random.default_rng(0).permutation(len(sites)).tolist()
    pairs = ((sites[n], sites[order[(n + shift) % len(order)]]) for shift in range(20) for n in order)
    decoys = [
        site._replace(short=other.short)
        for site, other in islice(pairs, _DECOYS)
        if _singular(other.short, language) != _singular(site.short, language)
    ]
    by_chance = Counter(match[1] for decoy in decoys if (match := _align(decoy, vocabulary)))
    scale = len(sites) / max(1, len(decoys))
    return {
        band
        for band, count in real.items()
        if band < len(_COST_BANDS) - 1 and by_chance[band] * scale <= _MAX_SHARE_BY_CHANCE * count
    }


def _singular(short: str, language: Language) -> str:
    singular = short.removesuffix(language.plural)
    return singular if len(singular) > 1 and singular[-1].isupper() else short


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _sense(long_key: str) -> str:
    return _letters(long_key)[:4]

"""Abbreviations that the text defines, as in "C-reactive protein (CRP)" and "CRP (C-reactive protein)"."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..corpus.tokens import HYPHEN, TokenizedCorpus
from ..model.normalise import acronym_in
from ..model.vocabulary import Vocabulary
from .letter_alignment import costs_by_start

_OPENING, _CLOSING = {"(", "["}, {")", "]", ",", ";", ":"}
_JOINERS = {HYPHEN.text, "/"}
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


class _Site(NamedTuple):
    short: str
    tokens: tuple[str, ...]  # that may end in the long form, or are it if the short form came first
    is_short_first: bool
    sequel: int  # a hash of what follows, so that only a copied passage counts once


def find_definitions(corpus: TokenizedCorpus, vocabulary: Vocabulary) -> list[Definition]:
    """Letters can line up by chance. How often is measured, by aligning short forms at each other's sites."""
    texts = [token.text for token in corpus.tokens]
    is_opening = np.array([text in _OPENING for text in texts])
    stop_words = vocabulary.stop_words
    found = (site for shard in corpus.shards for site in _sites(shard, texts, is_opening))
    sites = sorted({site for site in found if _may_abbreviate(site.short, vocabulary)})
    aligned = [(site, *match) for site in sites if (match := _align(site, stop_words))]
    trusted = _trusted_bands(sites, Counter(band for *_, band in aligned), stop_words)

    groups: dict[tuple[str, str], list[tuple[_Site, str, int]]] = {}
    for site, long, band in aligned:
        groups.setdefault((_singular(site.short), vocabulary.key(long)), []).append((site, long, band))
    site_counts = Counter(_singular(site.short) for site in sites if not site.is_short_first)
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
        )
        for (short, key), own in kept.items()
    ]


def _sites(ids: np.ndarray, texts: Sequence[str], is_opening: np.ndarray) -> Iterator[_Site]:
    for bracket in np.flatnonzero(is_opening[ids]).tolist():
        before = _words([texts[t] for t in ids[max(0, bracket - _TOKENS_AROUND) : bracket][::-1].tolist()])[
            ::-1
        ]
        after = [texts[token] for token in ids[bracket + 1 : bracket + _TOKENS_AROUND].tolist()]
        inside = _words(after)
        if not before or not inside or after[len(inside) :][:1] not in ([mark] for mark in _CLOSING):
            continue
        sequel = zlib.crc32(" ".join(after[: len(inside) + _SEQUEL_TOKENS]).encode())
        if " " not in (short := _joined(inside)):
            yield _Site(short, before, False, sequel)
        yield _Site(_joined(before).split(" ")[-1], inside, True, sequel)


def _words(tokens: list[str]) -> tuple[str, ...]:
    """The tokens up to the first punctuation."""
    ends = (
        n for n, text in enumerate(tokens) if not (text[:1].isalnum() or text in _JOINERS or text == "'s")
    )
    return tuple(tokens[: next(ends, len(tokens))])


def _joined(tokens: Sequence[str]) -> str:
    return " ".join(tokens).replace(" - ", "-").replace(" / ", "/").replace(" 's", "'s")


def _may_abbreviate(short: str, vocabulary: Vocabulary) -> bool:
    """Text in lower case has abbreviations too, but there an ordinary word is never one."""
    if not 2 <= len(_letters(short)) <= len(short) <= _MAX_SHORT_CHARS or not any(map(str.isalpha, short)):
        return False
    if acronym_in(short) and short.isalnum():
        return True
    term = vocabulary.find(short)
    is_ordinary = term is not None and vocabulary.names[term].islower()
    return not is_ordinary and short.casefold() not in vocabulary.stop_words and short[-1].isalnum()


def _align(site: _Site, stop_words: Collection[str]) -> tuple[str, int] | None:
    """The long form at a site, and the band of its cost."""
    letters = _letters(_singular(site.short))
    places = [place for place, text in enumerate(site.tokens) if text[0].isalnum()]
    if not site.is_short_first:
        places = places[-len(letters) - _MAX_EXTRA_WORDS :]
    words = [site.tokens[place].casefold() for place in places]
    if not words or words[-1] in stop_words:
        return None
    costs = costs_by_start(letters, words, stop_words)[: 1 if site.is_short_first else None]
    cost, start = min((cost + (words[n] in stop_words), -n) for n, cost in enumerate(costs))
    long = _joined(site.tokens[places[-start] :])
    if cost > _COST_BANDS[-1] or len(_letters(long)) < len(letters) + 3 or letters in words[-start:]:
        return None
    return long, sum(cost > limit for limit in _COST_BANDS)


def _trusted_bands(sites: list[_Site], real: Counter[int], stop_words: Collection[str]) -> set[int]:
    order = np.random.default_rng(0).permutation(len(sites)).tolist()
    pairs = ((sites[n], sites[order[(n + shift) % len(order)]]) for shift in range(20) for n in order)
    decoys = [
        site._replace(short=other.short)
        for site, other in islice(pairs, _DECOYS)
        if _singular(other.short) != _singular(site.short)
    ]
    by_chance = Counter(match[1] for decoy in decoys if (match := _align(decoy, stop_words)))
    scale = len(sites) / max(1, len(decoys))
    return {
        band
        for band, count in real.items()
        if band < len(_COST_BANDS) - 1 and by_chance[band] * scale <= _MAX_SHARE_BY_CHANCE * count
    }


def _singular(short: str) -> str:
    return short[:-1] if len(short) > 2 and short[-1] == "s" and short[-2].isupper() else short


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _sense(long_key: str) -> str:
    return _letters(long_key)[:4]

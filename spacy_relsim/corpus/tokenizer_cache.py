"""Spares a tokenizer most of its work, where '("Paris",' splits as '("London",' does."""

import re
from collections.abc import Callable, Iterable
from functools import cache

Parts = list[tuple[str, str]]  # each token's text and norm

_PIECE = re.compile(r"[^\W_]+")
_ORDINARY = re.compile(r"(?<![^\W_])(?:([a-z]{3,})|([A-Z][a-z]{2,})|([A-Z]{3,})|([0-9]{3,5}))(?![^\W_])")
_STAND_INS = ("", "zqz", "Zqz", "ZQZ", "777")  # by the group that matched
_STAND_IN = re.compile("|".join(_STAND_INS[1:]))


def by_shape(split: Callable[[str], Parts], special_cases: Iterable[str]) -> Callable[[str], Parts]:
    """`split`, called once for all the runs that differ only in their ordinary words and numbers."""
    special = {piece for case in special_cases for piece in _PIECE.findall(case)}
    split_shape = cache(split)

    def split_quickly(run: str) -> Parts:
        if _STAND_IN.search(run) or run.count(".") > 2:  # an IP address splits by its numbers
            return split(run)
        hidden: list[str] = []

        def hide(word: re.Match[str]) -> str:
            if word[0] in special:
                return word[0]
            hidden.append(word[0])
            return _STAND_INS[word.lastindex or 0]

        parts = split_shape(_ORDINARY.sub(hide, run))
        hidden.reverse()
        return [
            (_STAND_IN.sub(lambda _: hidden.pop(), text) if len(text) > 2 else text, norm)
            for text, norm in parts
        ]

    return split_quickly

"""The English terms that are never offered. The list is no part of a model, so it holds for old ones too."""

import lzma
from collections.abc import Callable

from ..util.packaged import packaged

ANYWHERE, ALONE = "*anywhere", "*alone"  # whether a phrase that holds the term is offensive too


class OffensiveTerms:
    def __init__(self, key: Callable[[str], str]) -> None:
        """`key` is the vocabulary's. A single word is not folded, since "tits" says nothing of "tit"."""

        def folded(term: str) -> str:
            return term if term.isalpha() or term in (ANYWHERE, ALONE) else key(term)

        lines = lzma.decompress(packaged("en-offensive.tsv.xz").read_bytes()).decode().splitlines()
        self._scopes: dict[str, set[str]] = {}
        for term, *scope in (map(folded, line.split("\t")) for line in lines):
            self._scopes.setdefault(term, set()).update(scope)

    def holds(self, term: str, beside: str = "") -> bool:
        """Whether a term is offensive, or would be taken so if it were offered for `beside`.

        Both are keys: "knocker" is a plain word beside "door", and a vulgar one beside "breast".
        """
        term = term.casefold()
        if not self._scopes.get(term, set()).isdisjoint((ALONE, ANYWHERE, beside.casefold())):
            return True
        return " " in term and any(ANYWHERE in self._scopes.get(word, ()) for word in term.split(" "))

"""The terms that are never offered. The list is the language's, so it holds for old models too."""

import lzma
import re

from ..lang.rules import ALONE, ANYWHERE, INSIDE
from .vocabulary import Vocabulary


class OffensiveTerms:
    def __init__(self, vocabulary: Vocabulary) -> None:
        """A single word is not folded, since "tits" says nothing of "tit"."""

        def folded(term: str) -> str:
            return term if term.isalpha() or term in (ANYWHERE, ALONE, INSIDE) else vocabulary.key(term)

        path = vocabulary.language.file("offensive.tsv.xz")
        lines = lzma.decompress(path.read_bytes()).decode().splitlines() if path else []
        self._scopes: dict[str, set[str]] = {}
        for term, *scope in (map(folded, line.split("\t")) for line in lines):
            self._scopes.setdefault(term, set()).update(scope)
        parts = [re.escape(term) for term, scope in self._scopes.items() if INSIDE in scope]
        self._parts = re.compile("|".join(parts)) if parts else None

    def holds(self, term: str, beside: str = "") -> bool:
        """Whether a term is offensive, or would be taken so if it were offered for `beside`.

        Both are keys: "knocker" is a plain word beside "door", and a vulgar one beside "breast".
        """
        term = term.casefold()
        if not self._scopes.get(term, set()).isdisjoint((ALONE, ANYWHERE, beside.casefold())):
            return True
        if self._parts and self._parts.search(term):
            return True
        return " " in term and any(ANYWHERE in self._scopes.get(word, ()) for word in term.split(" "))

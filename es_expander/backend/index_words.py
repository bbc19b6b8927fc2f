"""What the server says of the words in a search text's fields. Counts are exact, so they are steady."""

import json
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import compress
from math import log
from typing import Any, NamedTuple

from spacy_relsim.lang import Language
from spacy_relsim.lang.words import lowered, words_of
from spacy_relsim.model import bm25

from ..dsl.clauses import Query, in_nested
from ..dsl.hits import strings_in
from ..dsl.schema import Schema
from ..dsl.scope import Scope
from .best_hits import search_for_best, text_of
from .lookups import Lookups, key_of
from .probes import Probe
from .steps import Steps
from .transport import RequestError

_NEAR_HITS = 20
_LIKE_HITS = 100, 300, 600  # in each request
_ALL_HITS, _ALL_CHARS = 2000, 2_000_000  # the most that one request reads to the end
_FIELD_COUNTS = 400  # beyond which a term's count in all the fields stands for that in each
_FUZZY_TERMS, _FUZZY_CLAUSES = 30, 600  # of a field, and of all the fields

# Stands for the documents that hold all these words or phrases, in lower case. A `Probe` is of one field.
Terms = tuple[str, ...] | Probe


class Like(NamedTuple):
    words: list[str]  # as they are written
    documents: int  # that hold any


class _Page(NamedTuple):
    size: int
    without: str = ""  # words whose documents are left out


def together(*terms: str) -> tuple[str, ...]:
    """In one order, so that they are counted once."""
    return tuple(sorted(set(terms)))


def _as_usual(word: str) -> tuple[bool, str]:
    return word.isupper(), word


class IndexWords:
    """Belongs to one query. Only its generators make requests."""

    def __init__(
        self, lookups: Lookups, schema: Schema, fields: Sequence[str], nested_path: str | None, options: str
    ) -> None:
        self._lookups, self._schema, self._fields, self._path = lookups, schema, fields, nested_path
        self.source = repr((*fields, nested_path, options))  # names these words in a cache
        self._options = options
        self.counted: dict[Terms, int] = {}
        self.hidden: frozenset[str] = frozenset()  # only documents outside the query's conditions have these

    @property
    def documents(self) -> int:
        return self.counted[()]

    def key_in(self, scope: Scope) -> Hashable:
        """Names, in a cache, those of these words that the scope has."""
        return self.source, scope.has_conditions and key_of(scope.search_for({}))

    def count(self, *terms: str) -> int:
        """The documents that hold all the terms. 0 if that was not asked."""
        return self.counted.get(terms, 0) if self.hidden.isdisjoint(terms) else 0

    def lift(self, one: str, other: str) -> float:
        """The log of how much more often than by chance two terms meet."""
        expected = self.count(one) * self.count(other) / max(self.documents, 1)
        return log((self.count(*together(one, other)) + 0.3) / (expected + 0.3))

    def count_in(self, field: str | None, text: str) -> int:
        """Of any text. Where the field was not asked about, all count, and else the text's rarest word."""
        term = lowered(text)
        if field and (count := self.counted.get(self._probe(field, term))) is not None:
            return count
        return (
            self.count(term) if (term,) in self.counted else min(map(self.count, words_of(term)), default=0)
        )

    def idf(self, text: str, field: str | None = None) -> float:
        """As Lucene's BM25 has it."""
        return bm25.idf(self.count_in(field, text), self.documents)

    def for_weights(self, texts: Iterable[str]) -> list[Terms]:
        """What to ask, so that `idf` is exact for these texts and their words."""
        terms = dict.fromkeys(term for text in texts for term in (lowered(text), *words_of(text)))
        fields = self._fields if 1 < len(self._fields) <= _FIELD_COUNTS / max(1, len(terms)) else ()
        return [*((term,) for term in terms), *(self._probe(name, term) for term in terms for name in fields)]

    def ask(self, wanted: Iterable[Terms]) -> Steps[None]:
        if new := [terms for terms in ((), *wanted) if terms not in self.counted]:
            self.counted |= yield from self._lookups.counts(new, self._holding, self.source)

    def visible(self, terms: Mapping[str, bool], scope: Scope) -> Steps[set[str]]:
        """Those that a document in the scope has. True marks a phrase."""
        searches = [scope.search_for(self._in_any_field(*term)) for term in terms.items()]
        return set(compress(terms, (yield from self._lookups.finds(searches))))

    def hide(self, terms: Iterable[str], scope: Scope) -> Steps[None]:
        """From now on, those of the terms that the scope lacks count as absent."""
        if scope.has_conditions and (asked := dict.fromkeys(filter(self.count, terms), False)):
            self.hidden |= asked.keys() - (yield from self.visible(asked, scope))

    def words_near(self, typed: Mapping[str, Collection[str]], scope: Scope) -> Steps[list[set[str]]]:
        """For each word, those of the best hits in the scope for a like word beside the other typed ones."""
        most = max(1, min(_FUZZY_TERMS, _FUZZY_CLAUSES // len(self._fields)))
        fuzzy = json.dumps(json.loads(self._options) | {"fuzziness": "AUTO:3,5", "max_expansions": most})
        searches = []
        for word, others in typed.items():
            like = [Probe("any", name, word, None, fuzzy).leaf() for name in self._fields]
            beside = list(map(self._in_any_field, others))
            search = scope.search_for({"bool": {"must": {"bool": {"should": like}}, "should": beside}})
            searches.append(search_for_best(search, self._schema.holders_of(self._fields), _NEAR_HITS))
        return [
            set(words_of(" ".join(map(text_of, own["hits"])))) for own in (yield from self._hits(searches))
        ]

    def words_like(self, patterns: Iterable[str], scope: Scope, language: Language) -> Steps[dict[str, Like]]:
        """What matches each regular expression in the scope.

        All the documents are read if they are few enough, so that their order cannot matter. Of more, each
        further request leaves out those with a word that was seen, and so misses a word that only they have.
        """
        where = self.key_in(scope)
        found = {pattern: self._lookups.recall((where, pattern)) for pattern in sorted(patterns)}
        new = {pattern: dict[str, str]() for pattern, known in found.items() if known is None}
        pages, totals = dict.fromkeys(new, _Page(_LIKE_HITS[0])), dict[str, int]()
        for next_size in (*_LIKE_HITS[1:], 0):
            searches = [self._search_like(pattern, page, scope) for pattern, page in pages.items()]
            for pattern, reply in zip(list(pages), (yield from self._hits(searches)), strict=True):
                page, seen, total = pages.pop(pattern), new[pattern], reply["total"]["value"]
                totals.setdefault(pattern, total)
                text = " ".join(own for hit in reply["hits"] for _, own in strings_in(hit.get("fields")))
                matches = re.compile(pattern).fullmatch
                for word in language.written_words(text):
                    if matches(lower := lowered(word)):
                        seen[lower] = min(word, seen.get(lower, word), key=_as_usual)
                if total <= page.size or not text:
                    continue
                if total <= _ALL_HITS and total * len(text) / page.size <= _ALL_CHARS:
                    pages[pattern] = page._replace(size=total)
                elif 0 < len(seen) * len(self._fields) < _FUZZY_CLAUSES:
                    pages[pattern] = _Page(next_size, " ".join(seen))
        for pattern, seen in new.items():
            found[pattern] = Like(list(seen.values()), totals[pattern])
            self._lookups.keep((where, pattern), found[pattern], len(seen))
        return found

    def _search_like(self, pattern: str, page: _Page, scope: Scope) -> Query:
        def in_field(name: str) -> Query:
            """A word that was seen in a description must not hide a title."""
            seen = [Probe("any", name, page.without, None, self._options).leaf()] if page.without else []
            like = {"regexp": {name: {"value": pattern, "flags": "NONE"}}}
            return {"bool": {"filter": like, "must_not": seen}}

        search = scope.search_for({"bool": {"should": list(map(in_field, self._fields))}})
        return search_for_best(search, self._schema.holders_of(self._fields), page.size) | {
            "track_total_hits": True
        }

    def _hits(self, searches: list[Query]) -> Steps[list[dict[str, Any]]]:
        try:
            return (yield from self._lookups.hits_of_each(searches)) if searches else []
        except RequestError as error:
            if error.is_ill_health:
                raise
            # The index keeps no text, or allows no costly search.
            return [{"hits": [], "total": {"value": 0}} for _ in searches]

    def _holding(self, terms: Terms) -> Query:
        if isinstance(terms, Probe):
            return terms.query()
        each = list(map(self._in_any_field, terms or [""]))
        return in_nested(self._path, {"bool": {"filter": each}} if each[1:] else each[0])

    def _in_any_field(self, term: str, in_order: bool = True) -> Query:
        each = [self._probe(name, term, in_order).leaf() for name in self._fields]
        return {"bool": {"should": each}} if each[1:] else each[0]

    def _probe(self, name: str, term: str, in_order: bool = True) -> Probe:
        is_phrase = in_order and " " in term and self._schema.field(name).has_positions
        kind = "exists" if not term else "phrase" if is_phrase else "all"
        return Probe(kind, name, term, self._path, self._options)

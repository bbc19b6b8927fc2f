"""How common words are in the fields of a search text: by the sample, or by counts where it lacks them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from spacy_relsim.lang.words import words_of
from spacy_relsim.model import bm25

from ..dsl.hits import hit_texts
from ..dsl.schema import Schema
from ..dsl.scope import Scope
from .lookups import Lookups
from .probes import Probe
from .sample_store import Source
from .steps import Steps
from .word_sample import WordSample

_NEAR_HITS = 5
_UNLIKELY_MISSES = 7  # a sample lacks a term that it should hold this often once in a thousand times


@dataclass
class IndexWords:
    """Belongs to one query. Only its generators make requests."""

    sample: WordSample
    source: Source
    schema: Schema
    options: str  # of every probe
    counted: dict[str, dict[str, int]] = field(default_factory=dict)  # by term and field
    hidden: frozenset[str] = frozenset()  # terms that only documents outside the query's conditions have

    @property
    def documents(self) -> int:
        return max([self.sample.total, *self.counted.get("", {}).values()])

    def count(self, term: str, field: str | None = None, as_written: bool = False) -> float:
        """About how many documents hold the term. 0 if it is neither in the sample nor was counted."""
        if term in self.hidden:
            return 0
        if (counts := self.counted.get(term)) is not None:
            return counts[field] if field in counts else max(counts.values())
        is_one = field is None or len(self.source.fields) == 1
        holders = () if is_one else (field, *self.schema.field(field or "").copied_from)
        sample = self.sample
        return sample.count(term, holders, as_written) * sample.total / max(1, sample.documents)

    def is_absent(self, term: str) -> bool:
        """Whether the server itself counted no document."""
        return self.was_asked(term) and not self.count(term)

    def was_asked(self, term: str) -> bool:
        return term in self.counted or term in self.hidden

    def is_merged(self, term: str) -> bool:
        """Whether the server counts far more than the sample allows, as if "bushed" were "bush"."""
        sample = self.sample
        if term not in self.counted or not sample.documents or sample.count(term):
            return False
        return self.count(term) > _UNLIKELY_MISSES * sample.total / sample.documents

    def idf(self, term: str, field: str | None = None, as_written: bool = False) -> float:
        """As Lucene's BM25 has it."""
        return bm25.idf(self.count(term, field, as_written) or self.count(term, field), self.documents)

    def holders(self, bases: list[str]) -> np.ndarray:
        """As `count`, for many words in their base forms, and by the sample alone."""
        return self.sample.holders(bases) * (self.sample.total / max(1, self.sample.documents))

    def ask(self, lookups: Lookups, terms: Iterable[str]) -> Steps[None]:
        """Has the server count these terms, in one request at most."""
        terms = [*terms, *[""] * (not self.sample.documents)]
        probes = {term: [self.probe(name, term) for name in self.source.fields] for term in terms}
        if probes:
            counts = yield from lookups.counts({probe for own in probes.values() for probe in own})
            self.counted |= {term: {one.field: counts[one] for one in own} for term, own in probes.items()}

    def visible(self, lookups: Lookups, terms: Mapping[str, bool], scope: Scope) -> Steps[set[str]]:
        """Those that a document in the scope has, in one request at most. True marks a phrase."""
        searches = [
            scope.search_for(
                {"bool": {"should": [self.probe(name, *term).leaf() for name in self.source.fields]}}
            )
            for term in terms.items()
        ]
        return set(compress(terms, (yield from lookups.finds(searches))))

    def hide(self, lookups: Lookups, terms: Iterable[str], scope: Scope) -> Steps[None]:
        """From now on, those of the terms that the scope lacks count as absent."""
        if scope.has_conditions and (asked := dict.fromkeys(terms, False)):
            self.hidden |= asked.keys() - (yield from self.visible(lookups, asked, scope))

    def words_near(self, lookups: Lookups, typed: Iterable[str], scope: Scope) -> Steps[set[str]]:
        """The words of a few documents that fuzzy searches for these find."""
        fuzzy = '{"fuzziness": "AUTO", "prefix_length": 1, "max_expansions": 3}'
        path = self.source.nested_path
        near = [
            Probe("any", name, word, path, fuzzy).query() for word in typed for name in self.source.fields
        ]
        body = {"query": {"bool": {"should": near}}, "size": _NEAR_HITS, "track_total_hits": False}
        if scope.has_conditions:
            within = scope.search_for({"match_all": {}})
            body |= within | {"query": {"bool": {"must": body["query"], "filter": within["query"]}}}
        hits = yield from lookups.hits(body | {"_source": False, "fields": list(self.source.holders)})
        return {word for hit in hits for text in hit_texts(hit) for word in words_of(text)}

    def probe(self, name: str, term: str, in_order: bool = True) -> Probe:
        is_phrase = in_order and " " in term and self.schema.field(name).has_positions
        kind = "exists" if not term else "phrase" if is_phrase else "all"
        return Probe(kind, name, term, self.source.nested_path, self.options)

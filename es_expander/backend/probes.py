"""Counts of documents, and the one request that makes any number of them."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..dsl.clauses import Query, in_nested
from .transport import Request, check_complete

_MATCH_OPTIONS: dict[str, Query] = {
    "all": {"operator": "and"},
    "any": {},
    "all, or dropped": {"operator": "and", "zero_terms_query": "all"},
    "one token": {"minimum_should_match": 1000},  # the server ignores this for a single token
}


class Probe(NamedTuple):
    """A count of documents. `kind` is "phrase", "exists" or a key of `_MATCH_OPTIONS`."""

    kind: str
    field: str
    text: str = ""
    nested_path: str | None = None
    options: str = "{}"  # as JSON

    def query(self) -> Query:
        """The query whose hits are counted."""
        return in_nested(self.nested_path, self.leaf())

    def leaf(self) -> Query:
        """The same, to stand inside its `nested` query."""
        options = {"query": self.text, **_parsed(self.options)}
        if self.kind == "exists":
            return {"exists": {"field": self.field}}
        if self.kind == "phrase":
            return {"match_phrase": {self.field: options}}
        return {"match": {self.field: options | _MATCH_OPTIONS[self.kind]}}


_parsed = lru_cache(64)(json.loads)

Counts = Mapping[Probe, int]


def count_request(index: str, queries: Iterable[Query]) -> Request:
    """One `filters` aggregation, which counts the hits of every query over all shards."""
    filters = {"filters": {"filters": list(queries)}}
    return Request("search", {"index": index, "body": {"size": 0, "aggs": {"counts": filters}}})


def read_counts(reply: dict[str, Any]) -> list[int]:
    """The counts in the reply to a `count_request`, in its order."""
    return [bucket["doc_count"] for bucket in check_complete(reply)["aggregations"]["counts"]["buckets"]]

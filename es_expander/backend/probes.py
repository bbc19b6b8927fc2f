"""Counts of documents, and the one request that makes any number of them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..dsl.clauses import Query, in_nested
from .transport import Request, check_complete, msearch_request, read_total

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
        options = {"query": self.text, **json.loads(self.options)}
        if self.kind == "exists":
            query: Query = {"exists": {"field": self.field}}
        elif self.kind == "phrase":
            query = {"match_phrase": {self.field: options}}
        else:
            query = {"match": {self.field: options | _MATCH_OPTIONS[self.kind]}}
        return in_nested(self.nested_path, query)


Counts = Mapping[Probe, int]


def count_request(index: str, queries: Iterable[Query]) -> Request:
    """One `filters` aggregation, which counts the hits of every query over all shards."""
    filters = {"filters": {"filters": list(queries)}}
    return Request("search", {"index": index, "body": {"size": 0, "aggs": {"counts": filters}}})


def count_each_request(index: str, queries: Iterable[Query]) -> Request:
    """For a few queries. OpenSearch reads every document for `count_request`, but only the hits for this."""
    return msearch_request(index, ({"size": 0, "track_total_hits": True, "query": one} for one in queries))


def read_each_count(reply: dict[str, Any]) -> list[int]:
    """The counts in the reply to a `count_each_request`, in its order."""
    return list(map(read_total, reply["responses"]))


def read_counts(reply: dict[str, Any]) -> list[int]:
    """The counts in the reply to a `count_request`, in its order."""
    return [bucket["doc_count"] for bucket in check_complete(reply)["aggregations"]["counts"]["buckets"]]

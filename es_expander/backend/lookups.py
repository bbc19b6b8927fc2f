"""What the expander asks the index, and remembers.

Each method is a generator that yields requests and is sent their replies, so that one text serves the
synchronous and the asynchronous client.
"""

import json
from bisect import bisect_left
from collections.abc import Callable, Collection, Generator, Hashable, Iterable
from dataclasses import replace
from itertools import accumulate
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache

from ..dsl.clauses import Query
from ..dsl.schema import Field, Schema, capable_schema, mapped_schema
from .transport import Request, RequestError, check_complete

Result = TypeVar("Result")
Steps = Generator[Request, Any, Result]

_PROBES: dict[str, Query] = {
    "all": {"operator": "and"},
    "any": {},
    "all, or dropped": {"operator": "and", "zero_terms_query": "all"},
    "one token": {"minimum_should_match": 1000},  # the server ignores this for a single token
}


class Probe(NamedTuple):
    """A count of documents. `kind` is "phrase", "exists" or a key of `_PROBES`."""

    kind: str
    field: str
    text: str
    nested_path: str | None = None
    options: str = "{}"  # as JSON

    def query(self) -> Query:
        options = {"query": self.text, **json.loads(self.options)}
        if self.kind == "exists":
            query: Query = {"exists": {"field": self.field}}
        elif self.kind == "phrase":
            query = {"match_phrase": {self.field: options}}
        else:
            query = {"match": {self.field: options | _PROBES[self.kind]}}
        return {"nested": {"path": self.nested_path, "query": query}} if self.nested_path else query


class Token(NamedTuple):
    start: int  # in characters
    end: int
    position: int


class Lookups:
    def __init__(self, index: str, cache_size: int, cache_seconds: float) -> None:
        self._index = index
        self._cache: TTLCache[Hashable, Any] = TTLCache(cache_size, cache_seconds)
        self._schema: TTLCache[str, Any] = TTLCache(2, cache_seconds)  # apart, so that counts never evict it
        self._lock = Lock()

    def schema(self) -> Steps[Schema]:
        with self._lock:
            schema = self._schema.get("schema")
        if schema is None:
            try:
                schema = mapped_schema((yield Request("indices.get", {"index": self._index})))
            except RequestError as error:
                if error.status != 403:
                    raise
                schema = yield from self._schema_for_a_reader()
            if not schema.fields:
                raise RequestError(f"No index with fields matches {self._index!r}. Check the name.")
            with self._lock:
                self._schema["schema"] = schema
        return schema

    def _schema_for_a_reader(self) -> Steps[Schema]:
        """Only trying a phrase shows whether a field has positions."""
        schema = capable_schema((yield Request("field_caps", {"index": self._index, "fields": "*"})))
        names = [name for name, field in schema.fields.items() if field.is_text]
        if not names:
            return schema
        trials = [{"size": 0, "query": Probe("phrase", name, "phrase trial").query()} for name in names]
        lines: list[Query] = [line for trial in trials for line in ({}, trial)]
        replies = (yield Request("msearch", {"index": self._index, "body": lines}))["responses"]
        failed = [
            name for name, r in zip(names, replies, strict=True) if "error" in r or r["_shards"]["failed"]
        ]
        return Schema(
            schema.fields | {name: replace(schema.fields[name], has_positions=False) for name in failed}
        )

    def tokens(self, field: Field, analyzer: str, text: str) -> Steps[list[Token] | None]:
        """None if the server will not say."""
        key = analyzer, text
        with self._lock:
            if (tokens := self._cache.get(key)) is not None or self._schema.get("may not analyse"):
                return tokens
        try:
            body = {"analyzer": analyzer, "text": text}
            reply = yield Request("indices.analyze", {"index": field.index, "body": body})
        except RequestError as error:
            if error.status != 403:
                raise
            with self._lock:
                self._schema["may not analyse"] = True
            return None
        tokens = read_tokens(text, reply["tokens"])
        with self._lock:
            self._cache[key] = tokens
        return tokens

    def counts(self, probes: Collection[Probe]) -> Steps[dict[Probe, int]]:
        """One `filters` aggregation counts them all, over every shard."""
        with self._lock, self._cache.timer:
            counts = {probe: self._cache.get(probe, -1) for probe in probes}
        if missing := [probe for probe, count in counts.items() if count < 0]:
            fresh = dict(
                zip(
                    missing,
                    read_counts((yield count_request(self._index, map(Probe.query, missing)))),
                    strict=True,
                )
            )
            with self._lock:
                self._cache.update(fresh.items())
            counts |= fresh
        return counts

    def hits(self, body: Query) -> Steps[list[dict[str, Any]]]:
        """Never cached: they are large, and a document that was removed must stop counting at once."""
        reply = yield Request("search", {"index": self._index, "body": body})
        return check_complete(reply)["hits"]["hits"]


def advance(steps: Steps[Result], reply: Any) -> Request | Result:
    """The next request, or the result. A `reply` that is an error is raised where it was asked for."""
    try:
        return steps.throw(reply) if isinstance(reply, RequestError) else steps.send(reply)
    except StopIteration as stop:
        return stop.value


def drive(steps: Steps[Result], step: Request | Result, send: Callable[[Request], Any]) -> Result:
    while isinstance(step, Request):
        try:
            reply = send(step)
        except RequestError as error:
            reply = error
        step = advance(steps, reply)
    return step


def count_request(index: str, queries: Iterable[Query]) -> Request:
    filters = {"filters": {"filters": list(queries)}}
    return Request("search", {"index": index, "body": {"size": 0, "aggs": {"counts": filters}}})


def read_counts(reply: dict[str, Any]) -> list[int]:
    return [bucket["doc_count"] for bucket in check_complete(reply)["aggregations"]["counts"]["buckets"]]


def read_tokens(text: str, tokens: list[dict[str, Any]]) -> list[Token]:
    """The server counts UTF-16 units, of which an emoji takes two."""
    units = list(accumulate((1 + (character > "\uffff") for character in text), initial=0))
    return [
        Token(bisect_left(units, t["start_offset"]), bisect_left(units, t["end_offset"]), t["position"])
        for t in tokens
    ]

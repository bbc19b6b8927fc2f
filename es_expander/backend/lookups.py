"""What the expander asks the index, and remembers."""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable
from itertools import accumulate
from operator import itemgetter
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache

from ..dsl.clauses import Query
from ..dsl.schema import Field, Schema
from .probes import Probe
from .reader_schema import reader_schema
from .steps import Steps
from .transport import (
    NOT_OFFERED,
    Request,
    RequestError,
    check_complete,
    msearch_request,
    read_msearch,
)

Key = TypeVar("Key", bound=Hashable)

BYTES_OF_A_COUNT = 200  # so that a long text takes the room that it needs
_LAYERS = 3  # an expansion is made from suggestions, and those from counts, so their ages add up
_COUNT = {"size": 0, "track_total_hits": True}
_FIRST_HIT = {"size": 1, "terminate_after": 1, "_source": False}


class Token(NamedTuple):
    """Where the analyzer found a token."""

    start: int  # in characters
    end: int
    position: int


class Lookups:
    """Threads can share one. The cache holds `cache_size` counts or tokens, for `cache_seconds`."""

    def __init__(self, index: str, cache_size: int, cache_seconds: float) -> None:
        self._index = index
        self._cache: TTLCache[Hashable, Any] = TTLCache(
            cache_size, cache_seconds / _LAYERS, getsizeof=itemgetter(1)
        )
        self._facts: TTLCache[str, Any] = TTLCache(2, cache_seconds)  # apart, so that counts never evict them
        self._lock = Lock()

    def schema(self) -> Steps[Schema]:
        """From the mapping, or else from what a reader can find out."""
        with self._lock:
            schema = self._facts.get("schema")
        if schema is None:
            try:
                schema = Schema.from_mapping((yield Request("indices.get", {"index": self._index})))
            except RequestError as error:
                if error.status != 403:
                    raise
                schema = yield from reader_schema(self._index)
            if not schema.fields:
                raise RequestError(f"No index with fields matches {self._index!r}. Check the name.")
            with self._lock:
                self._facts["schema"] = schema
        return schema

    def tokens(self, field: Field, analyzer: str, text: str) -> Steps[list[Token] | None]:
        """What the analyzer makes of the text, or None if the server will not say."""
        key = analyzer, text
        tokens = self.recall(key)
        with self._lock:
            if tokens is not None or self._facts.get("may not analyse"):
                return tokens
        try:
            body = {"analyzer": analyzer, "text": text}
            reply = yield Request("indices.analyze", {"index": field.index, "body": body})
        except RequestError as error:
            if error.status not in NOT_OFFERED:
                raise
            with self._lock:
                self._facts["may not analyse"] = True
            return None
        tokens = read_tokens(text, reply["tokens"])
        self.keep(key, tokens, len(tokens))
        return tokens

    def counts(
        self, keys: Collection[Key], query_of: Callable[[Any], Query] = Probe.query, source: Hashable = None
    ) -> Steps[dict[Key, int]]:
        """The documents that each key's query finds, in one request at most. `source` sets keys apart."""
        # OpenSearch reads every document for a `filters` aggregation, but only the hits for a search.
        return (
            yield from self._each(
                keys,
                lambda key: {"query": query_of(key)} | _COUNT,
                lambda found: found["total"]["value"],
                source,
            )
        )

    def recall(self, key: Hashable) -> Any:
        """What `keep` was given, or None if it is no longer there."""
        with self._lock:
            return self._cache.get(key, (None,))[0]

    def keep(self, key: Hashable, value: Any, size: int = 0) -> None:
        """Caches what was worked out from the index. It takes the room of `size` more counts."""
        with self._lock:
            self._cache[key] = value, min(1 + size + len(repr(key)) // BYTES_OF_A_COUNT, self._cache.maxsize)

    def hits(self, body: Query) -> Steps[list[dict[str, Any]]]:
        """Never cached: they are large, and a document that was removed must stop counting at once."""
        reply = yield Request("search", {"index": self._index, "body": body})
        return check_complete(reply)["hits"]["hits"]

    def hits_of_each(self, bodies: list[Query]) -> Steps[list[dict[str, Any]]]:
        """The `hits` and `total` of each search, in one request."""
        return list(map(read_msearch, (yield msearch_request(self._index, bodies))["responses"]))

    def accepts(self, body: Query, *, whole: bool) -> Steps[bool]:
        """Whether the server runs this search, to its first hit or else `whole`."""
        if (is_accepted := self.recall(key := ("accepts", key_of(body)))) is None:
            try:
                yield from self.hits(
                    body | ({"size": 1, "_source": False, "track_total_hits": True} if whole else _FIRST_HIT)
                )
                is_accepted = True
            except RequestError as error:
                if error.is_ill_health:
                    raise
                is_accepted = False
            self.keep(key, is_accepted)
        return is_accepted

    def finds(self, bodies: list[Query]) -> Steps[list[bool]]:
        """Whether each search has a hit, in one request at most."""
        keys = list(map(key_of, bodies))
        searches = {key: body | _FIRST_HIT for key, body in zip(keys, bodies, strict=True)}
        found = yield from self._each(searches, searches.__getitem__, lambda own: bool(own["hits"]))
        return [found[key] for key in keys]

    def _each(
        self,
        keys: Collection[Key],
        body_of: Callable[[Key], Query],
        read: Callable[[Any], Any],
        source: Hashable = None,
    ) -> Steps[dict[Key, Any]]:
        """What `read` makes of the reply to each key's search. Only those that are not cached are run."""
        with self._lock:
            known = {key: self._cache.get((source, key), (None,))[0] for key in keys}
        if missing := [key for key, value in known.items() if value is None]:
            replies = (yield msearch_request(self._index, map(body_of, missing)))["responses"]
            known |= zip(missing, (read(read_msearch(reply)) for reply in replies), strict=True)
            with self._lock, self._cache.timer:  # which then reads the clock once
                for key in missing:
                    self._cache[source, key] = known[key], 1
        return known


def key_of(body: Query) -> bytes:
    """Stands for a search in the cache."""
    return hashlib.sha256(json.dumps(body, default=repr).encode()).digest()


def read_tokens(text: str, tokens: list[dict[str, Any]]) -> list[Token]:
    """The tokens of a reply to `_analyze`, which counts UTF-16 units, of which an emoji takes two."""
    units = list(accumulate((1 + (character > "\uffff") for character in text), initial=0))
    return [
        Token(bisect_left(units, t["start_offset"]), bisect_left(units, t["end_offset"]), t["position"])
        for t in tokens
    ]

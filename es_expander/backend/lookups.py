"""What the expander asks the index, and remembers."""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable
from itertools import accumulate
from threading import Lock
from typing import Any, NamedTuple

from cachetools import TTLCache

from ..dsl.clauses import Query
from ..dsl.schema import Field, Schema
from .probes import Counts, Probe, count_each_request, read_each_count
from .sample_store import SampleStore
from .sampling import Profile, profiles, reader_schema
from .steps import Steps
from .transport import Request, RequestError, check_complete

_MAX_COMPARED_FIELDS = 50


class Token(NamedTuple):
    """Where the analyzer found a token."""

    start: int  # in characters
    end: int
    position: int


class Lookups:
    """Threads can share one. The cache holds `cache_size` counts or tokens, for `cache_seconds`."""

    def __init__(
        self, index: str, cache_size: int, cache_seconds: float, base_of: Callable[[str], str] = str
    ) -> None:
        """`base_of` gives the base form of a word in lower case."""
        self._index = index
        self.samples = SampleStore(index, cache_seconds, base_of)
        self._cache: TTLCache[Hashable, Any] = TTLCache(
            cache_size,
            cache_seconds,
            getsizeof=lambda v: min(1 + len(v), cache_size) if type(v) is list else 1,
        )
        self._facts: TTLCache[str, Any] = TTLCache(3, cache_seconds)  # apart, so that counts never evict them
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

    def holds_prose(self, schema: Schema, names: Collection[str]) -> Steps[dict[str, bool | None]]:
        """Whether each text field holds prose, or values such as tenants. None where no sample tells.

        An index that is searched has its text somewhere. So a field of short or repeated titles counts too,
        if it is the only one that is filled, or has longer values and more words than every other.
        """
        own = dict(zip(names, (yield from self._profiles(schema, names)), strict=True))
        if all(profile.is_prose for profile in own.values()):
            return dict.fromkeys(names, True)

        def root(name: str) -> str:
            """A multi-field or an alias is no other field."""
            name = schema.field(name).alias_of or name
            return schema.parent_of(name) or name

        others = list({root(name): name for name in reversed(schema.text_fields({"*": 1}))}.values())[::-1]
        others = others[:_MAX_COMPARED_FIELDS]
        rivals = dict(zip(map(root, others), (yield from self._profiles(schema, others)), strict=True))
        return {
            name: is_prose
            or all(length > r.length and words > r.words for key, r in rivals.items() if key != root(name))
            if words
            else None
            for name, (is_prose, length, words) in own.items()
        }

    def _profiles(self, schema: Schema, names: Collection[str]) -> Steps[list[Profile]]:
        with self._lock:
            known = self._facts.setdefault("profiles", {})
        if missing := [name for name in names if name not in known]:
            known.update((yield from profiles(self._index, schema, missing)))
        return [known[name] for name in names]

    def tokens(self, field: Field, analyzer: str, text: str) -> Steps[list[Token] | None]:
        """What the analyzer makes of the text, or None if the server will not say."""
        key = analyzer, text
        with self._lock:
            if (tokens := self._cache.get(key)) is not None or self._facts.get("may not analyse"):
                return tokens
        try:
            body = {"analyzer": analyzer, "text": text}
            reply = yield Request("indices.analyze", {"index": field.index, "body": body})
        except RequestError as error:
            if error.status != 403:
                raise
            with self._lock:
                self._facts["may not analyse"] = True
            return None
        tokens = read_tokens(text, reply["tokens"])
        with self._lock:
            self._cache[key] = tokens
        return tokens

    def counts(self, probes: Collection[Probe]) -> Steps[Counts]:
        """The documents that each probe finds, in one request at most."""
        counts, missing = {}, []
        with self._lock, self._cache.timer:
            for probe in probes:
                try:  # twice as fast as `get`, which looks twice
                    counts[probe] = self._cache[probe]
                except KeyError:
                    missing.append(probe)
        if missing:
            reply = yield count_each_request(self._index, map(Probe.query, missing))
            fresh = dict(zip(missing, read_each_count(reply), strict=True))
            with self._lock:
                self._cache.update(fresh.items())
            counts |= fresh
        return counts

    def recall(self, key: Hashable) -> list[Any] | None:
        """What `keep` was given, if it is still there."""
        with self._lock:
            return self._cache.get(key)

    def keep(self, key: Hashable, items: list[Any]) -> None:
        """Caches what was worked out from the index. Each item takes the room of a count."""
        with self._lock:
            self._cache[key] = items

    def hits(self, body: Query) -> Steps[list[dict[str, Any]]]:
        """Never cached: they are large, and a document that was removed must stop counting at once."""
        reply = yield Request("search", {"index": self._index, "body": body})
        return check_complete(reply)["hits"]["hits"]

    def accepts(self, body: Query) -> Steps[bool]:
        """Whether the server runs this search."""
        return (yield from self._try(body)) != "refused"

    def finds(self, body: Query) -> Steps[bool]:
        """Whether this search has a hit."""
        return (yield from self._try(body)) == "found"

    def _try(self, body: Query) -> Steps[str]:
        """The search is cut short at its first hit."""
        key = hashlib.sha256(json.dumps(body, default=str).encode()).digest()
        if (outcome := self.recall(key)) is None:
            try:
                hits = yield from self.hits(body | {"size": 1, "terminate_after": 1, "_source": False})
                outcome = ["found" if hits else "empty"]
            except RequestError as error:
                if error.is_ill_health:
                    raise
                outcome = ["refused"]
            self.keep(key, outcome)
        return outcome[0]


def read_tokens(text: str, tokens: list[dict[str, Any]]) -> list[Token]:
    """The tokens of a reply to `_analyze`, which counts UTF-16 units, of which an emoji takes two."""
    units = list(accumulate((1 + (character > "\uffff") for character in text), initial=0))
    return [
        Token(bisect_left(units, t["start_offset"]), bisect_left(units, t["end_offset"]), t["position"])
        for t in tokens
    ]

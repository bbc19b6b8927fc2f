"""Reads samples of an index's words, and keeps them fresh without making queries wait."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

from cachetools import LRUCache

from ..dsl.clauses import Query
from ..dsl.hits import strings_in
from .probes import Probe
from .steps import Steps
from .transport import Request, RequestError, check_complete
from .word_sample import SampleBuilder, WordSample

FIRST_DOCUMENTS = 100
MAX_DOCUMENTS, MAX_CHARS = 20_000, 4_000_000
MAX_SAMPLES = 8
_PAGE_DOCUMENTS, _PAGE_CHARS = 5000, 500_000
_CHARS_OF_A_TEXT = 10_000
_READING_SECONDS = 600


class Source(NamedTuple):
    """The fields that are sampled together."""

    fields: tuple[str, ...]
    holders: tuple[str, ...]  # those that keep their text
    nested_path: str | None


class Reading(NamedTuple):
    """The work of reading a sample, which no query needs to wait for."""

    steps: Steps[None]
    is_first: bool  # so that the sample in use is only the first page


@dataclass
class _Entry:
    sample: WordSample
    read_at: float
    is_one_page: bool  # the index has no more
    is_due: bool
    is_first: bool = True


class SampleStore:
    """Threads can share one. A query reads a first page itself, and `due` hands out the rest of the work."""

    def __init__(self, index: str, seconds: float, base_of: Callable[[str], str]) -> None:
        self._index, self._seconds, self._base_of = index, seconds, base_of
        self._entries: LRUCache[Source, _Entry] = LRUCache(MAX_SAMPLES)
        self._lock = Lock()
        self._busy_until = 0.0  # a time, since a task that is cancelled before it starts never reports back

    def sample(self, source: Source) -> Steps[WordSample]:
        """The latest sample of these fields."""
        with self._lock:
            entry = self._entries.get(source)
        is_stale = entry is None or time.monotonic() > entry.read_at + self._seconds
        if entry is None or (is_stale and entry.is_one_page):
            sample = yield from read_sample(self._index, source, FIRST_DOCUMENTS, self._base_of)
            has_more = 0 < sample.documents < sample.total
            entry = _Entry(sample, time.monotonic(), is_one_page=not has_more, is_due=has_more)
            with self._lock:
                if (newer := self._entries.get(source)) is None or newer.is_one_page:
                    self._entries[source] = entry
        elif is_stale:
            entry.read_at, entry.is_due = time.monotonic(), True
        return entry.sample

    def due(self) -> Reading | None:
        """The next sample to read in full, unless one is being read. The caller must run its steps."""
        with self._lock:
            now = time.monotonic()
            for source, entry in () if now < self._busy_until else list(self._entries.items()):
                if entry.is_due:
                    entry.is_due, self._busy_until = False, now + max(self._seconds, _READING_SECONDS)
                    return Reading(self._renew(source, entry), entry.is_first)
        return None

    def _renew(self, source: Source, entry: _Entry) -> Steps[None]:
        """After a failure the old sample serves for another period."""
        try:
            entry.sample = yield from read_sample(self._index, source, MAX_DOCUMENTS, self._base_of)
        finally:
            entry.read_at, entry.is_first, self._busy_until = time.monotonic(), False, 0.0


def read_sample(
    index: str, source: Source, limit: int = MAX_DOCUMENTS, base_of: Callable[[str], str] = str
) -> Steps[WordSample]:
    """The words of up to `limit` random documents."""
    body, read, chars, total, is_cut = _random_search(source), SampleBuilder(), 0, 0, False
    size = FIRST_DOCUMENTS
    while size > 0:
        try:
            reply = yield Request("search", {"index": index, "body": body | {"size": size}})
        except RequestError as error:
            if error.status != 400:  # as without `_source`, or under a low max_result_window
                raise
            if not read.documents and "function_score" in body["query"]:  # an index may lack `_seq_no`
                body |= {"query": body["query"]["function_score"]["query"], "sort": ["_doc"]}
                continue
            is_cut = True
            break
        found = check_complete(reply)["hits"]
        total = total or found["total"]["value"]
        for hit in found["hits"]:
            texts = list(_texts(hit, source))
            chars += sum(len(text) for _, text in texts)
            is_cut |= not texts or any(len(text) > _CHARS_OF_A_TEXT for _, text in texts)
            read.add((name, text[:_CHARS_OF_A_TEXT]) for name, text in texts)
        if len(found["hits"]) < size or read.documents >= min(total, limit):
            break
        fitting = min(_PAGE_CHARS, MAX_CHARS - chars) * read.documents // max(1, chars)
        size = min(_PAGE_DOCUMENTS, limit - read.documents, fitting)
        body |= {"search_after": found["hits"][-1]["sort"], "track_total_hits": False}
    return WordSample(read, total, read.documents >= total and not is_cut, base_of)


def _random_search(source: Source) -> Query:
    filled = [Probe("exists", name, "", source.nested_path).query() for name in source.fields]
    shuffled = {
        "query": {"bool": {"should": filled}},
        "random_score": {"seed": 0, "field": "_seq_no"},
        "boost_mode": "replace",
    }
    return {
        "query": {"function_score": shuffled},
        "sort": ["_score", "_doc"],
        "fields": list(source.holders),
        "_source": False,
        "track_total_hits": True,
    }


def _texts(hit: dict[str, Any], source: Source) -> Iterator[tuple[str, str]]:
    return ((name, text) for name, text in strings_in(hit.get("fields")) if name in source.holders)

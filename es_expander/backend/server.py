"""A server as the commands use it, asked patiently."""

import random
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from spacy_relsim import RelsimError

from ..dsl.clauses import Query
from ..dsl.schema import Field, Schema
from .lookups import Lookups
from .probes import count_request, read_counts
from .steps import Steps, advance, drive
from .transport import BUSY, Request, RequestError, msearch_request, read_msearch, send

Item = TypeVar("Item")

TIMEOUT = 120.0
_ATTEMPTS = 8
_FIRST_WAIT = 0.25


@dataclass(frozen=True)
class Server:
    """A client whose requests are tried again while the server is busy."""

    client: Any

    def ask(self, method: str, *, retry_on: Collection[int] = BUSY, **arguments: Any) -> Any:
        """The reply of a client's method."""
        return _retried(lambda: send(self.client, Request(method, arguments), TIMEOUT), retry_on)

    def search_each(self, index: str, bodies: list[Query]) -> list[dict[str, Any]]:
        """The `hits` and `total` of each search, in one request."""
        request = msearch_request(index, bodies)
        return _retried(
            lambda: list(map(read_msearch, send(self.client, request, TIMEOUT)["responses"])), BUSY
        )

    def run(self, steps: Steps[Item]) -> Item:
        """The result of work that makes requests."""
        return drive(steps, advance(steps), lambda request: self.ask(request.method, **request.arguments))

    def schema(self, index: str) -> Schema:
        """The fields of the index."""
        return self.run(Lookups(index, 1, TIMEOUT).schema())

    def counts(self, index: str, queries: Iterable[Query]) -> list[int]:
        """The documents that match each query, in one request."""
        return read_counts(self.ask("search", **count_request(index, queries).arguments))

    def text_fields(self, index: str, names: list[str]) -> dict[str, Field]:
        """The fields that the names and patterns stand for. A misspelt one would silently find nothing."""
        schema = self.schema(index)
        found: dict[str, Field] = {}
        for name in names:
            pattern, mark, boost = name.partition("^")
            if not (matching := schema.text_fields({pattern: 1})):
                raise RelsimError(f"{index} has no text field {name!r}. {schema.naming_text_fields()}")
            found |= {name + mark + boost: schema.field(name) for name in matching}
        return found


def _retried(call: Callable[[], Item], statuses: Collection[int]) -> Item:
    for attempt in range(_ATTEMPTS - 1):
        try:
            return call()
        except RequestError as error:
            if error.status not in statuses:
                raise
        time.sleep(_FIRST_WAIT * 2**attempt * random.uniform(0.5, 1))
    return call()


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, and then the rest."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])

"""A server as the commands use it: connected from their options, and asked patiently."""

import os
import random
import ssl
import time
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from spacy_relsim import RelsimError

from ..dsl.clauses import Query
from ..dsl.schema import Field, Schema
from .lookups import Lookups
from .probes import count_request, read_counts
from .steps import Steps, advance, drive
from .transport import BUSY, ClientMismatchError, Request, RequestError, msearch_request, read_msearch, send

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

    def search_each(self, index: str, bodies: list[Query]) -> list[list[dict[str, Any]]]:
        """The hits of each search, in one request."""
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


def connect(url: str, ca_file: Path | None = None, verify_tls: bool = True) -> Server:
    """The server at `url`, through Elastic's client, or else with OpenSearch's if that is installed."""
    address = _address(url)
    key, user, password = (
        os.environ.get(f"RELSIM_{name}", "").strip("\r\n") for name in ("API_KEY", "USER", "PASSWORD")
    )
    if key and not (key.isascii() and key.isprintable()):
        raise RelsimError("RELSIM_API_KEY has characters that no key has. Set it to the encoded key.")
    if not key and bool(user) != bool(password):
        raise RelsimError("RELSIM_USER and RELSIM_PASSWORD go together. Set both, or RELSIM_API_KEY.")
    login = (user, password) if user and not key else None
    options: dict[str, Any] = {"headers": {"Authorization": f"ApiKey {key}"}} if key else {}
    if address.startswith("https:"):
        options |= _tls_options(ca_file, verify_tls)
    elif ca_file:
        raise RelsimError("--ca-file is for TLS, and the URL starts with http://. Write https://.")

    from elasticsearch import Elasticsearch

    with warnings.catch_warnings(action="ignore"):  # that TLS is unverified, which the user asked for
        server = Server(Elasticsearch(address, basic_auth=login, **options))
    try:
        _greet(server)
    except ClientMismatchError:
        if not find_spec("opensearchpy"):
            raise
        from opensearchpy import OpenSearch

        server = Server(OpenSearch(address, http_auth=login, max_retries=0, **options))
    return server


def _greet(server: Server) -> None:
    """A search, since a reader may not ask for the version. It matches no index, so it costs nothing."""
    try:
        server.ask("search", index="relsim-no-such-index-*", body={"size": 0})
    except RequestError as error:
        if error.status != 403:
            raise


def _address(url: str) -> str:
    if "@" in url:
        raise RelsimError(
            "The URL holds a user name or password, which other users of this machine can see. "
            "Set RELSIM_USER and RELSIM_PASSWORD, or RELSIM_API_KEY."
        )
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and not parts.query:
            port = "" if parts.port else ":443" if parts.scheme == "https" else ":80"
            return f"{parts.scheme}://{parts.netloc}{port}{parts.path.rstrip('/')}"
    raise RelsimError("The URL is not a server's address. Write it like https://localhost:9200.")


def _tls_options(ca_file: Path | None, verify_tls: bool) -> dict[str, Any]:
    if not verify_tls:
        warnings.filterwarnings("ignore", "Unverified HTTPS request")
        return {"verify_certs": False, "ssl_show_warn": False}
    try:
        return {"ssl_context": ssl.create_default_context(cafile=ca_file)}
    except OSError as error:
        raise RelsimError(
            f"Cannot use {ca_file}: {error.strerror}. Name the certificate authority's PEM file."
        ) from None

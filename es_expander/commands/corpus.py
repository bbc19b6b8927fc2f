"""Gives `relsim train` an index as its corpus."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy_relsim import RelsimError

from ..scan import index_texts
from . import options as o


def read_index(
    *,
    url: str | None,
    index: str | None,
    fields: list[str],
    query: str | None,
    ca_file: Path | None,
    insecure: bool,
    on_progress: Callable[[int, int], None],
) -> Iterator[str]:
    if not fields:
        raise RelsimError("Name the fields to read, like --field title --field body.")
    parsed = None if query is None else o.parse_query(query, "--query")
    server, index = o.server_of(url, index, ca_file, insecure)
    return index_texts(server.client, index, fields, parsed and parsed.get("query", parsed), on_progress)

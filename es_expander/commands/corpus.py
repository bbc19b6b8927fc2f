"""Gives the core's commands an index as their corpus or their source."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, unquote

from spacy_relsim import RelsimError

from ..backend.scroll import index_texts
from ..dsl.parsing import parse_query
from . import options as o

if TYPE_CHECKING:
    from ..source import IndexSource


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
    """The texts of the index that `relsim train`'s options name."""
    if not fields:
        raise RelsimError("Name the fields to read, like --field title --field body.")
    parsed = None if query is None else parse_query(query, "--query")
    server, index = o.IndexOptions(url, ca_file, insecure, index).open()
    return index_texts(server.client, index, fields, parsed and parsed.get("query", parsed), on_progress)


def open_index(address: str, lang: str) -> "IndexSource":
    """From "https://host:9200/INDEX?field=title&field=body&ca-file=ca.pem"."""
    from ..source import IndexSource

    place, _, query = address.partition("?")
    url, _, index = place.rstrip("/").rpartition("/")
    options = parse_qs(query)
    if url.count("/") < 2 or options.keys() - {"field", "ca-file"}:
        raise RelsimError("Write an index as a source like elasticsearch+https://host:9200/INDEX?field=text.")
    ca_file = Path(options["ca-file"][0]) if "ca-file" in options else None
    server, index = o.IndexOptions(url, ca_file, index=unquote(index)).open()
    return IndexSource(server.client, index, options.get("field", ["*"]), lang=lang)

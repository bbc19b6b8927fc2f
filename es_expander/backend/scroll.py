"""An index as a corpus."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from spacy_relsim import RelsimError
from spacy_relsim.readers.records import as_text

from ..dsl.clauses import Query
from .server import Server
from .transport import check_complete

_PAGE = 500
_KEEP = "10m"  # between two pages, which a busy tokeniser can take a while to ask for


def index_texts(
    client: Any,
    index: str,
    fields: Sequence[str],
    query: Query | None = None,
    on_progress: Callable[[int, int], None] = lambda read, total: None,
) -> Iterator[str]:
    """The text in these fields of every matching document. Anything less than all of them is an error."""
    server = Server(client)
    fields = [fields] if isinstance(fields, str) else list(fields)
    schema = server.schema(index)
    for name in fields:
        if not any(fnmatchcase(field, name) for field in schema.fields):
            raise RelsimError(f"{index} has no field {name!r}. {schema.naming_text_fields()}")
    body = {"query": query or {"match_all": {}}, "fields": fields, "_source": False, "sort": ["_doc"]}
    return _scroll(server, index, {**body, "size": _PAGE, "track_total_hits": True}, on_progress)


def _scroll(
    server: Server, index: str, body: Query, on_progress: Callable[[int, int], None]
) -> Iterator[str]:
    reply = server.ask("search", index=index, body=body, scroll=_KEEP)
    total, read, filled = reply["hits"]["total"]["value"], 0, set[str]()
    try:
        while hits := check_complete(reply)["hits"]["hits"]:
            for hit in hits:
                found = list(strings_in(hit.get("fields", {})))
                filled.update(name for name, _ in found)
                yield from dict.fromkeys(text for _, text in found)  # a multi-field repeats its parent
            read += len(hits)
            on_progress(read, total)
            # Only a 429 is sure to have left the cursor where it was.
            reply = server.ask(
                "scroll", retry_on={429}, body={"scroll_id": reply["_scroll_id"], "scroll": _KEEP}
            )
    finally:
        with suppress(RelsimError, KeyError):
            server.ask("clear_scroll", retry_on=set(), body={"scroll_id": [reply["_scroll_id"]]})
    if read != total:
        raise RelsimError(
            f"Read {read:,} of the {total:,} documents in {index}. Check the cluster, and run again."
        )
    if not total:
        raise RelsimError(f"No document of {index} matches. Check the index and the query.")
    for name in body["fields"]:
        if not any(fnmatchcase(field, name) for field in filled):
            raise RelsimError(f"No matching document of {index} has text in {name!r}. Name another field.")


def strings_in(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """The server groups the fields of a nested object under its path."""
    if isinstance(value, str) and value.strip():
        yield name, as_text(value)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, name)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings_in(item, f"{name}.{key}" if name else key)

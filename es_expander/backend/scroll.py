"""An index as a corpus."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from spacy_relsim import RelsimError

from ..dsl.clauses import Query
from ..dsl.hits import hit_texts, strings_in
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
    holders = {name: schema.holders_of([name]) for name in fields}
    return _scroll(server, index, holders, query or {"match_all": {}}, on_progress)


def _scroll(
    server: Server,
    index: str,
    holders: dict[str, list[str]],
    query: Query,
    on_progress: Callable[[int, int], None],
) -> Iterator[str]:
    fetched = list(dict.fromkeys(name for own in holders.values() for name in own))
    body = {"query": query, "fields": fetched, "_source": False, "sort": ["_doc"]}
    body |= {"size": _PAGE, "track_total_hits": True}
    reply = server.ask("search", index=index, body=body, scroll=_KEEP)
    total, read, filled = reply["hits"]["total"]["value"], 0, set[str]()
    try:
        while hits := check_complete(reply)["hits"]["hits"]:
            for hit in hits:
                filled.update(name for name, _ in strings_in(hit.get("fields")))
                yield from hit_texts(hit)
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
    for name, own in holders.items():
        if filled.isdisjoint(own):
            raise RelsimError(
                f"No matching document of {index} has text in {name!r}. "
                "If it is a copy_to target, name the fields that are copied to it; or else another field."
            )

"""An index as a corpus."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from spacy_relsim import RelsimError

from ..dsl.clauses import Query
from ..dsl.hits import hit_texts, strings_in
from .server import Server
from .transport import NOT_OFFERED, RequestError, check_complete

_PAGE = 500
_KEEP = "10m"  # between two pages, which a busy tokeniser can take a while to ask for

Pages = Generator[dict[str, Any], None, None]  # the `hits` of each reply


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
    return _texts(server, index, holders, query or {"match_all": {}}, on_progress)


def _texts(
    server: Server,
    index: str,
    holders: dict[str, list[str]],
    query: Query,
    on_progress: Callable[[int, int], None],
) -> Iterator[str]:
    fetched = list(dict.fromkeys(name for own in holders.values() for name in own))
    total, read, filled = 0, 0, set[str]()
    with closing(pages(server, index, query, fetched)) as found:
        for page in found:
            total = total or page["total"]["value"]
            for hit in page["hits"]:
                filled.update(name for name, _ in strings_in(hit.get("fields")))
                yield from hit_texts(hit)
            read += len(page["hits"])
            on_progress(read, total)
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


def pages(server: Server, index: str, query: Query, fields: Sequence[str]) -> Pages:
    """Amazon's Serverless has no scroll, which may show only on the second page."""
    body = {"query": query, "fields": list(fields), "_source": False, "size": _PAGE}
    with closing(_scrolled(server, index, body)) as scrolled:
        try:
            first = list(islice(scrolled, 2))
        except RequestError as error:
            if error.status not in NOT_OFFERED:
                raise
            yield from _by_id(server, index, body)
        else:
            yield from first
            yield from scrolled


def _scrolled(server: Server, index: str, body: Query) -> Pages:
    body = body | {"sort": ["_doc"], "track_total_hits": True}
    reply = server.ask("search", index=index, body=body, scroll=_KEEP)
    try:
        while (page := check_complete(reply)["hits"])["hits"]:
            if "_scroll_id" not in reply:
                raise RequestError("The server does not scroll.", 405)
            yield page
            # Only a 429 is sure to have left the cursor where it was.
            reply = server.ask(
                "scroll", retry_on={429}, body={"scroll_id": reply["_scroll_id"], "scroll": _KEEP}
            )
    finally:
        with suppress(RelsimError, KeyError):
            server.ask("clear_scroll", retry_on=set(), body={"scroll_id": [reply["_scroll_id"]]})


def _by_id(server: Server, index: str, body: Query) -> Pages:
    body = body | {"sort": ["_id", "_index"], "track_total_hits": True}
    while (page := check_complete(server.ask("search", index=index, body=body))["hits"])["hits"]:
        yield page
        body |= {"search_after": page["hits"][-1]["sort"], "track_total_hits": False}

"""`relsim expand` and `relsim search`."""

import json
import re
import sys
from typing import Annotated, Any

import typer

from spacy_relsim import RelsimError
from spacy_relsim.commands.common import JsonOption, ModelOptions, is_given, printable, show, warn
from spacy_relsim.commands.option_groups import grouped

from ..backend.transport import check_complete
from ..dsl.clauses import Query
from ..dsl.hits import hit_texts
from ..dsl.parsing import parse_query
from ..expander import Expander
from ..rewriters.query import Expansion
from . import options as o

app = typer.Typer()

_MAX_QUERY_BYTES = 10_000_000
_SHOWN_CHARS = 100


@app.command()
@grouped
def expand(
    context: typer.Context,
    model: ModelOptions,
    where: o.IndexOptions,
    options: o.ExpanderOptions,
    text: Annotated[
        str | None, typer.Argument(help="Leave it out to rewrite a JSON query from standard input.")
    ] = None,
    dsl: Annotated[bool, typer.Option("--dsl", help="Print the expanded query.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show what expansion adds to a query. It needs no server."""
    searched = where.searched()
    is_text = text not in (None, "-") and not re.match(r'\s*{\s*"', text or "")
    if not is_text and is_given(context, "operator"):
        raise RelsimError("--operator is for plain text. Write the operator in the JSON query.")
    if text is None or text == "-":
        given = _piped_query()
    else:
        given = options.text_query(text, searched.fields) if is_text else parse_query(text, "TEXT")
    fields = list(searched.fields) if is_text else where.named_fields()
    expansion = _explain(options.expander(model.load(), searched, fields=fields), given)
    lines = [f"{a.typed} -> {a.term}  {a.score:.2f}  {a.relation}" for a in expansion.added] or [
        "Nothing to add."
    ]
    lines += [f"Corrected to {expansion.corrected!r}."] if expansion.corrected else []
    query = json.dumps(expansion.query, indent=2)
    data = {name: value for name, value in expansion.to_dict().items() if name != "error"}
    show(as_json, data, query if dsl or not is_text else "\n".join(lines))


@app.command()
@grouped
def search(
    text: Annotated[str, typer.Argument(help="What to search for.", show_default=False)],
    model: ModelOptions,
    where: o.IndexOptions,
    options: o.ExpanderOptions,
    n: Annotated[int, typer.Option("-n", "--n", min=1, max=10_000, help="How many hits.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Search with expansion. A + marks the hits that the plain query does not find."""
    server, index = where.open()
    fields = server.text_fields(index, where.field or ["*"])
    names, plain = [name.split("^")[0] for name in fields], options.text_query(text, fields)
    expansion = _explain(options.expander(model.load(), o.Searched(server, index, fields)), plain)

    def hits_of(query: Query, **body: Any) -> dict[str, Any]:
        body = {"query": query, "size": n, "track_total_hits": True, "_source": False, **body}
        return check_complete(server.ask("search", index=index, body=body))["hits"]

    found = hits_of(expansion.query, fields=server.schema(index).holders_of(names))
    ids = {"ids": {"values": [hit["_id"] for hit in found["hits"]]}}
    among_these = hits_of({"bool": {"filter": [ids, plain]}}, size=10_000)
    originals = {(hit["_index"], hit["_id"]) for hit in among_these["hits"]}
    hits = [
        {
            "index": hit["_index"],
            "id": hit["_id"],
            "score": hit["_score"],
            "by_expansion": (hit["_index"], hit["_id"]) not in originals,
            "fields": hit.get("fields", {}),
        }
        for hit in found["hits"]
    ]
    totals = {"total": found["total"]["value"], "plain_total": hits_of(plain)["total"]["value"]}
    adding = dict.fromkeys(one.term for one in expansion.added if one.relation.adds_hits)
    ordering = dict.fromkeys(one.term for one in expansion.added if one.term not in adding)
    showing = [f"Showing results for {expansion.corrected!r}."] if expansion.corrected else []
    summary = (
        f"{totals['total']:,} hits, of which the plain query finds {totals['plain_total']:,}. "
        f"Added: {', '.join(adding) or 'nothing'}."
    ) + f" Only to order the hits: {', '.join(ordering)}." * bool(ordering)
    data = {**totals, "added": [addition._asdict() for addition in expansion.added], "hits": hits}
    data["corrected"] = expansion.corrected
    show(as_json, data, "\n".join([*showing, *(_line(hit) for hit in hits), summary]))


def _piped_query() -> Query:
    remedy = 'Give TEXT, or pipe in a query like {"match": {"title": "red sofa"}}.'
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_QUERY_BYTES + 1)
    if not data.strip() or len(data) > _MAX_QUERY_BYTES:
        raise RelsimError(f"Standard input is {'over 10 MB' if data.strip() else 'empty'}. {remedy}")
    return parse_query(data, "Standard input")


def _explain(expander: Expander, query: Query) -> Expansion:
    expansion = expander.explain(query)
    if expansion.error:
        raise RelsimError(expansion.error)
    for note in expansion.notes:
        warn(note)
    return expansion


def _line(hit: dict[str, Any]) -> str:
    values = hit_texts(hit)
    mark, shown = "+" if hit["by_expansion"] else " ", " | ".join(values)[:_SHOWN_CHARS]
    return printable(f"{mark} {hit['score']:7.3f}  {hit['id']}  {shown}")

"""The options that the search commands share."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from spacy_relsim import Model, RelsimError

from ..backend.server import TIMEOUT, Server, connect
from ..dsl.clauses import Query
from ..dsl.tree import plain_copy
from ..expander import RANKINGS, Expander

Ranking = StrEnum("Ranking", list(RANKINGS))  # type: ignore[misc]


class Operator(StrEnum):
    OR = "or"
    AND = "and"


def _server(*names: str, **options: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Server", show_default=False, **options)


def _expansion(*names: str, **options: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Expansion", **options)


Url = Annotated[
    str | None,
    _server(help="Like https://localhost:9200. Set RELSIM_API_KEY, or RELSIM_USER and RELSIM_PASSWORD."),
]
Index = Annotated[str | None, _server(help="An index or alias.")]
Fields = Annotated[list[str] | None, _server("--field", help="A field that holds the text. Repeatable.")]
CaFile = Annotated[Path | None, _server(metavar="FILE", help="The certificate authority to trust, as PEM.")]
Insecure = Annotated[bool, _server("--insecure", help="Do not verify the server's certificate.")]

RankingOption = Annotated[
    Ranking | None, _expansion(help="Default: relevance, or exact_first without a server.")
]
OperatorOption = Annotated[Operator, _expansion(case_sensitive=False, help="Whether every word must match.")]
Threshold = Annotated[float, _expansion(help="The least score of an added term.")]
MaxSynonyms = Annotated[int, _expansion(min=1, help="Terms added for each typed one.")]
Relax = Annotated[bool, _expansion("--relax", help="Fill a nearly empty page with looser hits.")]
Encoder = Annotated[
    str | None,
    _expansion(metavar="MODEL", help="Run on the query the encoder that --model was trained with."),
]
Pin = Annotated[list[str] | None, _expansion(metavar="TYPED=TERM", help="Always add this. Repeatable.")]
Block = Annotated[
    list[str] | None, _expansion(metavar="[TYPED=]TERM", help="Never add or expand this. Repeatable.")
]


def check_tls_options(url: str | None, ca_file: Path | None, insecure: bool) -> None:
    """Refuses them where there is no server."""
    if not url and (ca_file or insecure):
        raise RelsimError("--ca-file and --insecure are for a server. Add --url, or leave them out.")


def server_of(url: str | None, index: str | None, ca_file: Path | None, insecure: bool) -> tuple[Server, str]:
    """The connected server and the index, of which the options must name both."""
    if not url or not index:
        raise RelsimError("Name both the server and the index: --url https://localhost:9200 --index NAME.")
    return connect(url, ca_file, not insecure), index


def expander_of(
    model: Model,
    client: Any,
    index: str | None,
    ranking: Ranking | None,
    threshold: float,
    max_synonyms: int,
    terms: dict[str, Any],
    fields: list[str] | None,
    relax: bool = False,
    encoder: Any = None,
) -> Expander:
    """`terms` is from `pinned_and_blocked`. A command waits for the server, where a service would go on."""
    if client is None and ranking and RANKINGS[ranking].needs_counts:
        raise RelsimError(f"--ranking {ranking} needs the index's statistics. Add --url and --index.")
    if client is None and (relax or encoder):
        raise RelsimError("--relax and --encoder need the index. Add --url and --index.")
    return Expander(
        model,
        client=client,
        index=index,
        ranking=cast(Any, ranking and ranking.value),
        threshold=threshold,
        max_synonyms=max_synonyms,
        fields=fields,
        relax=relax,
        encoder=encoder,
        timeout=TIMEOUT,
        **terms,
    )


def parse_query(text: str | bytes, source: str) -> Query:
    """The query in this JSON. `source` names it in an error."""
    remedy = 'Write a query like {"match": {"title": "red sofa"}}.'
    try:
        query = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RelsimError(f"{source} is not JSON ({error}). {remedy}") from None
    if not isinstance(query, dict):
        raise RelsimError(f"{source} is not a JSON object. {remedy}")
    return plain_copy(query)


def pinned_and_blocked(pin: list[str] | None, block: list[str] | None) -> dict[str, Any]:
    """The expander's `pin` and `block` arguments, from the options of those names."""
    terms: dict[str, dict[str, list[str]]] = {"pin": {}, "block": {}}
    for kind, entries in (("pin", pin), ("block", block)):
        for entry in entries or ():
            typed, sign, term = map(str.strip, entry.partition("="))
            if not typed or (not term and (sign or kind == "pin")):
                raise RelsimError(f"--{kind} {entry!r} lacks a term. Write it like --{kind} sofa=couch.")
            terms[kind].setdefault(typed, []).append(term or "*")
    return terms

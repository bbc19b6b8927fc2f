"""The options that the search commands share."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_relsim import Model, RelsimError

from ..backend.connecting import connect
from ..backend.server import TIMEOUT, Server
from ..dsl.clauses import Query, in_nested
from ..dsl.schema import Field
from ..expander import DEFAULT_MAX_SYNONYMS, RANKINGS, Expander
from ..synonyms.pins import ANY_TERM
from ..synonyms.thesaurus import DEFAULT_THRESHOLD

Ranking = StrEnum("Ranking", list(RANKINGS))  # type: ignore[misc]


class Operator(StrEnum):
    OR = "or"
    AND = "and"


def _server(*names: str, **options: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Server", show_default=False, **options)


def _expansion(*names: str, **options: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Expansion", **options)


Threshold = Annotated[float, _expansion(help="The least score of an added term.")]
MaxSynonyms = Annotated[int, _expansion(min=1, help="Terms added for each typed one.")]


@dataclass(frozen=True)
class ServerOptions:
    url: Annotated[
        str | None,
        _server(
            help="Like https://localhost:9200, or a Cloud ID. Set RELSIM_API_KEY, or RELSIM_USER and "
            "RELSIM_PASSWORD, or RELSIM_AWS_REGION."
        ),
    ] = None
    ca_file: Annotated[
        Path | None, _server(metavar="FILE", help="The certificate authority to trust, as PEM.")
    ] = None
    insecure: Annotated[bool, _server("--insecure", help="Do not verify the server's certificate.")] = False

    def __post_init__(self) -> None:
        if not self.url and (self.ca_file or self.insecure):
            raise RelsimError("--ca-file and --insecure are for a server. Add --url, or leave them out.")

    def connect(self) -> Server:
        if not self.url:
            raise RelsimError("Name the server: --url https://localhost:9200.")
        return connect(self.url, self.ca_file, not self.insecure)


@dataclass(frozen=True)
class Searched:
    """The text fields that a command searches. Without a server, any name is taken for one."""

    server: Server | None
    index: str | None
    fields: dict[str, Field]


@dataclass(frozen=True)
class IndexOptions(ServerOptions):
    index: Annotated[str | None, _server(help="An index or alias.")] = None
    field: Annotated[
        list[str] | None, _server("--field", help="A field that holds the text. Repeatable.")
    ] = None

    def named_index(self) -> str:
        if not self.url or not self.index:
            raise RelsimError(
                "Name both the server and the index: --url https://localhost:9200 --index NAME."
            )
        return self.index

    def open(self) -> tuple[Server, str]:
        index = self.named_index()
        return self.connect(), index

    def searched(self) -> Searched:
        if not (self.url or self.index):
            return Searched(None, None, dict.fromkeys(self.field or ["text"], Field(is_text=True)))
        server, index = self.open()
        return Searched(server, index, server.text_fields(index, self.field or ["*"]))

    def named_fields(self) -> list[str]:
        """For a query that an application wrote, in which any other field may hold a condition."""
        if not self.field:
            raise RelsimError(
                "Name the fields that hold what your users type, so that a condition on any other is never "
                "widened. Add --field title, once for each."
            )
        return self.field


@dataclass(frozen=True)
class PinOptions:
    pin: Annotated[
        list[str] | None, _expansion(metavar="TYPED=TERM", help="Always add this. Repeatable.")
    ] = None
    block: Annotated[
        list[str] | None, _expansion(metavar="[TYPED=]TERM", help="Never add or expand this. Repeatable.")
    ] = None

    def terms(self) -> dict[str, Any]:
        """The expander's arguments of these names."""
        terms: dict[str, dict[str, list[str]]] = {"pin": {}, "block": {}}
        for kind, entries in (("pin", self.pin), ("block", self.block)):
            for entry in entries or ():
                typed, sign, term = map(str.strip, entry.partition("="))
                if not typed or (not term and (sign or kind == "pin")):
                    raise RelsimError(f"--{kind} {entry!r} lacks a term. Write it like --{kind} sofa=couch.")
                terms[kind].setdefault(typed, []).append(term or ANY_TERM)
        return terms


@dataclass(frozen=True)
class ExpanderOptions(PinOptions):
    operator: Annotated[Operator, _expansion(case_sensitive=False, help="Whether every word must match.")] = (
        Operator.OR
    )
    ranking: Annotated[
        Ranking | None, _expansion(help="Default: relevance, or exact_first without a server.")
    ] = None
    threshold: Threshold = DEFAULT_THRESHOLD
    max_synonyms: MaxSynonyms = DEFAULT_MAX_SYNONYMS
    approved_only: Annotated[
        bool, _expansion("--approved-only", help="Let only your own pairs, and repairs, add hits.")
    ] = False
    repair: Annotated[bool, _expansion(help="Mend typos, compounds and units.")] = True
    relax: Annotated[bool, _expansion("--relax", help="Fill a nearly empty page with looser hits.")] = False
    encoder: Annotated[
        str | None,
        _expansion(metavar="MODEL", help="Run on the query the encoder that --model was trained with."),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """Those of an expander."""
        own = {name: value for name, value in vars(self).items() if name != "operator"}
        return own | self.terms() | {"ranking": self.ranking and self.ranking.value}

    def expander(self, model: Model, searched: Searched, **changed: Any) -> Expander:
        """A command waits for the server, where a service would go on."""
        server, index, fields = searched.server, searched.index, searched.fields
        if server is None and self.ranking not in (None, "exact_first"):
            raise RelsimError(
                f"--ranking {self.ranking} needs the index's statistics. Add --url and --index."
            )
        if server is None and (self.relax or self.encoder):
            raise RelsimError("--relax and --encoder need the index. Add --url and --index.")
        given: dict[str, Any] = {
            "client": server and server.client,
            "index": index,
            "fields": list(fields),
            "timeout": TIMEOUT,
        }
        return Expander(model, **self.arguments() | given | changed)

    def with_all_words(self) -> "ExpanderOptions":
        return replace(self, operator=Operator.AND)

    def text_query(self, text: str, fields: dict[str, Field]) -> Query:
        """A search for the text in these fields."""
        options, by_path = {"query": text, "operator": self.operator.value}, dict[str | None, list[str]]()
        for name, field in fields.items():
            by_path.setdefault(field.nested_path, []).append(name)
        parts = []
        for path, names in by_path.items():
            is_plain = len(names) == 1 and not {"*", "^"} & set(names[0])
            query: Query = (
                {"match": {names[0]: options}} if is_plain else {"multi_match": {**options, "fields": names}}
            )
            parts.append(in_nested(path, query, score_mode="max"))
        return parts[0] if len(parts) == 1 else {"dis_max": {"queries": parts}}

"""The routes that applications call."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from spacy_relsim.decisions.rule import MAX_TERM_CHARS

from ..dsl.parsing import EXAMPLE, parse_query
from ..dsl.tree import MAX_TEXT_CHARS
from ..rewriters.query import Expansion
from .current import Current
from .metrics import Metrics
from .threaded_client import methods_called

Term = Annotated[str, Field(min_length=1, max_length=MAX_TERM_CHARS)]

_QUERY = {"content": {"application/json": {"schema": {"type": "object"}, "example": EXAMPLE}}}
_TAKES_QUERY = {"requestBody": {"required": True, **_QUERY}}


class Body(BaseModel):
    """Refuses a key that it does not know, so that a misspelt one is not silently dropped."""

    model_config = ConfigDict(extra="forbid")


class InContext(Body):
    context: str | None = Field(None, max_length=MAX_TEXT_CHARS, description="The (first) term's sentence.")
    pos: str | None = Field(None, max_length=10, description="Its part of speech, such as NOUN.")


class Pair(InContext):
    first: Term
    second: Term


class Score(BaseModel):
    score: float
    unknown: list[str] = Field(description="The terms that the model does not list.")


class Neighbours(InContext):
    term: Term
    n: int = Field(10, ge=1, le=100)


class Neighbour(BaseModel):
    term: str
    score: float


def api_routes(current: Current) -> APIRouter:
    """Expansion runs on the event loop, since a cached one takes less time than handing it to a thread."""
    routes, metrics = APIRouter(), Metrics(lambda: current.reloads)

    async def expansion_of(request: Request) -> Expansion:
        query, started, called = (
            parse_query(await request.body(), "The body"),
            time.perf_counter(),
            list[str](),
        )
        methods_called.set(called)
        expansion = await request.state.expander.explain(query)
        metrics.record(expansion, time.perf_counter() - started, bool(called))
        return expansion

    @routes.post("/expand", openapi_extra=_TAKES_QUERY, responses={200: dict(_QUERY)})
    async def expand(request: Request) -> Response:
        """Takes a query or a whole search body, and returns it expanded, or as it was if the server fails."""
        return _json((await expansion_of(request)).query)

    @routes.post("/explain", openapi_extra=_TAKES_QUERY)
    async def explain(request: Request) -> Response:
        """As /expand, but returns `query` with `added`, `notes`, `error` and `corrected`."""
        return _json((await expansion_of(request)).to_dict())

    @routes.post("/score")
    def score(pair: Pair, request: Request) -> Score:
        """How similar two terms are, from 0 to 1."""
        model = request.state.expander.model
        value = model.score(pair.first, pair.second, context=pair.context, pos=pair.pos)
        return Score(score=value, unknown=[term for term in (pair.first, pair.second) if term not in model])

    @routes.post("/similar")
    def similar(asked: Neighbours, request: Request) -> list[Neighbour]:
        """The most similar terms, best first."""
        model = request.state.expander.model
        found = model.similar(asked.term, asked.n, context=asked.context, pos=asked.pos)
        return [Neighbour(term=term, score=value) for term, value in found]

    @routes.get("/health")
    async def health() -> dict[str, str]:
        """Answers while the service does, also if the search server is down. It needs no token."""
        return {"status": "ok"}

    @routes.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """Counts and latencies for Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return routes


def _json(value: Any) -> Response:
    """FastAPI's own encoder takes longer than the expansion."""
    return Response(to_json(value, inf_nan_mode="strings", fallback=float), media_type="application/json")

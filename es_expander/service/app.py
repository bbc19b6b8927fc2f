"""Puts the routes, the page and the guard together."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spacy_relsim import RelsimError

from ..backend.transport import RequestError
from .api import api_routes
from .curation import curation_routes
from .current import Current
from .decision_routes import decision_routes
from .guard import PAGE_FILES, PAGE_PREFIX, Guard, Tokens
from .hits import HitFinder

_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def make_app(current: Current, finder: HitFinder, tokens: Tokens) -> FastAPI:
    """The whole service as an ASGI application."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await current.warm(current.expander)
        tasks = [asyncio.create_task(work) for work in (current.watch_files(), current.fill_queue())]
        yield
        for task in tasks:
            task.cancel()

    app = FastAPI(
        title="relsim",
        version=version("spacy-relsim"),
        description="Where RELSIM_SERVE_TOKEN is set, send it as `Authorization: Bearer TOKEN`.",
        lifespan=lifespan,
        servers=[{"url": "."}],  # so that the description holds under a proxy's prefix
        redirect_slashes=False,  # a redirect would lose that prefix
        docs_url=None,  # these two pages load their scripts from another site
        redoc_url=None,
        telemetry=_NO_TELEMETRY,
    )
    app.include_router(api_routes(current))
    for routes in (curation_routes(current, finder), decision_routes(current, finder)):
        # Only the page relies on these, so they are left out of the description.
        app.include_router(routes, prefix=PAGE_PREFIX.rstrip("/"), include_in_schema=False)
    for path, name in PAGE_FILES.items():
        app.get(path, include_in_schema=False)(_file_route(name))
    for kind in (RelsimError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _error_reply)
    app.add_middleware(_Pinned, current=current)
    app.add_middleware(Guard, tokens=tokens)
    return app


def _file_route(name: str) -> Callable[[], Response]:
    content = (files(__package__) / "page" / name).read_bytes()
    return lambda: Response(content, media_type=_MEDIA_TYPES[name.rpartition(".")[2]])


async def _error_reply(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse(
            {"error": f"{error.detail}. See /openapi.json."}, error.status_code, error.headers
        )
    if isinstance(error, RequestValidationError):
        if "json" not in request.headers.get("content-type", "").lower():
            return JSONResponse(
                {"error": "The body is not marked as JSON. Send it as application/json."}, 422
            )
        faults = "; ".join(
            "The body is not JSON" if one["type"] == "json_invalid" else f"{one['loc'][-1]!a}: {one['msg']}"
            for one in error.errors()[:5]
        )
        return JSONResponse({"error": f"{faults}. See /openapi.json for what to send."}, 422)
    return JSONResponse({"error": str(error)}, 502 if isinstance(error, RequestError) else 400)


class _Pinned:
    """ASGI middleware that gives a request one expander, and names its model and decisions in the reply."""

    def __init__(self, app: ASGIApp, current: Current) -> None:
        self._app, self._current = app, current

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        expander = self._current.expander
        model = expander.model

        async def send_named(message: Message) -> None:
            if message["type"] == "http.response.start":
                named = (b"relsim-model", model.id), (b"relsim-decisions", model.overlay.version)
                message["headers"] = [*message["headers"], *((name, text.encode()) for name, text in named)]
            await send(message)

        await self._app({**scope, "state": {"expander": expander}}, receive, send_named)

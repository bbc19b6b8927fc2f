"""Puts the routes, the page and the guard together, and runs them."""

import asyncio
import gc
import logging
import socket
import time
import warnings
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from spacy_relsim import RelsimError
from spacy_relsim.errors import UnknownTermWarning

from ..backend.transport import RequestError
from .api import api_routes
from .curation import curation_routes
from .current import Current
from .decision_routes import decision_routes
from .guard import PAGE_FILES, PAGE_PREFIX, Guard, Tokens
from .hits import HitFinder

_MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
_SECONDS_BETWEEN_WARNINGS = 10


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
    app.add_middleware(Guard, tokens)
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


class _WithoutCause(logging.Filter):
    """Thins the expander's warnings, and drops their causes, in which a server may quote the query."""

    _quiet_until = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if time.monotonic() < self._quiet_until:
            return False
        self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_WARNINGS
        record.msg, record.args = str(record.msg).replace("%s", "The cause is in the reply of /explain."), ()
        return True


def listen(host: str, port: int) -> socket.socket:
    """A socket that listens on the address."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise RelsimError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serves until the process is interrupted, with a log that holds no query text."""
    warnings.simplefilter("ignore", UnknownTermWarning)
    logging.getLogger("es_expander").addFilter(_WithoutCause())
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.getLogger("es_expander").addHandler(handler)
    logging.getLogger("es_expander").setLevel(logging.INFO)
    for client in ("opensearch", "elastic_transport"):  # they log the bodies of failed requests
        logging.getLogger(client).setLevel(logging.CRITICAL)
    gc.freeze()  # or a full collection would walk the model and the decisions during some request
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, proxy_headers=False, server_header=False, ws="none"
    )
    uvicorn.Server(config).run([listener])

"""Runs the application on a socket, with deadlines for slow callers and for stopping."""

import asyncio
import gc
import logging
import socket
import time
import warnings
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from spacy_relsim import RelsimError
from spacy_relsim.errors import UnknownTermWarning

from .guard import READING_SECONDS

_SECONDS_BETWEEN_WARNINGS = 10
_STOPPING_SECONDS = 5
# A request is lost if it meets the closing of its connection. So callers close first, most by 90 s.
_IDLE_SECONDS = 120


class _WithHeaderDeadline(HttpToolsProtocol):
    """Uvicorn would wait for a request's headers for ever."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._deadline: asyncio.TimerHandle = self.loop.call_later(READING_SECONDS, transport.close)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._deadline.cancel()
        self._deadline = self.loop.call_later(READING_SECONDS, self.transport.close)

    def on_headers_complete(self) -> None:
        self._deadline.cancel()
        super().on_headers_complete()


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
        app,
        http=_WithHeaderDeadline,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_STOPPING_SECONDS,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
    )
    uvicorn.Server(config).run([listener])

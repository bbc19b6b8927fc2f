"""A synchronous client that `AsyncExpander` can await, so that the service connects as every command does."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any

from ..backend.transport import Request, send
from ..expander import MAX_IN_FLIGHT

# A caller that sets a list here finds in it the methods that its task, or one that it started, has called.
methods_called: ContextVar[list[str]] = ContextVar("methods_called")
# Room for two expanders, while one replaces the other.
_threads = ThreadPoolExecutor(2 * MAX_IN_FLIGHT, "relsim-request")


class ThreadedClient:
    """Runs each call in a thread. A query that the caches answer never leaves the event loop."""

    def __init__(self, client: Any, method: str = "") -> None:
        self._client, self._method = client, method

    def __getattr__(self, name: str) -> "ThreadedClient":
        if name == "options":  # `send` applies these to the real client
            raise AttributeError(name)
        return ThreadedClient(self._client, f"{self._method}.{name}".lstrip("."))

    def __call__(self, request_timeout: float, **arguments: Any) -> Awaitable[Any]:
        methods_called.get([]).append(self._method)
        request = Request(self._method, arguments)
        return asyncio.wrap_future(_threads.submit(send, self._client, request, request_timeout))

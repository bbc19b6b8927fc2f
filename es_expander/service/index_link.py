"""The service's way to its index, which it keeps trying while the search server is down."""

import logging
import time
from collections.abc import Callable
from threading import Event, Thread
from typing import Any, NamedTuple

from ..backend.server import Server
from ..backend.transport import RequestError
from ..dsl.schema import Field

logger = logging.getLogger(__name__)

FIRST_SECONDS, RETRY_SECONDS = 5.0, 2.0


class _Opened(NamedTuple):
    client: Any
    searched: dict[str, Field]
    shown: list[str]


class IndexLink:
    """Stands for the client. Until the server has answered, every use raises `RequestError`."""

    def __init__(self, connect: Callable[[], Server], index: str, names: list[str]) -> None:
        """Raises a fault that waiting would not mend, such as a wrong password or field."""
        self._opened: _Opened | None = None
        self._fault = "The server has not answered yet."
        self._refusal: Exception | None = None
        self._has_tried = Event()
        Thread(target=self._keep_trying, args=(connect, index, names), daemon=True).start()
        self._has_tried.wait(FIRST_SECONDS)
        if self._refusal:
            raise self._refusal
        self._has_tried.set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._open().client, name)

    def searched_fields(self) -> dict[str, Field]:
        return self._open().searched

    def shown_fields(self) -> list[str]:
        return self._open().shown

    def _open(self) -> _Opened:
        if self._opened is None:
            raise RequestError(self._fault, is_ill_health=True)
        return self._opened

    def _keep_trying(self, connect: Callable[[], Server], index: str, names: list[str]) -> None:
        while True:
            try:
                fields = (server := connect()).text_fields(index, names)
                shown = server.schema(index).holders_of([name.split("^")[0] for name in fields])
                self._opened = _Opened(server.client, fields, shown)
                logger.info("The index answers.")
                return
            except Exception as error:
                if not (self._has_tried.is_set() or getattr(error, "is_ill_health", False)):
                    self._refusal = error
                    return
                if str(error) != self._fault:
                    logger.warning("Queries are returned unexpanded until the index answers. %s", error)
                self._fault = str(error)
            finally:
                self._has_tried.set()
            time.sleep(RETRY_SECONDS)

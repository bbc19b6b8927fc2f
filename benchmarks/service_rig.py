"""Runs `relsim serve` behind a search server that can be taken away, for its benchmark and its tests."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit


class Forwarder:
    """Passes connections on to a server. To a client, `stop` and `start` are a restart of that server."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._target, self._port = (parts.hostname, parts.port), 0
        self._sockets: list[socket.socket] = []
        self.start()
        self.url = f"{parts.scheme}://127.0.0.1:{self._port}"

    def start(self) -> None:
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        self._sockets.append(listener)
        Thread(target=self._accept, args=(listener,), daemon=True).start()

    def stop(self) -> None:
        while self._sockets:
            with self._sockets.pop(0) as one, suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                ends = [listener.accept()[0], socket.create_connection(self._target)]
                self._sockets += ends
                for pair in (ends, ends[::-1]):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    Thread(target=_copy, args=pair, daemon=True).start()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def serving(*options: object, **process_options: Any) -> Iterator[tuple[str, int]]:
    """The address and the process id of a service on a free loopback port."""
    command = [sys.executable, Path(__file__).parents[1] / "cli.py", "serve", "--port", 0, *options]
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, **process_options
    ) as process:
        try:
            if not process.stdout or not (line := process.stdout.readline()):
                raise RuntimeError("relsim serve did not start.")
            yield line.split()[-1].rstrip("/"), process.pid
        finally:
            process.terminate()

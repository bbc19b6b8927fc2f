"""Replies of web sources, kept on disk for a limited time and up to a limited size."""

import hashlib
import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ..util.atomic import replacing

logger = logging.getLogger("spacy_relsim")

MAX_SECONDS = 30 * 24 * 3600
MAX_BYTES = 1_000_000_000
_BLOCK = 4096  # the least that a file takes on disk
_OWN_FILES = "[0-9a-f]" * 64 + ".json"  # the user may have named a folder that holds others


class WebCache:
    """A request is anything that JSON can hold. Several processes may share the folder."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = Path(folder or os.environ.get("RELSIM_CACHE") or user_cache_path("relsim"))
        self._bytes_until_eviction = 0
        self._has_warned = False

    def get(self, request: Any) -> Any:
        """The reply, or None if there is no fresh one."""
        path = self._path(request)
        with suppress(OSError, ValueError):
            if time.time() - path.stat().st_mtime < MAX_SECONDS:
                return json.loads(path.read_bytes())
        return None

    def put(self, request: Any, reply: Any) -> None:
        """Keeps the reply if the folder can be written, and warns once if not."""
        data = json.dumps(reply).encode()
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(request)) as file:
                file.write(data)
        except OSError as error:
            if not self._has_warned:
                logger.warning(
                    "Replies are not kept in %s (%s). Set RELSIM_CACHE to a writable folder.",
                    self._folder,
                    error.strerror,
                )
            self._has_warned = True
            return
        self._bytes_until_eviction -= max(len(data), _BLOCK)
        if self._bytes_until_eviction < 0:
            self._evict()

    def _path(self, request: Any) -> Path:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self._folder / f"{digest}.json"

    def _evict(self) -> None:
        """Removes expired replies, and the oldest until a tenth of the room is free."""
        files = []
        for path in self._folder.glob(_OWN_FILES):
            with suppress(OSError):
                status = path.stat()
                files.append((status.st_mtime, max(status.st_size, _BLOCK), path))
        self._bytes_until_eviction = MAX_BYTES // 10
        room = MAX_BYTES - self._bytes_until_eviction
        for written, size, path in sorted(files, reverse=True):
            room -= size
            if room < 0 or time.time() - written >= MAX_SECONDS:
                with suppress(OSError):
                    path.unlink()

"""Polite requests to a search API: paced, retried when the server asks, and remembered on disk."""

import hashlib
import html
import json
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import requests
from platformdirs import user_cache_path
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ..atomic import write_text
from ..errors import RelsimError

_BUSY = {429, 502, 503, 504}
_ATTEMPTS = 5
_FIRST_WAIT = 1.0
_LONGEST_WAIT = 120
_CACHE_SECONDS = 30 * 24 * 3600
_WORD = re.compile(r"\w+(?:['.]\w+)*")


class Busy(Exception):
    """A reply of 200 that says "not now"."""


class WebApi:
    def __init__(
        self, url: str, *, rate: float = 1.0, timeout: float = 30, cache: Path | None = None
    ) -> None:
        """`rate` is in requests a second."""
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if "@" in url or parts.query or parts.scheme not in ("http", "https") or not parts.hostname:
            raise RelsimError(
                "A web source's address is like https://host/path, with no password and no `?`."
            )
        if rate <= 0:
            raise RelsimError(f"The rate is {rate}. Give the requests a second, above 0.")
        self.url, self._interval, self._timeout = url, 1 / rate, timeout
        self._cache = Path(cache or os.environ.get("RELSIM_CACHE") or user_cache_path("relsim"))
        self._session, self._turn, self._next_request = requests.Session(), Lock(), 0.0
        contact = os.environ.get("RELSIM_CONTACT", "no contact given")
        agent = f"spacy-relsim/{version('spacy-relsim')} (word similarity research; {contact})"
        self._session.headers["User-Agent"] = agent.encode("ascii", "replace").decode()

    def get(
        self, parameters: Mapping[str, Any], check: Callable[[dict[str, Any]], None], forbidden: str
    ) -> Any:
        """`check` raises on a reply that is no answer. `forbidden` is the remedy for status 403."""
        request = json.dumps([self.url, parameters], sort_keys=True)
        path = self._cache / f"{hashlib.sha256(request.encode()).hexdigest()}.json"
        with suppress(OSError, ValueError):
            if time.time() - path.stat().st_mtime < _CACHE_SECONDS:
                return json.loads(path.read_bytes())
        with self._turn:
            reply = self._fetch(parameters, check, forbidden)
        with suppress(OSError):  # writing then says what is wrong
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_text(path, json.dumps(reply))
        return reply

    def _fetch(
        self, parameters: Mapping[str, Any], check: Callable[[dict[str, Any]], None], forbidden: str
    ) -> Any:
        for attempt in range(_ATTEMPTS):
            time.sleep(max(0, self._next_request - time.monotonic()))
            self._next_request, wait = time.monotonic() + self._interval, _FIRST_WAIT * 2**attempt
            try:
                response = self._session.get(
                    self.url, params=parameters, timeout=self._timeout, allow_redirects=False
                )
            except requests.Timeout:
                cause = f"gave no answer in {self._timeout:g} s"
            except requests.RequestException as error:
                raise RelsimError(
                    f"Cannot reach {self.url} ({type(error).__name__}). Check the address."
                ) from None
            else:
                with suppress(InvalidHeader):
                    wait = Retry().parse_retry_after(response.headers.get("Retry-After", ""))
                try:
                    return self._read(response, check, forbidden)
                except Busy as busy:
                    cause = f"is busy or throttling ({busy})"
            if wait > _LONGEST_WAIT:
                break
            self._next_request = max(self._next_request, time.monotonic() + wait)
        raise RelsimError(
            f"{self.url} {cause}. Run again later, or lower the rate; what was fetched is kept."
        )

    def _read(
        self, response: requests.Response, check: Callable[[dict[str, Any]], None], forbidden: str
    ) -> Any:
        status = response.status_code
        if status in _BUSY:
            raise Busy(f"status {status}")
        if response.is_redirect:
            moved = response.headers["Location"].split("?")[0]
            raise RelsimError(f"{self.url} has moved to {moved}. Name that address if you trust it.")
        if status != 200:
            raise RelsimError(
                f"{self.url} answered {status}. {forbidden if status == 403 else 'Check the address.'}"
            )
        try:
            check(reply := response.json())
        except (ValueError, KeyError, TypeError, AttributeError):
            raise RelsimError(
                f"{self.url} did not answer as this kind of search API. Check the address."
            ) from None
        return reply


def quoted(*terms: str) -> str:
    """A query for all the terms as phrases. Only their words go in, so nothing is taken for an operator."""
    phrases = [" ".join(_WORD.findall(term)) for term in terms]
    if not all(phrases):
        raise RelsimError("A term has no letter or digit, so it cannot be searched for. Check the terms.")
    return " ".join(f'"{phrase}"' for phrase in phrases)


def without_html(snippet: str) -> str:
    return html.unescape(re.sub(r"</?[a-zA-Z][^>]*>", "", snippet))

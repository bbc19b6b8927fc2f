"""Polite requests to a search API: paced, retried when the server asks, and remembered on disk."""

import html
import os
import re
import time
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ..errors import RelsimError
from .web_cache import WebCache

_BUSY = {429, 502, 503, 504}
_ATTEMPTS = 5
_FIRST_WAIT = 1.0
_LONGEST_WAIT = 120
# Signs that belong to terms, and that no engine reads as an operator inside a phrase.
_SIGNS_IN_TERMS = "_'’.+#&/@%$-\u200c\u200d"
_NO_ANSWER = (ValueError, KeyError, TypeError, AttributeError)

Check = Callable[[dict[str, Any]], None]


class Busy(Exception):
    """A reply of 200 that says "not now"."""


class WebApi:
    """A JSON API, asked at a limited rate, with retries and a cache on disk."""

    def __init__(
        self,
        url: str,
        remedies: Mapping[int, str],
        headers: Mapping[str, str] | None = None,
        *,
        rate: float = 1.0,
        timeout: float = 30,
        cache: Path | None = None,
    ) -> None:
        """`remedies` says what the user can do about a status. `rate` is in requests a second."""
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if "@" in url or parts.query or parts.scheme not in ("http", "https") or not parts.hostname:
            raise RelsimError(
                "A web source's address is like https://host/path, with no password and no `?`."
            )
        if not rate > 0:
            raise RelsimError(f"The rate is {rate}. Give the requests a second, above 0.")
        self.url, self._interval, self._timeout = url, 1 / rate, timeout
        self.host, self._remedies, self._cache = parts.hostname, remedies, WebCache(cache)
        self._session, self._turn, self._next_request = requests.Session(), Lock(), 0.0
        self.contact = " ".join(os.environ.get("RELSIM_CONTACT", "").split())
        about = f"word similarity research; {self.contact or 'no contact given'}"
        agent = f"spacy-relsim/{version('spacy-relsim')} ({about})".encode("ascii", "replace").decode()
        self._session.headers.update({"User-Agent": agent, **(headers or {})})

    def slow_to(self, rate: float) -> None:
        """Makes at most `rate` requests a second from now on."""
        self._interval = max(self._interval, 1 / rate)

    def get(self, parameters: Mapping[str, Any], check: Check) -> Any:
        """The reply's JSON. `check` raises on a reply that is no answer, and such a one is never kept."""
        request = [self.url, parameters]
        if (reply := self._cache.get(request)) is not None:
            with suppress(Busy, RelsimError, *_NO_ANSWER):
                check(reply)
                return reply
        with self._turn:
            reply = self._fetch(parameters, check)
            self._cache.put(request, reply)
        return reply

    def _fetch(self, parameters: Mapping[str, Any], check: Check) -> Any:
        for attempt in range(_ATTEMPTS):
            time.sleep(max(0, self._next_request - time.monotonic()))
            self._next_request, wait = time.monotonic() + self._interval, _FIRST_WAIT * 2**attempt
            try:
                response = self._session.get(
                    self.url, params=parameters, timeout=self._timeout, allow_redirects=False
                )
            except requests.Timeout:
                cause, remedy = f"gave no answer in {self._timeout:g} s", None
            except requests.RequestException as error:
                raise RelsimError(
                    f"Cannot reach {self.url} ({type(error).__name__}). Check the address."
                ) from None
            else:
                with suppress(InvalidHeader):
                    wait = Retry().parse_retry_after(response.headers.get("Retry-After", ""))
                try:
                    return self._read(response, check)
                except Busy as busy:
                    cause = f"is busy or throttling ({busy})"
                    remedy = self._remedies.get(response.status_code)
            if wait > _LONGEST_WAIT:
                break
            self._next_request = max(self._next_request, time.monotonic() + wait)
        remedy = remedy or "Run again later, or lower the rate."
        raise RelsimError(f"{self.url} {cause}. {remedy} What was fetched is kept.")

    def _read(self, response: requests.Response, check: Check) -> Any:
        status = response.status_code
        if status in _BUSY:
            raise Busy(f"status {status}")
        if response.is_redirect:
            moved = response.headers["Location"].split("?")[0]
            remedy = f"Name that address if you trust it. {self._remedies.get(status, '')}".strip()
            raise RelsimError(f"{self.url} has moved to {moved}. {remedy}")
        if status != 200:
            remedy = self._remedies.get(status, "Check the address.")
            raise RelsimError(f"{self.url} answered {status}. {remedy}")
        try:
            check(reply := response.json())
        except _NO_ANSWER:
            raise RelsimError(
                f"{self.url} did not answer as this kind of search API. Check the address."
            ) from None
        return reply


def quoted(*terms: str) -> str:
    """A query for all the terms as phrases, as typed but for signs that could pass for operators."""
    phrases = list(map(_phrase, terms))
    if not all(any(map(str.isalnum, phrase)) for phrase in phrases):
        raise RelsimError("A term has no letter or digit, so it cannot be searched for. Check the terms.")
    return " ".join(f'"{phrase}"' for phrase in phrases)


def _phrase(term: str) -> str:
    kept = (
        char if unicodedata.category(char)[0] in "LMN" or char in _SIGNS_IN_TERMS else " " for char in term
    )
    return " ".join(filter(None, (word.lstrip("+-") for word in "".join(kept).split())))


def without_html(snippet: str) -> str:
    """Returns the text of a search result's HTML snippet."""
    return html.unescape(re.sub(r"</?[a-zA-Z][^>]*>", "", snippet))

"""Decides who may ask what, before any request reaches the application."""

import asyncio
import hmac
import ipaddress
import logging
import os
import re
import traceback
from contextlib import suppress
from dataclasses import dataclass, field

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spacy_relsim import RelsimError

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 1_000_000
READING_SECONDS = 10  # for a request's headers, and again for its body
PAGE_PREFIX = "/page/"
_ASSETS = "page.css", "page.js", "views.js", "deciding.js", "elements.js", "server.js"
PAGE_FILES = {"/": "index.html"} | {f"/{name}": name for name in _ASSETS}
_MIN_TOKEN_CHARS = 16
_WITHOUT_DATA = {*PAGE_FILES, "/health", "/openapi.json"}
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_TOO_LARGE = 413, f"The body is over {MAX_BODY_BYTES:,} bytes. Send only the part with the search text."


def is_loopback(host: str) -> bool:
    """Whether a name or address means this machine. No name is looked up, as its owner picks the answer."""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


@dataclass(frozen=True)
class Tokens:
    """An empty one is not set. The page's token opens everything."""

    expand: bytes = field(default=b"", repr=False)
    page: bytes = field(default=b"", repr=False)

    @classmethod
    def from_environment(cls, host: str) -> "Tokens":
        """The tokens for a service that listens on `host`."""
        names = "RELSIM_SERVE_TOKEN", "RELSIM_PAGE_TOKEN"
        expand, page = (os.environ.get(name, "").strip() for name in names)
        remedy = "Set it to the output of `openssl rand -hex 24`."
        if not expand and not is_loopback(host):
            raise RelsimError(f"Other machines could reach --host {host!r}, so it needs {names[0]}. {remedy}")
        for name, token in zip(names, (expand, page), strict=True):
            if token and not re.fullmatch(rf"[!-~]{{{_MIN_TOKEN_CHARS},}}", token):
                raise RelsimError(f"{name} needs {_MIN_TOKEN_CHARS} ASCII characters and no space. {remedy}")
        if page and page == expand:
            raise RelsimError(
                f"{names[1]} equals {names[0]}, so every application could change the decisions."
            )
        return cls(expand.encode(), page.encode())


class Guard:
    """ASGI middleware that checks the site, the token and the size, and adds the protective headers."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers, scope["path"] = dict(scope["headers"]), scope["path"].rstrip("/") or "/"
        refusal = self._wrong_site(scope, headers) or self._wrong_token(scope["path"], headers)
        if not refusal and int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            refusal = _TOO_LARGE
        try:
            refusal = refusal or await self._pass_on(scope, receive, send_protected)
        except asyncio.CancelledError:
            refusal = 503, "relsim is stopping. Send the request again."
        if refusal:
            status, error = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
            closing = {"Connection": "close"} if status == 408 else {}
            await JSONResponse({"error": error}, status, challenge | closing)(scope, receive, send_protected)

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> tuple[int, str] | None:
        body = bytearray()
        try:
            async with asyncio.timeout(READING_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > MAX_BODY_BYTES:
                        return _TOO_LARGE
                    if not message.get("more_body"):
                        break
                else:
                    return None  # the caller has gone
        except TimeoutError:
            return 408, f"The body did not arrive within {READING_SECONDS} seconds. Send it again."
        unread = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        try:
            await self._app(scope, receive_again, send)
        except Exception as error:  # whose message could quote the query
            places = "".join(traceback.format_tb(error.__traceback__))
            logger.error("A request failed with %s.\n%s", type(error).__name__, places)
            return 500, "relsim failed on this request. Its log says where."
        return None

    def _wrong_site(self, scope: Scope, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        path, host = scope["path"], headers.get(b"host", b"")
        # Another site can point its own name at this machine, but cannot know a token.
        if not self._tokens.expand and (
            not is_loopback(re.sub(r":\d+$", "", host.decode("latin-1")))
            or b"x-forwarded-for" in headers
            or b"forwarded" in headers
            or (scope["http_version"] == "1.0" and path.startswith(PAGE_PREFIX))  # as nginx, and no browser
        ):
            return 403, "Use localhost. For another name or a proxy, start with RELSIM_SERVE_TOKEN set."
        if site := headers.get(b"sec-fetch-site"):
            is_link = path == "/" and headers.get(b"sec-fetch-dest") == b"document"
            is_own = site in (b"same-origin", b"none") or is_link
        else:
            # A proxy may rewrite the host, and it needs the token that another site cannot know.
            origin = headers.get(b"origin")
            is_own = origin is None or bool(self._tokens.expand) or origin.partition(b"://")[2] == host
        return None if is_own else (403, "Another site may not call relsim. Call it from your server.")

    def _wrong_token(self, path: str, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        expand, page = self._tokens.expand, self._tokens.page
        if path in _WITHOUT_DATA or not (expand or page):
            return None
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")

        def is_given(token: bytes) -> bool:
            return bool(token) and scheme.lower() == b"bearer" and hmac.compare_digest(given.strip(), token)

        if not path.startswith(PAGE_PREFIX):
            is_allowed = not expand or is_given(expand) or is_given(page)
            return (
                None if is_allowed else (401, "Send the header 'Authorization: Bearer RELSIM_SERVE_TOKEN'.")
            )
        if not page:
            return 403, "The page is off. To open it, start relsim serve with RELSIM_PAGE_TOKEN set."
        return None if is_given(page) else (401, "Give the page's token, RELSIM_PAGE_TOKEN.")

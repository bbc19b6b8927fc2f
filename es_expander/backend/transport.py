"""The few calls that elasticsearch-py 8 and 9 and opensearch-py share, with one kind of error."""

import inspect
from collections.abc import Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from spacy_relsim import RelsimError

BUSY = frozenset({429, 502, 503, 504})
NOT_OFFERED = frozenset({403, 404, 405, 410})  # to this user, or by a hosted service
_SHARD_ILLNESSES = ("node_", "no_shard", "shard_not", "connect", "rejected_execution", "circuit_breaking")


class ClientMismatchError(RelsimError):
    """The client library cannot talk to this server."""


class RequestError(RelsimError):
    """A request failed. `is_ill_health` tells a failing server from one that refuses just this request."""

    def __init__(self, message: str, status: int | None = None, *, is_ill_health: bool = False) -> None:
        super().__init__(message)
        self.status, self.is_ill_health = status, is_ill_health


class Request(NamedTuple):
    """A call of a client's method."""

    method: str  # of the client, like "indices.analyze"
    arguments: dict[str, Any]


def send(client: Any, request: Request, timeout: float) -> Any:
    """The reply as plain JSON. Raises `RequestError` or `ClientMismatchError`."""
    try:
        reply = _call(client, request, timeout)
    except Exception as error:
        raise _translate(error, client) from None
    if inspect.iscoroutine(reply):
        reply.close()
        raise ClientMismatchError("This client is asynchronous. Give it to AsyncExpander.")
    return getattr(reply, "body", reply)


async def send_async(client: Any, request: Request, timeout: float) -> Any:
    """As `send`."""
    try:
        reply = _call(client, request, timeout)
        if not inspect.isawaitable(reply):
            raise ClientMismatchError("This client is not asynchronous. Give it to Expander.")
        reply = await reply
    except Exception as error:
        raise _translate(error, client) from None
    return getattr(reply, "body", reply)


def _call(client: Any, request: Request, timeout: float) -> Any:
    if hasattr(client, "options"):
        patient = client.options(request_timeout=timeout, max_retries=0)
        return attrgetter(request.method)(patient)(**request.arguments)
    return attrgetter(request.method)(client)(**request.arguments, request_timeout=timeout)


def _translate(error: Exception, client: Any) -> RelsimError:
    """The clients' own messages can hold the address with its password, so none is passed on."""
    if isinstance(error, RelsimError):
        return error
    kind, status = type(error).__name__, getattr(error, "status_code", None)
    body = getattr(error, "info", None) if isinstance(status, int) else None
    cause = body.get("error") if isinstance(body, dict) else None
    if hasattr(client, "options") and (kind == "UnsupportedProductError" or status == 406):
        return ClientMismatchError(
            "This server is not Elasticsearch 8 or 9, and the elasticsearch client refuses it. "
            "For OpenSearch, run `pip install opensearch-py`. In Python, pass its client too."
        )
    if isinstance(cause, dict) and cause.get("type") == "media_type_header_exception":
        return ClientMismatchError(
            "This elasticsearch client is newer than the server. "
            "For Elasticsearch 8, `pip install 'elasticsearch>=8.12,<9'`."
        )
    if not isinstance(status, int):
        return RequestError(
            f"{_FAILURES.get(kind, 'The request failed')} ({kind}). {_REMEDIES.get(kind, '')}".strip(),
            is_ill_health=kind != "SerializationError",
        )
    if status == 403 and isinstance(body, dict) and _is_from_amazon(body):
        return RequestError(f"The server answered 403. {_AMAZON_REMEDY}", status)
    return _refusal(status, cause)


def _is_from_amazon(body: dict[str, Any]) -> bool:
    """Its gateway refuses in other words than a search server."""
    cause = body.get("error")
    return "message" in map(str.lower, body) or (isinstance(cause, dict) and cause.get("type") == "Forbidden")


def _refusal(status: int, cause: Any) -> RequestError:
    # A query with too many clauses gets a 500 from a healthy server.
    is_about_query = (
        isinstance(cause, dict)
        and bool(cause.get("failed_shards"))
        and not _is_illness(cause["failed_shards"])
    )
    if isinstance(cause, dict):
        cause = (cause.get("root_cause") or [cause])[0].get("reason")
    # A refusal names the user or key, which is no business of a log.
    reason = f": {cause[:300]}" if isinstance(cause, str) and status not in (401, 403) else ""
    message = f"The server answered {status}{reason}. {_REMEDIES.get(status, '')}".strip()
    return RequestError(
        message, status, is_ill_health=status in BUSY or (status >= 500 and not is_about_query)
    )


def _is_illness(failures: list[dict[str, Any]]) -> bool:
    return any(kind in failure["reason"]["type"] for failure in failures for kind in _SHARD_ILLNESSES)


_FAILURES = {
    "ConnectionError": "Cannot reach the server",
    "ConnectionTimeout": "The server did not answer in time",
    "SSLError": "The TLS connection failed",
    "TlsError": "The TLS connection failed",
}
_AMAZON_REMEDY = (
    "On Amazon, set RELSIM_AWS_REGION to the server's region so that requests are signed, and check that its "
    "access policy admits your AWS credentials."
)
_CHECK_CERTIFICATE = "Check that the server speaks https, and name its certificate authority (--ca-file)."
_REMEDIES: dict[int | str, str] = {
    "ConnectionError": "Check the address, with http or https, and that the server runs.",
    "SSLError": _CHECK_CERTIFICATE,
    "TlsError": _CHECK_CERTIFICATE,
    401: "Check the API key, or the user and password.",
    403: "These credentials lack a privilege that the request needs.",
    404: "Check the name.",
    429: "It is overloaded; try again later.",
}


def check_complete(reply: dict[str, Any]) -> dict[str, Any]:
    """The reply to a search, unless it lost a shard or ran out of time, which still answers 200."""
    if reply.get("timed_out") or reply["_shards"]["failed"]:
        failures = reply["_shards"].get("failures")  # a shard that is missing is not listed
        raise RequestError(
            "The server gave partial results. Check the query and the health of the cluster.",
            is_ill_health=not failures or _is_illness(failures),
        )
    return reply


def msearch_request(index: str, bodies: Iterable[dict[str, Any]]) -> Request:
    """Several searches in one request, which answers 200 even when some of them fail."""
    return Request("msearch", {"index": index, "body": [line for body in bodies for line in ({}, body)]})


def read_msearch(item: dict[str, Any]) -> dict[str, Any]:
    """The `hits` and `total` of one search in the reply to an `msearch_request`. Raises `RequestError`."""
    if "error" in item:
        raise _refusal(item["status"], item["error"])
    return check_complete(item)["hits"]

"""Makes a client from an address and from the credentials in the environment."""

import os
import ssl
import warnings
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from spacy_relsim import RelsimError

from .server import Server
from .transport import ClientMismatchError, RequestError


def connect(url: str, ca_file: Path | None = None, verify_tls: bool = True) -> Server:
    """The server at `url` or a Cloud ID, through Elastic's client, or else OpenSearch's if installed."""
    address = _address(url)
    key, user, password = (
        os.environ.get(f"RELSIM_{name}", "").strip("\r\n") for name in ("API_KEY", "USER", "PASSWORD")
    )
    if key and not (key.isascii() and key.isprintable()):
        raise RelsimError("RELSIM_API_KEY has characters that no key has. Set it to the encoded key.")
    if not key and bool(user) != bool(password):
        raise RelsimError("RELSIM_USER and RELSIM_PASSWORD go together. Set both, or RELSIM_API_KEY.")
    login = (user, password) if user and not key else None
    options: dict[str, Any] = {"headers": {"Authorization": f"ApiKey {key}"}} if key else {}
    if address.startswith("https:"):
        options |= _tls_options(ca_file, verify_tls)
    elif ca_file:
        raise RelsimError("--ca-file is for TLS, and the URL starts with http://. Write https://.")
    if region := os.environ.get("RELSIM_AWS_REGION", "").strip():
        if key or login:
            raise RelsimError("RELSIM_AWS_REGION signs with IAM, in place of a key or password. Unset one.")
        return _opensearch(address, _signer(address, region), options)

    from elasticsearch import Elasticsearch

    with warnings.catch_warnings(action="ignore"):  # that TLS is unverified, which the user asked for
        server = Server(Elasticsearch(address, basic_auth=login, **options))
    try:
        _greet(server)
    except ClientMismatchError:
        if not find_spec("opensearchpy"):
            raise
        return _opensearch(address, login, options)
    return server


def _opensearch(address: str, login: Any, options: dict[str, Any]) -> Server:
    from opensearchpy import OpenSearch

    return Server(OpenSearch(address, http_auth=login, max_retries=0, **options))


def _signer(address: str, region: str) -> Any:
    """Only on request, since boto3 may ask the machine's metadata service for credentials."""
    if not (find_spec("boto3") and find_spec("opensearchpy")):
        raise RelsimError('Signing with IAM needs the extra "aws". In the clone, run `pip install ".[aws]"`.')
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError
    from opensearchpy import Urllib3AWSV4SignerAuth

    service = os.environ.get("RELSIM_AWS_SERVICE") or ("aoss" if ".aoss." in address else "es")
    if service not in ("es", "aoss"):
        raise RelsimError("RELSIM_AWS_SERVICE is es for a domain, or aoss for Serverless. Set one of these.")
    cause = "none were found"
    try:
        if (credentials := boto3.Session(region_name=region).get_credentials()) is not None:
            credentials.get_frozen_credentials()  # a role is only assumed now
            return Urllib3AWSV4SignerAuth(credentials, region, service)
    except (BotoCoreError, ClientError) as error:
        cause = type(error).__name__
    raise RelsimError(
        f"No AWS credentials for the region {region[:40]!r} ({cause}). Set AWS_PROFILE, or AWS_ACCESS_KEY_ID "
        "and AWS_SECRET_ACCESS_KEY."
    )


def _greet(server: Server) -> None:
    """A search, since a reader may not ask for the version. It matches no index, so it costs nothing."""
    try:
        server.ask("search", index="relsim-no-such-index-*", body={"size": 0})
    except RequestError as error:
        if error.status != 403:
            raise


def _address(url: str) -> str:
    if "@" in url:
        raise RelsimError(
            "The URL holds a user name or password, which other users of this machine can see. "
            "Set RELSIM_USER and RELSIM_PASSWORD, or RELSIM_API_KEY."
        )
    from elastic_transport.client_utils import parse_cloud_id

    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and not parts.query:
            port = "" if parts.port else ":443" if parts.scheme == "https" else ":80"
            return f"{parts.scheme}://{parts.netloc}{port}{parts.path.rstrip('/')}"
        if cloud := "//" not in url and parse_cloud_id(url.strip()).es_address:
            return "https://{}:{}".format(*cloud)
    raise RelsimError(
        "The URL is not a server's address or a Cloud ID. Write it like https://localhost:9200."
    )


def _tls_options(ca_file: Path | None, verify_tls: bool) -> dict[str, Any]:
    if not verify_tls:
        warnings.filterwarnings("ignore", "Unverified HTTPS request")
        return {"verify_certs": False, "ssl_show_warn": False}
    try:
        return {"ssl_context": ssl.create_default_context(cafile=ca_file)}
    except OSError as error:
        raise RelsimError(
            f"Cannot use {ca_file}: {error.strerror}. Name the certificate authority's PEM file."
        ) from None

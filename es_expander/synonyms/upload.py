"""Stores rules through Elasticsearch's synonyms API."""

from collections.abc import Sequence

from spacy_relsim import RelsimError

from ..backend.server import Server
from ..backend.transport import RequestError
from .solr_rules import Rule

MAX_UPLOADED_RULES = 10_000  # of a set; some servers take more, and silently leave rules out


def upload(rules: Sequence[Rule], server: Server, name: str, overwrite: bool) -> None:
    """Stores the rules as the synonym set `name`, and reads them back."""
    if not hasattr(server.client, "synonyms"):
        raise RelsimError(
            "Uploading takes Elasticsearch 8.10 or later, with an elasticsearch client of its major version. "
            "OpenSearch has no synonyms API: write the rules with --output, for a synonym_graph filter."
        )
    if not 0 < len(rules) <= MAX_UPLOADED_RULES:
        raise RelsimError(
            f"There are {len(rules):,} rules, and a set takes 1 to {MAX_UPLOADED_RULES:,}. "
            "Change --threshold or --limit, or name an --index."
        )
    if not overwrite and _stored(server, name) is not None:
        raise RelsimError(
            f"The synonym set {name!r} exists, and was left alone. Add --overwrite to replace it."
        )
    body = {"synonyms_set": [{"id": f"relsim-{n}", "synonyms": str(rule)} for n, rule in enumerate(rules)]}
    reply = server.ask("synonyms.put_synonym", id=name, body=body)
    if sorted(_stored(server, name) or ()) != sorted(map(str, rules)):
        raise RelsimError(
            f"The server's set {name!r} differs from what was sent. Upload it again with --overwrite."
        )
    if reply.get("reload_analyzers_details", {}).get("_shards", {}).get("failed"):
        raise RelsimError(
            f"The set {name!r} is stored, but some shards failed to reload it. See the server's log."
        )


def _stored(server: Server, name: str) -> list[str] | None:
    try:
        reply = server.ask("synonyms.get_synonym", id=name, size=MAX_UPLOADED_RULES)
    except RequestError as error:
        if error.status == 404:
            return None
        raise
    return [rule["synonyms"] for rule in reply["synonyms_set"]]

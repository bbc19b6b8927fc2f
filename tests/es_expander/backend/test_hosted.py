"""Hosted services, as stand-ins that refuse what their docs say and pass the rest to a real server."""

import base64
import hashlib
import hmac
import json
import re
from contextlib import contextmanager
from urllib.parse import parse_qsl, quote, urlsplit

import clinic
import httpx
import live
import pytest
from opensearchpy import OpenSearch
from stand_in import standing_in

from benchmarks.service_rig import serving
from es_expander import Expander, index_texts
from es_expander.backend import connecting, scroll
from es_expander.backend.connecting import connect
from spacy_relsim import RelsimError

pytestmark = pytest.mark.parametrize("url", live.URLS[:1] or [None], indirect=True)

TITLES = ["red sofa", "red couch", "ceiling fan", "blue automobile"]
KEY, SECRET, REGION = "AKIDEXAMPLE", "not-a-real-secret", "eu-west-1"


@pytest.fixture(scope="module")
def shop(make_index):
    return make_index(TITLES)


@pytest.fixture
def hosted(url, monkeypatch, tmp_path):
    """`rules` may answer a request itself, and has the real server's answer from `passed`."""
    for name in ("RELSIM_USER", "RELSIM_PASSWORD", "RELSIM_API_KEY", "AWS_PROFILE", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")

    @contextmanager
    def hosting(rules):
        def passed(request):
            kind = "x-ndjson" if request.data.endswith(b"\n") else "json"
            headers = {"Content-Type": f"application/{kind}"}
            reply = real.request(request.command, request.path, content=request.data, headers=headers)
            return reply.status_code, reply.json()

        with (
            httpx.Client(base_url=url, trust_env=False, timeout=60) as real,
            standing_in(lambda request: rules(request, passed)) as address,
        ):
            yield address

    return hosting


@pytest.fixture
def iam(monkeypatch):
    values = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "RELSIM_AWS_REGION": REGION}
    for name, value in values.items():
        monkeypatch.setenv(name, value)


def refusal(reason):
    return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}, "status": 400}


def elastic_serverless(request, passed):
    if b"number_of_" in request.data:
        return refusal("Settings [index.number_of_shards] are not available when running in serverless mode")
    status, reply = passed(request)
    if request.command == "GET" and "/_" not in request.path:
        reply = {name: about | {"settings": {}} for name, about in reply.items()}
    return status, reply


def is_signed(request, service):
    """By Signature Version 4, as Amazon's IAM guide gives it."""
    given = request.headers.get("Authorization", "")
    scope = rf"\d{{8}}/{REGION}/{service}/aws4_request"
    if not (
        found := re.fullmatch(rf"\S+ Credential={KEY}/({scope}), SignedHeaders=(\S+), Signature=(\w+)", given)
    ):
        return False
    parts = urlsplit(request.path)
    query = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(parse_qsl(parts.query)))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in found[2].split(";"))
    lines = (
        request.command,
        quote(parts.path),
        query,
        headers,
        found[2],
        hashlib.sha256(request.data).hexdigest(),
    )
    digest, key = hashlib.sha256("\n".join(lines).encode()).hexdigest(), f"AWS4{SECRET}".encode()
    for part in found[1].split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    signed = "\n".join(["AWS4-HMAC-SHA256", request.headers["X-Amz-Date"], found[1], digest])
    return hmac.digest(key, signed.encode(), "sha256").hex() == found[3]


def amazon(request, passed):
    if not is_signed(request, "es"):
        return 403, {"Message": "User: anonymous is not authorized to perform: es:ESHttpPost"}
    return passed(request)


def amazon_serverless(request, passed):
    if not is_signed(request, "aoss"):
        return 403, {"status": 403, "error": {"reason": "403 Forbidden", "type": "Forbidden"}}
    if re.search("scroll|_refresh|_analyze", request.path):
        return 404, {}
    return passed(request)


@pytest.fixture(params=[elastic_serverless, amazon, amazon_serverless])
def service(request, hosted, monkeypatch):
    if request.param is not elastic_serverless:
        request.getfixturevalue("iam")
        monkeypatch.setenv("RELSIM_AWS_SERVICE", "es" if request.param is amazon else "aoss")
    with hosted(request.param) as address:
        yield address


def test_search_expands_and_repairs(relsim, service, shop):
    where = ["--url", service, "--index", shop.name, "--field", "title"]
    assert "red couch" in relsim("search", "sofa", *where).stdout
    assert "ceiling fan" in relsim("search", "cieling", *where).stdout


def test_an_index_is_read_whole(service, make_index, monkeypatch):
    monkeypatch.setattr(scroll, "_PAGE", 7)
    index = make_index([{"title": text} for text in clinic.documents()[:50]], shards=2)
    assert sorted(index_texts(connect(service).client, index.name, "title")) == sorted(
        clinic.documents()[:50]
    )


def test_a_collection_is_evaluated(relsim, service, tmp_path):
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\nq\t3\t1\n")
    (tmp_path / "queries.jsonl").write_text('{"_id": "q", "text": "car"}')
    documents = (json.dumps({"_id": number, "text": title}) for number, title in enumerate(TITLES))
    (tmp_path / "corpus.jsonl").write_text("\n".join(documents))
    result = relsim("evaluate-search", tmp_path, "--url", service, "--analyzer", "standard")
    assert result.exit_code == 0 and "1.000" in result.stdout, result.output


@pytest.mark.slow
def test_the_service_signs_too(hosted, iam, shop):
    with (
        hosted(amazon) as address,
        serving("--url", address, "--index", shop.name, "--field", "title", "--timeout", 20) as (served, _),
    ):
        reply = httpx.post(
            f"{served}/explain", json={"match": {"title": "sofa"}}, trust_env=False, timeout=30
        )
    assert reply.json()["added"][0]["term"] == "couch"


@pytest.mark.parametrize("rules", [amazon, amazon_serverless])
def test_an_unsigned_request_is_told_how_to_sign(relsim, hosted, shop, rules):
    with hosted(rules) as address:
        assert (
            "set RELSIM_AWS_REGION" in relsim("search", "sofa", "--url", address, "--index", shop.name).stderr
        )


def test_missing_credentials_are_explained(hosted, iam, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with hosted(amazon) as address, pytest.raises(RelsimError, match="No AWS credentials"):
        connect(address)


def test_a_cloud_id_is_an_address(url, monkeypatch):
    monkeypatch.setattr(connecting, "_greet", lambda server: None)
    cloud_id = "shop:" + base64.b64encode(b"cloud.example:9243$search$kibana").decode()
    (node,) = connect(cloud_id).client.transport.node_pool.all()
    assert node.base_url == "https://search.cloud.example:9243"
    with pytest.raises(RelsimError, match="not a server's address or a Cloud ID"):
        connect("localhost:9200")


def test_a_semantic_field_is_left_alone_under_the_read_privilege(hosted, shop, english):
    def rules(request, passed):
        if "/_" not in request.path:
            return 403, {"error": {"type": "security_exception"}}
        status, reply = passed(request)
        for at, line in enumerate(request.data.splitlines()[1::2] if "_msearch" in request.path else ()):
            if b'"summary"' in line and re.search(b"match_phrase|multi_match", line):
                reply["responses"][at] = refusal(
                    "Field [summary] of type [semantic_text] does not support it"
                )[1]
        return status, reply

    with hosted(rules) as address:
        expander = Expander(english, client=OpenSearch(address), index=shop.name, fields="*", timeout=30)
        semantic, plain = (expander.explain({"match": {name: "sofa"}}) for name in ("summary", "title"))
    assert semantic.query == {"match": {"summary": "sofa"}} and not semantic.error
    assert "not a text field" in " ".join(semantic.notes) and plain.added

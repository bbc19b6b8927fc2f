"""`relsim serve` as it is deployed: behind nginx, with its model copied in place, and with slow callers."""

import os
import shutil
import signal
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import httpx
import live
import psutil
import pytest

from benchmarks.service_rig import Forwarder, serving
from es_expander.service.guard import READING_SECONDS
from spacy_relsim import train

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("url", live.URLS[:1] or [None], indirect=True)]

QUERY = {"match": {"title": "red sofa"}}
TOKEN, PAGE_TOKEN = "e" * 16, "p" * 16
STALLED_BODY = b"POST /expand HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
NGINX = """daemon off; pid nginx.pid; events {{}}
http {{
  access_log off; client_body_temp_path t; proxy_temp_path t;
  fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /relsim/ {{ proxy_pass {target}/; proxy_set_header X-Forwarded-For $remote_addr; }}
  }}
}}"""


@pytest.fixture(scope="module")
def options(make_index, server_options):
    index = make_index(["red sofa", "red couch"]).name
    return [*server_options, "--index", index, "--field", "title", "--timeout", 20]


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def client_of(address, **options):
    return httpx.Client(base_url=address, timeout=30, trust_env=False, **options)


def connected(port):
    return socket.create_connection(("127.0.0.1", port), timeout=30)


def is_listening(port):
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, target):
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(port=port, target=target))
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=folder / "cert.pem")
        finally:
            process.terminate()


def test_off_loopback_and_behind_nginx_with_tls_and_a_prefix(options, english, tmp_path):
    tokens = os.environ | {"RELSIM_SERVE_TOKEN": TOKEN, "RELSIM_PAGE_TOKEN": PAGE_TOKEN}
    options = [*options, "--host", "0.0.0.0", "--decisions", tmp_path / "decisions.tsv"]
    with (
        serving(*options, env=tokens) as (address, _),
        nginx(tmp_path, address.replace("0.0.0.0", "127.0.0.1")) as (outer, trust),
        client_of(f"{outer}/relsim", verify=trust, headers={"origin": outer}) as http,
    ):
        assert http.post("/expand", json=QUERY).status_code == 401
        assert http.get("/").status_code == http.get("/page.js").status_code == 200
        http.headers["authorization"] = f"Bearer {PAGE_TOKEN}"
        assert http.post("/page/search", json={"text": "sofa"}).status_code == 200
        for path in ("/expand", "/expand/"):
            assert "couch" in (reply := http.post(path, json=QUERY)).text
        assert reply.headers["relsim-model"] == english.id
        (tmp_path / "decisions.tsv").write_text("block\tsofa\n")
        wait_for(lambda: "couch" not in http.post("/expand", json=QUERY).text)
        assert http.get("/health").headers["relsim-decisions"] != reply.headers["relsim-decisions"]


def test_the_page_stays_shut_behind_a_proxy_that_does_not_announce_itself(options):
    with serving(*options) as (address, _), connected(int(address.rpartition(":")[2])) as proxy:
        proxy.sendall(b"GET /page/state HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 403 " in proxy.recv(1000)


def test_it_starts_while_the_search_server_is_down(url, options):
    (forwarder := Forwarder(url)).stop()
    with serving(*options, "--url", forwarder.url) as (address, _), client_of(address) as http:
        assert http.post("/expand", json=QUERY).json() == QUERY
        assert http.post("/page/search", json={"text": "sofa"}).status_code == 502
        forwarder.start()
        wait_for(lambda: "couch" in http.post("/expand", json=QUERY).text)
        assert http.post("/page/search", json={"text": "sofa"}).status_code == 200
    forwarder.stop()


def test_a_fault_that_waiting_would_not_mend_stops_the_start(relsim, options):
    assert "has no text field 'titel'" in relsim("serve", *options, "--field", "titel").stderr


def test_a_model_copied_in_place_under_traffic_is_taken_up_when_whole(options, toy, tmp_path):
    toy.to_disk(served := tmp_path / "served")
    (other := train(["A vorp."] * 3, base=toy, workers=1)).to_disk(tmp_path / "new")
    word, is_done = toy.vocabulary.names[50], []
    with serving(*options, "--model", served) as (address, _), client_of(address) as http:

        def model_that_answers():
            return http.post("/similar", json={"term": word}).raise_for_status().headers["relsim-model"]

        def traffic():
            while not is_done:
                model_that_answers()

        with ThreadPoolExecutor() as threads:
            asking = threads.submit(traffic)
            try:
                shutil.copy(tmp_path / "new/model.json", served)
                for path in served.glob("*.npy"):
                    path.write_bytes(b"")  # as `cp` leaves a file for a moment
                time.sleep(1.5)
                assert model_that_answers() == toy.id
                for path in (tmp_path / "new").glob("*.npy"):
                    shutil.copy(path, served)
                wait_for(lambda: model_that_answers() == other.id)
            finally:
                is_done.append(True)
            asking.result()


def test_stalled_callers_are_dropped_but_not_idle_ones_and_neither_delays_stopping(
    options, toy_folder, capfd
):
    with serving(*options, "--model", toy_folder) as (address, pid):
        idle = HTTPConnection("127.0.0.1", port := int(address.rpartition(":")[2]), timeout=30)
        idle.request("GET", "/metrics")
        idle.getresponse().read()
        with connected(port) as silent, connected(port) as in_headers, connected(port) as in_body:
            in_headers.sendall(STALLED_BODY[:30])
            in_body.sendall(STALLED_BODY)
            assert b" 408 " in in_body.recv(1000) and silent.recv(1) == in_headers.recv(1) == b""
        with closing(idle), connected(port) as stalled:
            idle.request("GET", "/metrics")
            assert idle.getresponse().status == 200
            stalled.sendall(STALLED_BODY)
            time.sleep(0.2)
            os.kill(pid, signal.SIGTERM)
            psutil.Process(pid).wait(READING_SECONDS - 1)
    assert "Traceback" not in capfd.readouterr().err

"""Training on a real Dask cluster of two worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys

import pytest
import toy_language
from distributed import Client, LocalCluster, WorkerPlugin

from spacy_relsim import load, train
from spacy_relsim.corpus import tokens
from spacy_relsim.work import dask_runner as cluster

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local, Client(local) as client:
        yield client


@pytest.fixture
def trained(relsim, toy_inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "SHARD_CHARS", 50_000)
    monkeypatch.setattr("spacy_relsim.corpus.snippets.OCCURRENCES_PER_TASK", 5_000)

    def trained(*options):
        inputs = [*toy_inputs[:4], "--quiet"] if "--scheduler" in options else toy_inputs
        result = relsim("train", *inputs, "--output", tmp_path / "model", "--work-dir", tmp_path, *options)
        return load(tmp_path / "model").to_bytes() if result.exit_code == 0 else result.stderr

    return trained


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_the_model_equals_the_local_one(client, trained):
    before = tasks_done(client)
    assert trained("--scheduler", client.scheduler.address) == trained()
    assert all(count > before[worker] + 10 for worker, count in tasks_done(client).items())


def test_adapting_does_too(client, toy):
    options = {"texts": toy_language.documents(1), "base": toy}
    on_cluster = train(**options, scheduler=client.scheduler.address)
    assert on_cluster.to_bytes() == train(**options, workers=1).to_bytes()


def test_also_when_a_worker_is_killed_in_a_task(client, trained, tmp_path):
    killed = tmp_path / "killed"

    class Killer(WorkerPlugin):
        def setup(self, worker):
            self.worker = worker

        def transition(self, key, start, finish, **_):
            begins = finish == "executing" and "reading_pairs" in str(
                self.worker.state.tasks[key].run_spec.args
            )
            if begins and not killed.exists():
                killed.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)

    before = set(client.run(os.getpid).values())
    client.register_plugin(Killer())
    assert trained("--scheduler", client.scheduler.address) == trained()
    client.wait_for_workers(2, 60)
    assert killed.exists() and len(before & set(client.run(os.getpid).values())) == 1


def test_a_worker_with_other_code_is_refused(client, trained, monkeypatch):
    monkeypatch.setattr(cluster, "code_version", lambda: "another")
    assert "Install the same ones there" in trained("--scheduler", client.scheduler.address)


def test_a_wrong_address_is_explained(trained, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    assert (
        "secret" not in (message := trained("--scheduler", "http://me:secret@127.0.0.1"))
        and "tcp://" in message
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Cannot reach a Dask scheduler" in trained(
            "--scheduler", f"127.0.0.1:{closed.getsockname()[1]}"
        )


def test_a_scheduler_without_relsim_is_explained(trained, tmp_path):
    start = "import sys; sys.modules['spacy_relsim'] = None; from dask.__main__ import main; main()"
    options = ["--host", "127.0.0.1", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    command = [sys.executable, "-c", start, "scheduler", *options, "--scheduler-file", tmp_path / "at"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as scheduler:
        try:
            with Client(scheduler_file=tmp_path / "at", set_as_default=False) as client:
                address = client.scheduler.address
            assert "scheduler lacks spacy-relsim" in trained("--scheduler", address)
        finally:
            scheduler.kill()

"""What `relsim serve` adds to an expansion, the load that it holds, its memory, and whether a request fails.

python -m benchmarks.service DATA/retrieval/homedepot --url http://localhost:9200 --index NAME
The index holds that collection in the field `text`. All load is on loopback.
"""

import argparse
import asyncio
import json
import os
import random
import tempfile
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np
import psutil
import uvloop

from es_expander import Expander
from es_expander.backend.connecting import connect
from es_expander.evaluation.beir import read_collection
from es_expander.evaluation.compare import plain_query
from spacy_relsim import load
from spacy_relsim.decisions.lines import text_of
from spacy_relsim.decisions.rule import Rule, Verdict, now

from .service_rig import Forwarder, serving

PARTS = "speed", "changes", "memory", "decisions"
CACHED_QUERIES = 200
CONNECTIONS = 64
RULES = 30_000


class Caller:
    """Posts to /expand over kept connections. An HTTP library would cost more than the service does."""

    def __init__(self, url: str) -> None:
        self.url, self.failures = url, 0
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self._free = asyncio.Semaphore(CONNECTIONS)

    async def expand(self, text: str, since: float | None = None) -> float:
        """The milliseconds from `since`, or from the sending, to the whole reply."""
        body = json.dumps(plain_query(text)).encode()
        head = b"POST /expand HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body)
        async with self._free:
            while self._idle and self._idle[-1][0].at_eof():
                self._idle.pop()
            reader, writer = (
                self._idle.pop()
                if self._idle
                else await asyncio.open_connection("127.0.0.1", urlsplit(self.url).port)
            )
            since = since or time.perf_counter()
            try:
                writer.write(head + body)
                reply = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(reply.partition(b"content-length:")[2].split()[0]))
                self.failures += not reply.startswith(b"HTTP/1.1 200")
                self._idle.append((reader, writer))
            except (OSError, EOFError):
                self.failures += 1
        return 1000 * (time.perf_counter() - since)

    async def at_rate(self, texts: Iterable[str], rate: int) -> list[float]:
        """Times count from when a request was due, so that a slow reply cannot hide those behind it."""
        start, tasks = time.perf_counter(), []
        for number, text in enumerate(texts):
            due = start + number / rate
            while (left := due - time.perf_counter()) > 0:
                await asyncio.sleep(max(left, 0.001))
            tasks.append(asyncio.create_task(self.expand(text, due)))
        return await asyncio.gather(*tasks)

    def post(self, path: str, body: object) -> Any:
        request = Request(self.url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        with urlopen(request) as reply:
            return json.load(reply)

    def metric(self, name: str) -> int:
        with urlopen(f"{self.url}/metrics") as reply:
            return next(int(float(line.split()[1])) for line in reply if line.startswith(name.encode()))


async def overhead(caller: Caller, texts: list[str], url: str, index: str) -> None:
    expander = Expander(client=connect(url).client, index=index, fields="text", timeout=30)
    for text in texts:
        expander.expand(plain_query(text))
        await caller.expand(text)
    own, served = [], []
    for text in texts * 10:
        query, start = plain_query(text), time.perf_counter()
        expander.expand(query)
        own.append(1000 * (time.perf_counter() - start))
        served.append(await caller.expand(text))
    own_ms, served_ms = np.median(own), np.median(served)
    print(f"Cached: {own_ms:.2f} ms in Python, {served_ms:.2f} ms served, {served_ms - own_ms:.2f} ms added")


async def throughput(caller: Caller, texts: list[str], process: psutil.Process) -> None:
    for rate in (500, 1000):
        used, start = sum(process.cpu_times()[:2]), time.perf_counter()
        times = await caller.at_rate(islice(cycle(texts), 10 * rate), rate)
        used, seconds = sum(process.cpu_times()[:2]) - used, time.perf_counter() - start
        print(
            f"{rate}/s offered, {len(times) / seconds:.0f}/s answered: median {np.median(times):.1f} ms, "
            f"p99 {np.percentile(times, 99):.1f} ms, {1000 * used / len(times):.2f} ms of processor each"
        )


async def changes(caller: Caller, texts: list[str], folder: Path, forwarder: Forwarder) -> None:
    from spacy_relsim import train  # whose many objects would lengthen this process's pauses

    fallbacks, other = caller.metric("relsim_fallbacks_total"), train(texts, base="en", workers=1)
    load_on_it = asyncio.create_task(caller.at_rate(islice(cycle(texts), 5000), 200))
    await asyncio.to_thread(other.to_disk, folder)
    while not caller.metric("relsim_model_reloads") and not load_on_it.done():
        await asyncio.sleep(0.05)
    forwarder.stop()  # now, while the new expander's caches are empty
    await asyncio.sleep(3)
    forwarder.start()
    print(
        f"{len(await load_on_it):,} requests, {caller.metric('relsim_model_reloads')} new model, a restart: "
        f"{caller.metric('relsim_fallbacks_total') - fallbacks:,} got the original query"
    )


def write_rules(path: Path) -> None:
    """Of three rare words each."""
    words = [name for name in load().vocabulary.names[::-1] if name.isalpha()]
    sides = (tuple(words[2 * number : 2 * number + 3]) for number in range(RULES))
    path.write_text(text_of(Rule(Verdict.ACCEPT, side, (), "import of rules.txt", now()) for side in sides))


async def decisions(caller: Caller, texts: list[str]) -> None:
    """Each time runs from the click to an expansion that obeys it."""
    for text in texts * 3:
        await caller.expand(text)
    times, query = [], plain_query("sofa")
    change = {"add": [{"verdict": "reject", "left": ["sofa"], "right": ["couch"]}]}
    for number in range(100):
        start = time.perf_counter()
        saved = caller.post("/page/decide", change)
        has_couch = "couch" in str(caller.post("/expand", query))
        times.append(1000 * (time.perf_counter() - start))
        caller.failures += has_couch != number % 2
        change = {"add": saved["removed"], "remove": saved["added"]}
    cached = caller.metric("relsim_cache_hits_total")
    for text in texts:
        await caller.expand(text)
    print(
        f"With {RULES:,} rules, a decision takes {np.median(times):.0f} ms, and {max(times):.0f} at most. "
        f"Then {caller.metric('relsim_cache_hits_total') - cached} of {len(texts)} known queries are cached."
    )


async def memory(caller: Caller, texts: list[str], process: psutil.Process, count: int, seconds: int) -> None:
    """Each query is a real one with a word of another, so that all differ."""
    draw, words, distinct = random.Random(0), " ".join(texts).split(), dict[str, None]()
    while len(distinct) < count:
        distinct[f"{draw.choice(texts)} {draw.choice(words)}"] = None
    left, end, done = iter(distinct), time.monotonic() + seconds, 0
    fallbacks = caller.metric("relsim_fallbacks_total")

    async def ask(share: list[str]) -> None:
        for text in share:
            await caller.expand(text)

    while True:
        unexpanded = caller.metric("relsim_fallbacks_total") - fallbacks
        print(f"{done:,} distinct queries: {process.memory_info().rss / 1e6:.0f} MB, {unexpanded} fall-backs")
        if time.monotonic() > end or not (batch := list(islice(left, 5000))):
            break
        await asyncio.gather(*(ask(batch[start::4]) for start in range(4)))
        done += len(batch)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--index", required=True)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--distinct", type=int, default=200_000, help="Queries for the memory figure.")
    parser.add_argument("--seconds", type=int, default=1800, help="After which it sends no more of them.")
    options = parser.parse_args()
    texts = list(read_collection(options.collection, "dev").queries.values())
    cached, forwarder = texts[:CACHED_QUERIES], Forwarder(options.url)
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        load().to_disk(folder := Path(scratch))
        served = "--index", options.index, "--field", "text", "--model", folder
        for part in [options.only] if options.only else PARTS:
            if part == "decisions":
                write_rules(folder / "decisions.tsv")
            with serving("--url", forwarder.url if part == "changes" else options.url, *served) as (url, pid):
                caller, process = Caller(url), psutil.Process(pid)
                await caller.expand(texts[0])
                if part == "speed":
                    await overhead(caller, cached, options.url, options.index)
                    await throughput(caller, cached, process)
                elif part == "changes":
                    await changes(caller, cached, folder, forwarder)
                elif part == "decisions":
                    await decisions(caller, cached)
                else:
                    await memory(caller, texts, process, options.distinct, options.seconds)
                print(f"Failed requests: {caller.failures}")


if __name__ == "__main__":
    uvloop.run(main())

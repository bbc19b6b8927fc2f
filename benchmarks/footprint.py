"""Time, peak memory and peak disk of a command and all its workers together."""

import subprocess
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

_SECONDS_BETWEEN_LOOKS = 0.05


class Footprint(NamedTuple):
    minutes: float
    memory: int  # resident bytes, mapped files included
    disk: int

    def __str__(self) -> str:
        return f"{self.minutes:.1f} minutes, {self.memory / 1e9:.2f} GB resident at the peak"


def measure(command: list[str], folder: Path | None = None) -> Footprint:
    start, memory, disk = time.perf_counter(), 0, 0
    process = psutil.Popen(command)
    members = [process]
    for look in count():
        if process.poll() is not None:
            break
        with suppress(psutil.NoSuchProcess, FileNotFoundError):
            if look % 10 == 0:
                members = [process, *process.children(recursive=True)]
            memory = max(memory, sum(member.memory_info().rss for member in members))
            if folder and look % 100 == 0:
                disk = max(disk, sum(path.stat().st_size for path in folder.rglob("*")))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Footprint((time.perf_counter() - start) / 60, memory, disk)

"""Time and peak memory of a command and all its workers together.

python -m benchmarks.footprint relsim train CORPUS --output DIR
"""

import sys
import time
from contextlib import suppress

import psutil


def main(command: list[str]) -> int:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
            )
        time.sleep(0.2)
    print(f"{(time.perf_counter() - start) / 60:.1f} minutes, {peak / 1e9:.2f} GB resident at the peak")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""The titles of a made-up department store."""

from pathlib import Path

_FILE = Path(__file__).parents[2] / "benchmarks" / "search_labels" / "store-titles.txt"
TITLES = _FILE.read_text("utf-8").splitlines()

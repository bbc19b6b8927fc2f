"""Reads the knowledge files that the English model is built from: JSON Lines, one concept a line."""

import json
import lzma
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@cache
def read_source(folder: Path, name: str) -> list[Row]:
    with lzma.open(folder / f"{name}.jsonl.xz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))

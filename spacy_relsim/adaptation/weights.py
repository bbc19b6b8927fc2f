"""The fitted weights of adapting. `benchmarks/fit_adaptation.py` writes them from labels."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_suffix(".json")
_WEIGHTS: dict[str, dict[str, float]] = json.loads(PATH.read_bytes())

Features = Mapping[str, Any]  # by name, a number or an array of them


def log_odds(question: str, features: Features) -> Any:
    return sum(weight * features[name] for name, weight in _WEIGHTS[question].items())

"""Word similarity that knows a synonym from an opposite, and can show why."""

from typing import Any

from .api import Model, load
from .decisions.pairs import Decision, OneWay
from .errors import RelsimError, UnknownTermWarning
from .model.explanation import Explanation

__all__ = ["Decision", "Explanation", "Model", "OneWay", "RelsimError", "UnknownTermWarning", "load", "train"]


def __getattr__(name: str) -> Any:
    # Training needs spaCy and Numba, for which a program that only scores should not wait.
    if name == "train":
        from .trainer import train

        return train
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Word similarity that knows a synonym from an opposite, and can show why."""

from .errors import RelsimError, UnknownTermWarning
from .explanation import Explanation
from .model import Model, load

__all__ = ["Explanation", "Model", "RelsimError", "UnknownTermWarning", "load"]

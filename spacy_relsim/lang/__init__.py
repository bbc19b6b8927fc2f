"""How text is read. `rules.py` is neutral, and a folder such as `en/` adds a language's own rules."""

from functools import cache
from importlib import import_module
from pathlib import Path

from .rules import Language

__all__ = ["Language", "get_language"]


@cache
def get_language(code: str) -> Language:
    """The rules of a language by its spaCy code. One without a folder gets the neutral ones."""
    if code.isalpha() and (Path(__file__).parent / code / "__init__.py").is_file():
        return import_module(f"{__name__}.{code}").Rules(code)
    return Language(code)

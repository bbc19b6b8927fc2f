"""Reads the text of a search hit."""

from collections.abc import Iterator, Mapping
from typing import Any

from spacy_relsim.readers.jsonl import as_text


def hit_texts(hit: Mapping[str, Any]) -> list[str]:
    """The distinct strings in a hit's `fields`. A multi-field repeats its parent's."""
    return list(dict.fromkeys(text for _, text in strings_in(hit.get("fields"))))


def strings_in(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string with its field. The server groups the fields of a nested object under its path."""
    if isinstance(value, str) and value.strip():
        yield name, as_text(value)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, name)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from strings_in(item, f"{name}.{key}" if name else key)

"""JSON Lines records, and the text in their fields."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import RelsimError
from .files import read_lines

_REMEDY = 'Each line must be one object, like {"text": "..."}.'


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]  # by name in lower case

    def error(self, message: str) -> RelsimError:
        return RelsimError(f"{self.place}: {message}")

    def texts(self, name: str) -> list[str]:
        if name not in self.fields:
            raise self.error(f'no "{name}" field among {list(self.fields)[:8]}. {_REMEDY}')
        if not isinstance(text := self.fields[name], str | None):
            raise self.error(f'"{name}" is not a string. {_REMEDY}')
        # JSON can spell NUL and half a surrogate pair, which are no text.
        return [text.replace("\0", " ").encode(errors="replace").decode()] if text else []


def read_records(path: Path) -> Iterator[Record]:
    for number, line in read_lines(path):
        if not line.isspace():
            yield parse_record(line, f"{path}, line {number}")


def parse_record(line: str, place: str) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise RelsimError(f"{place}: not valid JSON ({getattr(error, 'msg', error)}). {_REMEDY}") from None
    if not isinstance(record, dict):
        raise RelsimError(f"{place}: not a JSON object. {_REMEDY}")
    return Record(place, {name.lower(): value for name, value in record.items()})

"""JSON Lines records, and the text in their fields."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import RelsimError
from .files import UTF_8, read_lines

_EXAMPLE = '{"text": "..."}'


class Record(NamedTuple):
    """One object of a JSON Lines file, and where it stands."""

    place: str
    fields: dict[str, Any]  # by name in lower case

    def error(self, message: str) -> RelsimError:
        """Returns an error with `message` that names this record's file and line."""
        return RelsimError(f"{self.place}: {message}")

    def texts(self, name: str) -> list[str] | None:
        """The strings at a name or dotted path, through any arrays. None if the record lacks it."""
        if not (values := list(_values_at(self.fields, name.lower()))):
            return None
        if not all(isinstance(value, str | None) for value in values):
            raise self.error(f'"{name}" is not a string or a list of strings. Name a field that holds text.')
        return [as_text(value) for value in values if value]

    def lacks(self, name: str) -> RelsimError:
        """Returns the error for a record without the field `name`."""
        return self.error(
            f'no "{name}" field among {list(self.fields)[:8]}. Add it, or name another with --field.'
        )


def as_text(value: str) -> str:
    """Returns `value` with the NULs and half surrogate pairs that JSON can spell replaced."""
    return value.replace("\0", " ").encode(errors="replace").decode()


def _values_at(value: Any, path: str) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value or [None]:
            yield from _values_at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        for name, item in value.items():  # a name may hold dots itself
            if f"{path}.".startswith(f"{name.lower()}."):
                yield from _values_at(item, path[len(name) + 1 :])


def read_records(path: Path, example: str = _EXAMPLE) -> Iterator[Record]:
    """Yields the records of a JSON Lines file."""
    for number, line in read_lines(path, encoding=UTF_8):
        if not line.isspace():
            yield parse_record(line, f"{path}, line {number}", example)


def parse_record(line: str, place: str, example: str = _EXAMPLE) -> Record:
    """Returns the record in `line`. Errors name `place`."""
    remedy = f"Each line must be one object, like {example}."
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = str(getattr(error, "msg", error)).removesuffix(" at").removesuffix(" starting")
        raise RelsimError(f"{place}: not valid JSON ({cause}). {remedy}") from None
    if not isinstance(record, dict):
        raise RelsimError(f"{place}: not a JSON object. {remedy}")
    return Record(place, {name.lower(): value for name, value in record.items()})

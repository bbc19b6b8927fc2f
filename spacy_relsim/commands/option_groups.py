"""Lets commands share a group of options, which Typer itself cannot."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter whose type is a dataclass becomes an option for each of that class's fields."""
    parameters = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(one.annotation).parameters
        for name, one in parameters.items()
        if isinstance(one.annotation, type) and is_dataclass(one.annotation)
    }

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = parameters[name].annotation(**{option: values.pop(option) for option in group})
        command(**values)

    flat = [own for name, one in parameters.items() for own in groups.get(name, {name: one}).values()]
    flat = [one.replace(kind=one.KEYWORD_ONLY) for one in flat]
    annotations = {one.name: one.annotation for one in flat}
    run.__annotations__, run.__dict__["__signature__"] = annotations, inspect.Signature(flat)
    return run

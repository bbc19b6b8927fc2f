"""A recipe: the TOML file that names a model's inputs. docs/building.md describes its keys."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..errors import RelsimError
from ..readers.files import read_lines
from ..settings import Settings

KINDS = ("glossary", "wordnet", "synsets", "senses", "list", "names", "tags", "spellings", "thesaurus")
_MAX_RECIPE_BYTES = 1_000_000
_TEXTS = ("lang", "vectors", "encoder", "notice")
_LISTS = ("corpus", "fields", "labels", "holdout", "substitutes")
_TYPE_NAMES = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


@dataclass(frozen=True)
class Dictionary:
    file: Path
    kind: str = "glossary"
    weight: float = 1.0  # of a sense, against a wordnet's rarest first sense
    max_terms: int = 50  # of a row
    best_known: int = 10**9  # the rows after so many count for less
    topic: str = ""  # of all its rows, many of which have no gloss
    skip: str = ""  # a regular expression for the ids or labels of rows or terms to leave out
    rare: str = ""  # and of those that are out of use


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    corpus: list[Path]
    fields: list[str]
    dictionaries: list[Dictionary]
    labels: list[Path]
    holdout: list[Path]
    vectors: str | None
    encoder: str | None
    substitutes: list[Path]
    notice: Path | None
    is_public: bool


def read_recipe(path: Path, data: Path | None = None) -> Recipe:
    """Its files must exist. One that starts with a dot lies beside it, and any other under `data`."""
    if data and not data.is_dir():
        raise RelsimError(f"--data {data} is no folder. Name the one that holds the recipe's inputs.")
    table = _parsed(path)
    shapes: dict[str, type] = dict.fromkeys(_TEXTS, str) | dict.fromkeys(_LISTS, list)
    for key in _LISTS:  # one name will do for a list of them
        table[key] = [own] if isinstance(own := table.get(key, []), str) else own
    _check(path, table, shapes | {"dictionary": object, "settings": dict, "public": bool}, ("lang", "corpus"))

    def place(name: str) -> Path:
        return (path.parent if name.startswith(".") or not data else data) / Path(
            name.replace("\\", "/")
        ).expanduser()

    def files(name: str) -> list[Path]:
        own = place(name)
        if found := [own] if own.exists() else sorted(own.parent.glob(own.name)):
            return found
        raise RelsimError(f"{path} names {name!r}, but there is no {str(own)!r}. Correct it, or --data.")

    def model(key: str) -> str | None:
        """A file or folder, or else a name."""
        name = table.get(key)
        return str(place(name)) if name and place(name).exists() else name

    listed = [own] if isinstance(own := table.get("dictionary"), dict) else own
    if not (isinstance(listed, list) and listed and all(isinstance(one, dict) for one in listed)):
        raise RelsimError(f"{path} has no [[dictionary]]. Add one, or else use `relsim train`.")
    dictionaries = [
        Dictionary(**one | {"file": file}) for one in listed for file in files(_checked_file(path, one))
    ]
    corpus, labels, holdout, substitutes = (
        [file for name in table[key] for file in files(name)]
        for key in ("corpus", "labels", "holdout", "substitutes")
    )
    notice = files(table["notice"])[0] if "notice" in table else None
    settings = table.get("settings", {})
    kinds = {one.name: type(one.default) for one in fields(Settings) if one.name != "lang"}
    _check(path, settings, kinds | {"min_count": int, "max_pattern_chars": int, "theta": float})
    return Recipe(
        Settings(lang=table["lang"].lower(), **settings),
        *(corpus, table["fields"], dictionaries, labels, holdout),
        *(model("vectors"), model("encoder"), substitutes, notice, table.get("public", False)),
    )


def _parsed(path: Path) -> dict[str, Any]:
    if path.is_file() and path.stat().st_size > _MAX_RECIPE_BYTES:
        raise RelsimError(
            f"{path} is over {_MAX_RECIPE_BYTES:,} bytes, so it is no recipe. Name a TOML file."
        )
    try:
        return tomllib.loads("\n".join(line.rstrip("\r\n") for _, line in read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RelsimError(
            f'{path} is not valid TOML: {error}. Write lines like: corpus = "a/b.txt"'
        ) from None


def _checked_file(path: Path, table: dict[str, Any]) -> str:
    _check(
        path, table, {one.name: type(one.default) for one in fields(Dictionary)} | {"file": str}, ("file",)
    )
    place = f"{path}, dictionary {table['file']}"
    table["kind"] = table.get("kind", Dictionary.kind).lower()
    if table["kind"] not in KINDS:
        raise RelsimError(f"{place}: {table['kind']!r} is no kind. Choose one of: {', '.join(KINDS)}.")
    for key in ("weight", "max_terms", "best_known"):
        if not 0 < table.get(key, 1) <= 10**9:
            raise RelsimError(f"{place}: {key} is {table[key]}. Give a number over 0.")
    for key in ("skip", "rare"):
        try:
            re.compile(table.get(key, ""))
        except re.error as error:
            raise RelsimError(f"{place}: {key} is no regular expression ({error}). Correct it.") from None
    return table["file"]


def _check(
    path: Path, table: Mapping[str, Any], kinds: Mapping[str, type], needed: tuple[str, ...] = ()
) -> None:
    for key, value in table.items():
        if key not in kinds:
            near = get_close_matches(key.lower(), kinds, 1)
            remedy = f"Did you mean {near[0]!r}?" if near else f"Use these here: {', '.join(kinds)}."
            remedy = "Move it above the first [heading]." if key in _TEXTS + _LISTS else remedy
            raise RelsimError(f"{path}: {key!r} is no key at this place. {remedy}")
        if kinds[key] is list and not (isinstance(value, list) and all(isinstance(v, str) for v in value)):
            raise RelsimError(f'{path}: {key} is no list of names. Write it like: {key} = ["a", "b"]')
        if not isinstance(value, (int, float) if kinds[key] is float else kinds[key]):
            raise RelsimError(f"{path}: {key} is {value!r}. Give {_TYPE_NAMES.get(kinds[key], 'a table')}.")
    for key in needed:
        if not table.get(key):
            raise RelsimError(f'{path} lacks {key}. Add a line like: {key} = "..."')

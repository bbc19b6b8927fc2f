"""What is known of an index's fields: from the caller, the mapping, or the field capabilities."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

_TEXT_TYPES = {"text", "match_only_text"}


@dataclass(frozen=True, slots=True)
class Field:
    is_text: bool
    analyzer: str | None = None  # at search time; None if unknown
    has_positions: bool = True  # without them a phrase fails the whole search
    index: str | None = None  # one that can run the analyzer
    nested_path: str | None = None


@dataclass(frozen=True)
class Schema:
    fields: dict[str, Field]
    is_complete: bool = True  # else a field that is not listed counts as text

    def text_fields(self, boosts: Mapping[str, float]) -> list[tuple[str, float, Field]]:
        """Those that the names and patterns stand for."""
        resolved: dict[str, float] = {}
        for pattern, boost in boosts.items():
            names = [n for n in self.fields if fnmatchcase(n, pattern)] if "*" in pattern else [pattern]
            for name in names:
                resolved[name] = resolved.get(name, 1) * boost  # as the server does for a field named twice
        found = ((name, boost, self.field(name)) for name, boost in resolved.items())
        return [(name, boost, field) for name, boost, field in found if field.is_text]

    @property
    def text_field_count(self) -> int:
        return sum(field.is_text for field in self.fields.values())

    def naming_text_fields(self) -> str:
        """The remedy for a misspelt one."""
        names = [name for name, field in self.fields.items() if field.is_text]
        return f"Its text fields are: {', '.join(names[:20]) or 'none'}."

    def field(self, name: str) -> Field:
        if name in self.fields:
            return self.fields[name]
        is_text = not (self.is_complete or name.startswith("_") or name.endswith((".keyword", ".raw")))
        return Field(is_text, "default")


def told_schema(field_types: Mapping[str, str | Mapping[str, Any]]) -> Schema:
    properties = {
        name: {"type": spec} if isinstance(spec, str) else spec for name, spec in field_types.items()
    }
    return Schema(_read_mapping(properties, "default", None), is_complete=False)


def mapped_schema(indices: Mapping[str, Any]) -> Schema:
    """From the reply to `GET /index`. Where the indices behind an alias differ, the least is assumed."""
    fields: dict[str, Field] = {}
    for index, description in sorted(indices.items()):
        analyzers = description["settings"]["index"].get("analysis", {}).get("analyzer", {})
        default = "default_search" if "default_search" in analyzers else "default"
        for name, field in _read_mapping(
            description["mappings"].get("properties", {}), default, index
        ).items():
            seen = fields.get(name, field)
            fields[name] = Field(
                field.is_text and seen.is_text,
                field.analyzer if field.analyzer == seen.analyzer else None,
                field.has_positions and seen.has_positions,
                index,
                field.nested_path,
            )
    return Schema(fields)


def _read_mapping(properties: Mapping[str, Any], default: str, index: str | None) -> dict[str, Field]:
    specs = dict(_flatten(properties, ""))
    nested = [name for name, spec in specs.items() if spec.get("type") == "nested"]
    fields = {}
    for name, spec in specs.items():
        spec = specs.get(spec["path"], {}) if spec.get("type") == "alias" else spec
        fields[name] = Field(
            spec.get("type") in _TEXT_TYPES and spec.get("index", True),
            spec.get("search_analyzer") or spec.get("analyzer") or default,
            spec.get("index_options") not in ("docs", "freqs"),
            index,
            _nested_path(name, nested),
        )
    return fields


def _nested_path(name: str, nested: list[str]) -> str | None:
    return max((path for path in nested if name.startswith(f"{path}.")), key=len, default=None)


def _flatten(properties: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, spec in properties.items():
        yield prefix + name, spec
        for key in ("properties", "fields"):
            yield from _flatten(spec.get(key, {}), f"{prefix}{name}.")


def capable_schema(capabilities: Mapping[str, Any]) -> Schema:
    """From the reply to `_field_caps`, which needs only the read privilege and names no analyzer."""
    nested = [name for name, kinds in capabilities["fields"].items() if "nested" in kinds]
    return Schema(
        {
            name: Field(
                all(kind in _TEXT_TYPES and about["searchable"] for kind, about in kinds.items()),
                nested_path=_nested_path(name, nested),
            )
            for name, kinds in capabilities["fields"].items()
        }
    )

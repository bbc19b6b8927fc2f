"""What is known of an index's fields: from the caller, the mapping, or the field capabilities."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from .clauses import read_boosts

_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type"}
_OBJECT_TYPES = {"object", "nested", "passthrough"}
_NGRAMS = ("ngram", "shingle")  # in the name of a tokenizer's or filter's type
_MULTIPLYING = (*_NGRAMS, "delimiter", "synonym", "multiplexer", "decompounder", "gram", "hierarchy")
_SHINGLE_SUBFIELD = re.compile(r"\._(\dgram|\*gram|index_prefix)$")
_OPENSEARCH_BIT = 1 << 27  # of the version that created an index


@dataclass(frozen=True, slots=True)
class Field:
    """One field, as far as it is known."""

    is_text: bool
    analyzer: str | None = None  # at search time; None if unknown
    has_positions: bool = True  # without them a phrase fails the whole search
    has_intervals: bool = True  # match_only_text takes phrases, but no intervals query
    has_ngrams: bool = False  # at index or search time, so that a word also matches inside others
    is_word_for_word: bool = False  # its analyzer is known to make no more tokens than there are words
    folds_accents: bool = False  # known to, at search time
    index: str | None = None  # one that can run the analyzer
    nested_path: str | None = None
    alias_of: str | None = None
    is_object: bool = False  # so the names under it are other fields, and no multi-fields
    copied_from: tuple[str, ...] = ()  # the fields that `copy_to` it


@dataclass(frozen=True)
class Schema:
    """The fields of an index, by their dotted names."""

    fields: dict[str, Field]
    is_complete: bool = True  # else a field that is not listed counts as text
    default_fields: dict[str, float] | None = None  # searched by a query that names none; None if unknown

    @classmethod
    def from_types(cls, field_types: Mapping[str, str | Mapping[str, Any]]) -> "Schema":
        """From the caller's type or mapping for some of the fields. "ngram" is text split into n-grams."""
        specs = {
            name: {"type": spec} if isinstance(spec, str) else spec for name, spec in field_types.items()
        }
        fields = _read_mapping(specs, {}, None)
        fields |= {
            name: Field(True, has_ngrams=True) for name, spec in field_types.items() if spec == "ngram"
        }
        return cls(fields, is_complete=False)

    @classmethod
    def from_mapping(cls, indices: Mapping[str, Any]) -> "Schema":
        """From the reply to `GET /index`. Where the indices behind an alias differ, the least is assumed."""
        fields: dict[str, Field] = {}
        # Elastic Serverless lists only the settings that the user gave.
        settings = {index: about.get("settings", {}).get("index", {}) for index, about in indices.items()}
        for index, about in sorted(indices.items()):
            own = _read_mapping(about["mappings"].get("properties", {}), settings[index], index)
            for name, field in own.items():
                seen = fields.get(name, field)
                fields[name] = replace(
                    field,
                    is_text=field.is_text and seen.is_text,
                    analyzer=field.analyzer if field.analyzer == seen.analyzer else None,
                    has_positions=field.has_positions and seen.has_positions,
                    has_intervals=field.has_intervals and seen.has_intervals,
                    has_ngrams=field.has_ngrams or seen.has_ngrams,
                    is_word_for_word=field.is_word_for_word and seen.is_word_for_word,
                    folds_accents=field.folds_accents and seen.folds_accents,
                    alias_of=field.alias_of or seen.alias_of,
                    is_object=field.is_object or seen.is_object,
                    copied_from=tuple(dict.fromkeys(seen.copied_from + field.copied_from)),
                )
        defaults = [own.get("query", {}).get("default_field", "*") for own in settings.values()]
        is_agreed = defaults and all(own == defaults[0] for own in defaults)
        return cls(fields, default_fields=read_boosts(defaults[0]) if is_agreed else None)

    @classmethod
    def from_field_caps(cls, reply: Mapping[str, Any]) -> "Schema":
        """From the reply to `_field_caps`, which needs only the read privilege and names no analyzer."""
        nested = [name for name, kinds in reply["fields"].items() if "nested" in kinds]
        return cls(
            {
                name: Field(
                    all(kind in _TEXT_TYPES and about["searchable"] for kind, about in kinds.items()),
                    has_intervals="match_only_text" not in kinds,
                    has_ngrams=is_shingle_subfield(name),
                    is_object=not _OBJECT_TYPES.isdisjoint(kinds),
                    nested_path=_nested_path(name, nested),
                )
                for name, kinds in reply["fields"].items()
            }
        )

    def field(self, name: str) -> Field:
        """What is known or assumed of the field."""
        if name in self.fields:
            return self.fields[name]
        is_text = not (self.is_complete or name.startswith("_") or name.endswith((".keyword", ".raw")))
        return Field(is_text, "default", has_ngrams=is_shingle_subfield(name))

    def parent_of(self, name: str) -> str | None:
        """The field of which this is known to be a multi-field."""
        parent = name.rpartition(".")[0]
        return parent if parent in self.fields and not self.fields[parent].is_object else None

    def resolve(self, boosts: Mapping[str, float]) -> dict[str, float]:
        """The fields that names and patterns stand for, with their boosts, as the server resolves them."""
        resolved: dict[str, float] = {}
        for pattern, boost in boosts.items():
            names = [pattern]
            if "*" in pattern:
                found = {name: field for name, field in self.fields.items() if fnmatchcase(name, pattern)}
                names = [name for name, field in found.items() if field.alias_of not in found]
            for name in names:
                resolved[name] = resolved.get(name, 1) * boost
        return resolved

    def text_fields(self, boosts: Mapping[str, float]) -> dict[str, float]:
        """As `resolve`, but only the text fields."""
        return {name: boost for name, boost in self.resolve(boosts).items() if self.field(name).is_text}

    def holders_of(self, patterns: Iterable[str]) -> list[str]:
        """The fields to fetch for the text of these. A `copy_to` target keeps none of its own."""
        names = self.resolve(dict.fromkeys(patterns, 1))
        return list(
            dict.fromkeys(holder for name in names for holder in (name, *self.field(name).copied_from))
        )

    def naming_text_fields(self) -> str:
        """A sentence that lists them, as the remedy for a misspelt one."""
        return f"Its text fields are: {', '.join(list(self.text_fields({'*': 1}))[:20]) or 'none'}."


def is_shingle_subfield(name: str) -> bool:
    """Whether it is named as those that the server adds to a `search_as_you_type` field."""
    return "._" in name and bool(_SHINGLE_SUBFIELD.search(name))


def _read_mapping(
    properties: Mapping[str, Any], settings: Mapping[str, Any], index: str | None
) -> dict[str, Field]:
    specs = dict(_flatten(properties, ""))
    nested = [name for name, spec in specs.items() if spec.get("type") == "nested"]
    copiers: dict[str, list[str]] = {}
    for name, spec in specs.items():
        targets = spec.get("copy_to", [])
        for target in [targets] if isinstance(targets, str) else targets:
            copiers.setdefault(target, []).append(name)
    fields = {}
    for name, spec in specs.items():
        target = spec["path"] if spec.get("type") == "alias" else name
        spec = specs.get(target, {})
        analyzer = _search_analyzer(spec, settings)
        stages = _stages(analyzer, settings) + _stages(spec.get("analyzer", "default"), settings)
        fields[name] = Field(
            is_text=spec.get("type") in _TEXT_TYPES and spec.get("index", True),
            analyzer=analyzer,
            has_positions=spec.get("index_options") not in ("docs", "freqs"),
            has_intervals=spec.get("type") != "match_only_text",
            has_ngrams=any(kind in stages for kind in _NGRAMS),
            is_word_for_word=not any(kind in stages for kind in _MULTIPLYING),
            folds_accents="folding" in _stages(analyzer, settings),
            index=index,
            nested_path=_nested_path(name, nested),
            alias_of=target if target != name else None,
            is_object=spec.get("type", "object") in _OBJECT_TYPES,
            copied_from=tuple(copiers.get(target) or copiers.get(target.rpartition(".")[0], ())),
        )
        if spec.get("type") == "search_as_you_type":
            shingled = replace(fields[name], analyzer=None, has_ngrams=True, is_word_for_word=False)
            sizes = range(2, int(spec.get("max_shingle_size", 3)) + 1)
            fields |= {f"{name}._{size}gram": shingled for size in sizes}
    return fields


def _search_analyzer(spec: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """OpenSearch puts the index's `default_search` before the field's `analyzer`, and Elasticsearch after."""
    analyzer = spec.get("analyzer", "default")
    if "default_search" in settings.get("analysis", {}).get("analyzer", {}):
        is_opensearch = int(settings.get("version", {}).get("created", 0)) & _OPENSEARCH_BIT
        analyzer = "default_search" if is_opensearch or analyzer == "default" else analyzer
    return spec.get("search_analyzer", analyzer)


def _stages(analyzer: str, settings: Mapping[str, Any]) -> str:
    """The types of an analyzer's tokenizer and filters, as one text in lower case."""
    analysis = settings.get("analysis", {})
    spec = analysis.get("analyzer", {}).get(analyzer, {})
    filters = spec.get("filter", [])
    named = [("tokenizer", spec.get("tokenizer", ""))]
    named += [("filter", name) for name in ([filters] if isinstance(filters, str) else filters)]
    return " ".join(analysis.get(kind, {}).get(name, {}).get("type", name) for kind, name in named).lower()


def _nested_path(name: str, nested: list[str]) -> str | None:
    return max((path for path in nested if name.startswith(f"{path}.")), key=len, default=None)


def _flatten(properties: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, spec in properties.items():
        yield prefix + name, spec
        for key in ("properties", "fields"):
            yield from _flatten(spec.get(key, {}), f"{prefix}{name}.")

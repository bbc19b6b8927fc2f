"""Tells the user's search text from conditions such as a tenant or a status, which must never be widened."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from ..backend.lookups import Lookups
from ..backend.steps import Steps
from ..dsl.clause_count import tokens_in
from ..dsl.clauses import Path
from ..dsl.schema import Schema
from .query import SearchText, TypedQuery

_REMEDY = "Name the fields that hold the search text with fields= (--field)."


def without_conditions(
    query: TypedQuery, named: Sequence[str] | None, lookups: Lookups | None
) -> Steps[TypedQuery]:
    """The query with only the texts that are the user's search, each with the fields to add terms in.

    `named` are the caller's names and patterns for those fields. Without them the query's shape must make
    it plain, and the index's data must agree where there is a client.
    """
    schema, texts = query.schema, []
    notes = [
        f"The index has no text field {name}, which fields= names."
        for name in named or ()
        if schema.is_complete and not schema.text_fields({name: 1})
    ]
    contested = set() if named else _contested(query, optional_too=lookups is None)
    for text in query.texts:
        notes += _unusable_fields(text, schema)
        fields = [
            name
            for name in schema.text_fields(text.clause.fields)
            if not named or _is_named(name, named, schema)
        ]
        if not fields:
            continue
        if any(branch.parent in contested for branch in text.place.branches):
            notes.append(
                f"Clauses with different texts narrow each other, so any may be a condition. {_REMEDY}"
            )
        elif not named and lookups and not (yield from lookups.has_prose(schema, fields)):
            notes.append(f"No prose was found in {', '.join(fields)}, so this may be a condition. {_REMEDY}")
        elif words := [name for name in fields if not schema.field(name).has_ngrams]:
            texts.append(text._replace(fields=words))
    return query._replace(texts=texts).with_notes(*notes)


def _contested(query: TypedQuery, optional_too: bool) -> set[Path]:
    """The `bool` queries in which two children search text fields for different words."""
    found: dict[Path, tuple[set[Path], set[tuple[str, ...]]]] = {}
    for place, own, _ in query.tree.leaves:
        if place.branches and (
            not own.fields
            or own.kind == "neural"
            or query.schema.text_fields(own.fields)
            or "*" in "".join(own.fields)
        ):
            words = tuple(tokens_in(own.text.casefold()))
            for branch in place.branches:
                if branch.is_required or optional_too:
                    children, texts = found.setdefault(branch.parent, (set(), set()))
                    children.add(branch.child)
                    texts.add(words)
    return {parent for parent, (children, texts) in found.items() if len(children) > 1 and len(texts) > 1}


def _is_named(name: str, named: Sequence[str], schema: Schema) -> bool:
    """A name also stands for its subfields and its aliases."""
    targets = (name, schema.field(name).alias_of or name)
    patterns = {*named, *(schema.field(pattern).alias_of or pattern for pattern in named)}
    return any(
        fnmatchcase(target, p) or fnmatchcase(target, f"{p}.*") for target in targets for p in patterns
    )


def _unusable_fields(text: SearchText, schema: Schema) -> list[str]:
    notes = []
    for name in text.clause.fields:
        if not (fields := schema.text_fields({name: 1})):
            is_absent = schema.is_complete and name not in schema.fields
            notes.append(f"The index has no field {name}." if is_absent else f"{name} is not a text field.")
        notes += [
            f"{own} holds n-grams, in which a term would match inside other words."
            for own in fields
            if schema.field(own).has_ngrams
        ]
    return notes

"""Tells the user's search text from conditions such as a tenant or a status, which must never be widened."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ..backend.lookups import Lookups
from ..backend.steps import Steps
from ..dsl.clause_count import tokens_in
from ..dsl.clauses import Path
from ..dsl.schema import Schema, is_shingle_subfield
from .query import SearchText, TypedQuery

_REMEDY = "Name the fields that hold the search text with fields= (--field)."


def without_conditions(
    query: TypedQuery, named: Sequence[str] | None, lookups: Lookups | None
) -> Steps[TypedQuery]:
    """The query with only the texts that are the user's search, each with the fields to add terms in.

    `named` are the caller's names and patterns for those fields. Without them the query's shape must make
    it plain, and the index's data must agree where there is a client.
    """
    query = _with_default_fields(query, named)
    schema, texts = query.schema, []
    notes = [
        f"The index has no text field {name}, which fields= names."
        for name in named or ()
        if schema.is_complete and not schema.text_fields({name: 1})
    ]
    searched = {name for _, own, _ in query.tree.leaves for name in own.fields or ()}
    prose: Mapping[str, bool | None] = {}
    if lookups and not named:
        prose = yield from lookups.holds_prose(schema, _fields_to_judge(query))
    contested = set() if named else _contested(query, prose, optional_too=lookups is None)
    for text in query.texts:
        notes += _unusable_fields(text, schema)
        fields = list(schema.text_fields(text.clause.fields))
        if named:
            if fields and not (fields := [f for f in fields if _is_named(f, named, schema, searched)]):
                notes.append(f"{', '.join(text.clause.fields)} was left alone: fields= does not name it.")
        elif fields and any(branch.parent in contested for branch in text.place.branches):
            notes.append(
                f"Clauses with different texts narrow each other, so any may be a condition. {_REMEDY}"
            )
            continue
        elif values := [name for name in fields if not prose.get(name, True)]:
            notes.append(f"No prose was found in {', '.join(values)}, so this may be a condition. {_REMEDY}")
            fields = [name for name in fields if name not in values]
        if words := [name for name in fields if not schema.field(name).has_ngrams]:
            texts.append(text._replace(fields=words))
    return query._replace(texts=texts).with_notes(*notes)


def _with_default_fields(query: TypedQuery, named: Sequence[str] | None) -> TypedQuery:
    """A text that names no field gets the index's default fields, or else the caller's."""
    schema, texts = query.schema, []
    patterns = schema.default_fields or dict.fromkeys(named or (), 1.0)
    for text in query.texts:
        if text.clause.has_default_fields:
            fields = {
                name: boost
                for name, boost in schema.text_fields(patterns).items()
                if name not in schema.fields or schema.fields[name].nested_path == text.place.nested_path
            }
            if not fields:
                query = query.with_notes(f"The query names no field, and no default is known. {_REMEDY}")
                continue
            text = text._replace(clause=replace(text.clause, fields=fields))
        texts.append(text)
    return query._replace(texts=texts)


def _fields_to_judge(query: TypedQuery) -> list[str]:
    """Those of the texts, and of the clauses that may narrow them."""
    searched = [text.clause.fields for text in query.texts]
    searched += [own.fields for place, own, _ in query.tree.leaves if place.branches and own.fields]
    return list(dict.fromkeys(name for fields in searched for name in query.schema.text_fields(fields)))


def _contested(query: TypedQuery, prose: Mapping[str, bool | None], optional_too: bool) -> set[Path]:
    """The `bool` queries in which two children search for different words, in fields that may hold prose."""
    found: dict[Path, tuple[set[Path], set[tuple[str, ...]]]] = {}
    for place, own, _ in query.tree.leaves:
        if place.branches and (
            not own.fields
            or own.kind == "neural"
            or any(prose.get(name) is not False for name in query.schema.text_fields(own.fields))
            or "*" in "".join(own.fields)
        ):
            words = tuple(tokens_in(own.text.casefold()))
            for branch in place.branches:
                if branch.is_required or optional_too:
                    children, texts = found.setdefault(branch.parent, (set(), set()))
                    children.add(branch.child)
                    texts.add(words)
    return {parent for parent, (children, texts) in found.items() if len(children) > 1 and len(texts) > 1}


def _is_named(name: str, named: Sequence[str], schema: Schema, searched: Collection[str]) -> bool:
    """A name also stands for its aliases and multi-fields, but never for the children of an object."""
    targets = {name, schema.field(name).alias_of or name}
    for target in list(targets):
        # Without the mapping, only a search of the parent itself shows that it is no object.
        parent = target.rpartition(".")[0]
        if schema.parent_of(target) or (parent not in schema.fields and parent in searched):
            targets.add(parent)
    patterns = {*named, *(schema.field(pattern).alias_of or pattern for pattern in named)}
    return any(fnmatchcase(target, pattern) for target in targets for pattern in patterns)


def _unusable_fields(text: SearchText, schema: Schema) -> list[str]:
    notes = []
    for name in text.clause.fields:
        if not (fields := schema.text_fields({name: 1})):
            is_absent = schema.is_complete and name not in schema.fields
            notes.append(f"The index has no field {name}." if is_absent else f"{name} is not a text field.")
        notes += [
            f"{own} holds n-grams, in which a term would match inside other words."
            for own in fields
            if schema.field(own).has_ngrams and not is_shingle_subfield(own)
        ]
    return notes

"""Selects the clauses that hold the user's search. Any other may be a condition, and is never widened."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ..backend.index_words import IndexWords
from ..backend.steps import Steps
from ..dsl.clause_count import tokens_in
from ..dsl.schema import Schema, is_shingle_subfield
from ..ranking.slots import probe_options
from .query import SearchText, TypedQuery
from .setup import Setup


def select(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """Gives each text the fields to add terms in, and the index's words there."""
    named, lookups = setup.fields, setup.lookups
    if not (texts := [text for text in query.texts if tokens_in(text.clause.text)]):
        return query._replace(texts=[])
    schema = (yield from lookups.schema()) if lookups else setup.schema
    query = _with_default_fields(query._replace(texts=texts, schema=schema), named)
    notes = [
        f"The index has no text field {name}, which fields= names."
        for name in named
        if schema.is_complete and not schema.text_fields({name: 1})
    ]
    searched, texts = {name for _, own, _ in query.tree.leaves for name in own.fields or ()}, []
    for text in query.texts:
        notes += _unusable_fields(text, schema)
        if text.place.is_scripted and not lookups:
            notes.append("A query under a script that reads _score needs a client, to try it on the server.")
            continue
        fields = list(schema.text_fields(text.clause.fields))
        if len(fields) * len(tokens_in(text.clause.text)) > query.max_clauses:
            return query._replace(texts=[]).with_notes("The query leaves no room within max_clauses.")
        if fields and not (fields := [name for name in fields if _is_named(name, named, schema, searched)]):
            notes.append(f"{', '.join(text.clause.fields)} was left alone: fields= does not name it.")
        if fields := [name for name in fields if not schema.field(name).has_ngrams]:
            path, options = text.clause.nested_path, probe_options(text.clause)
            words = IndexWords(lookups, schema, fields, path, options) if lookups else None
            texts.append(text._replace(fields=fields, words=words))
    return query._replace(texts=texts).with_notes(*notes)


def _with_default_fields(query: TypedQuery, named: Sequence[str]) -> TypedQuery:
    """A text that names no field gets the index's default fields, or else the caller's."""
    schema, texts = query.schema, []
    patterns = schema.default_fields or dict.fromkeys(named, 1.0)
    for text in query.texts:
        if text.clause.has_default_fields:
            fields = {
                name: boost
                for name, boost in schema.text_fields(patterns).items()
                if name not in schema.fields or schema.fields[name].nested_path == text.place.nested_path
            }
            if not fields:
                query = query.with_notes("The query names no field, and no default one holds text.")
                continue
            text = text._replace(clause=replace(text.clause, fields=fields))
        texts.append(text)
    return query._replace(texts=texts)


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

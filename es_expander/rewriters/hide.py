"""Takes out every term that no document under the query's own conditions has."""

from collections.abc import Mapping

from ..backend.lookups import Lookups
from ..backend.steps import Steps
from ..dsl.scope import Scope, scope_of
from ..ranking.query_builders import any_of
from .query import SearchText, TypedQuery
from .setup import Setup


def hide(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """A query without conditions needs no request, since its terms were counted in its index or alias."""
    texts = []
    for text in query.texts:
        if not text.candidates or not (scope := scope_in(query, text)).has_conditions:
            texts.append(text)
        elif setup.lookups:
            forms = {form: one.synonym.slop == 0 for one in text.candidates for form in one.synonym.forms}
            seen = yield from visible(forms, text, scope, setup.lookups)
            kept = [one.with_forms(seen) for one in text.candidates if not seen.isdisjoint(one.synonym.forms)]
            texts.append(text._replace(candidates=text.without_orphans(kept)))
        else:
            kept = [one for one in text.candidates if one.synonym.is_public]
            if len(kept) < len(text.candidates):
                query = query.with_notes("Under a filter, the terms of your own text need a client.")
            texts.append(text._replace(candidates=text.without_orphans(kept)))
    return query._replace(texts=texts)


def scope_in(query: TypedQuery, text: SearchText) -> Scope:
    return scope_of(query.tree, text.place, [one.place for one in query.texts])


def visible(terms: Mapping[str, bool], text: SearchText, scope: Scope, lookups: Lookups) -> Steps[set[str]]:
    """Those that a document in the scope has, in one request at most. True marks a term that is a phrase."""
    assert text.words
    words = text.words
    searches = [
        scope.search_for(any_of([words.probe(name, term, is_phrase).leaf() for name in text.fields]))
        for term, is_phrase in terms.items()
    ]
    return {
        term for term, is_found in zip(terms, (yield from lookups.finds(searches)), strict=True) if is_found
    }

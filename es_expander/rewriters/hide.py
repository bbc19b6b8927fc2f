"""Takes out every term that no document under the query's own conditions has."""

from ..backend.steps import Steps
from .query import TypedQuery
from .setup import Setup


def hide(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    """A query without conditions needs no request, since its terms were counted in its index or alias."""
    texts = []
    for text in query.texts:
        if not text.candidates or not (scope := query.scope_of(text)).has_conditions:
            texts.append(text)
        elif text.words:
            forms = {form: one.synonym.slop == 0 for one in text.candidates for form in one.synonym.forms}
            seen = yield from text.words.visible(forms, scope)
            kept = [one.with_forms(seen) for one in text.candidates if not seen.isdisjoint(one.synonym.forms)]
            texts.append(text._replace(candidates=text.without_orphans(kept)))
        else:
            kept = [one for one in text.candidates if one.synonym.is_public]
            if len(kept) < len(text.candidates):
                query = query.with_notes("Under a filter, the terms of your own text need a client.")
            texts.append(text._replace(candidates=text.without_orphans(kept)))
    return query._replace(texts=texts)

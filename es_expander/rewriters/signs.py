"""Takes out a term whose signs a field drops, since "c++" would then find "vitamin c"."""

import re

from ..backend.probes import Probe
from ..backend.steps import Steps
from ..ranking.slots import probe_options
from .query import SearchText, TypedQuery
from .setup import Setup

_EDGE_SIGNS = re.compile(r"(?<![^\s])[.+#$%&@*]+|[+#$%&@*]+(?![^\s])")


def drop_misread_signs(query: TypedQuery, setup: Setup) -> Steps[TypedQuery]:
    signed = [
        (text, one.synonym.text)
        for text in query.texts
        for one in text.candidates
        if _EDGE_SIGNS.search(one.synonym.text)
    ]
    trials = {(name, term): _sign_probes(text, name, term) for text, term in signed for name in text.fields}
    if not (setup.lookups and trials):
        return query
    counts = yield from setup.lookups.counts({probe for probes in trials.values() for probe in probes})
    altered = {
        place for place, own in trials.items() if counts[own[0]] and len(set(map(counts.get, own))) == 1
    }
    texts = []
    for text in query.texts:
        misread = {term for name, term in altered if name in text.fields}
        texts.append(
            text._replace(candidates=[one for one in text.candidates if one.synonym.text not in misread])
        )
    notes = [f"{term!r} was left out: {name} reads it as {_bare(term)!r}." for name, term in sorted(altered)]
    return query._replace(texts=texts).with_notes(*notes)


def _bare(term: str) -> str:
    return _EDGE_SIGNS.sub("", term).strip()


def _sign_probes(text: SearchText, field: str, term: str) -> list[Probe]:
    """If the term, its bare form and both together count the same, the field cannot tell them apart."""
    forms = (term, _bare(term), f"{term} {_bare(term)}")
    return [Probe("all", field, form, text.clause.nested_path, probe_options(text.clause)) for form in forms]
